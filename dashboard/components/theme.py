"""Mantine's theme, in the colours and sizes of assets/base.css."""

from typing import Any

# Mantine wants ten shades, light to dark, and fills buttons with the seventh.
ACCENT_SHADES = [
    *("#ebeffc", "#d6defa", "#b3c1f3", "#8da2ec", "#6c86e2"),
    *("#4b69d6", "#2f4fc4", "#2640a3", "#1f3486", "#18296b"),
]
DANGER_SHADES = [
    *("#fdebec", "#fad4d7", "#f2aab0", "#e87f88", "#dc5763"),
    *("#ca3845", "#b3222f", "#981c27", "#7d1720", "#62121a"),
]

COMPACT = {"defaultProps": {"size": "xs"}}
COMPACT_CONTROLS = (
    *("Button", "Checkbox", "DateInput", "Input", "InputWrapper", "MultiSelect", "NumberInput"),
    *("PasswordInput", "Radio", "SegmentedControl", "Select", "Switch", "TextInput", "Textarea"),
)

THEME: Any = {
    "primaryColor": "accent",
    "colors": {"accent": ACCENT_SHADES, "red": DANGER_SHADES},
    "black": "#1b2333",
    "fontFamily": "var(--font)",
    "fontFamilyMonospace": "var(--mono)",
    "fontSizes": {"xs": "13px", "sm": "13px", "md": "13px", "lg": "14px", "xl": "19px"},
    "lineHeights": {"md": "1.45"},
    "defaultRadius": "6px",
    "components": dict.fromkeys(COMPACT_CONTROLS, COMPACT),
}
