"""Mantine's theme, in the colours of dashboard/colours.py and the sizes of assets/base.css.

Mantine is always told that it is light. Its shades are custom properties, which follow the system.
"""

from typing import Any


def _shades(*names: str) -> list[str]:
    """Returns Mantine's ten shades of a colour, of which it fills buttons with the seventh."""
    return [f"var(--{name})" for name in names]


def _tone(name: str) -> list[str]:
    return _shades(*[f"{name}-soft"] * 3, *[name] * 4, *[f"{name}-strong"] * 3)


GREYS = _shades(
    *("hover", "hover", "line", "line", "line-strong"),
    *("muted", "muted", "ink-soft", "ink", "ink"),
)

COMPACT = {"defaultProps": {"size": "xs"}}
SQUARE = {"defaultProps": {"size": "xs", "radius": 3}}  # rounder, it looks like a radio button
COMPACT_CONTROLS = (
    *("Button", "DateInput", "Input", "InputWrapper", "MultiSelect", "NumberInput"),
    *("PasswordInput", "Radio", "SegmentedControl", "Select", "Switch", "TextInput", "Textarea"),
)

THEME: Any = {
    "primaryColor": "accent",
    "colors": {"accent": _tone("accent"), "red": _tone("danger"), "gray": GREYS},
    "black": "var(--ink)",
    "white": "var(--surface)",
    "fontFamily": "var(--font)",
    "fontFamilyMonospace": "var(--mono)",
    "fontSizes": {"xs": "13px", "sm": "13px", "md": "13px", "lg": "14px", "xl": "19px"},
    "lineHeights": {"md": "1.45"},
    "defaultRadius": "6px",
    "components": dict.fromkeys(COMPACT_CONTROLS, COMPACT) | {"Checkbox": SQUARE},
}
