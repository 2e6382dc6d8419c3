"""Every colour of the product, in the light theme and in the dark.

Style sheets use them as custom properties, such as `var(--ink)`. Figures are always built in the
light colours, which is how they are saved and printed. On a dark screen, `stylesheet` repaints
them where they stand, so a change of theme draws nothing again.
"""

from typing import NamedTuple


class Colour(NamedTuple):
    """One colour in both themes. A figure's colour is known by `light`, so no two share one."""

    light: str
    dark: str


PALETTE = {
    # Text and surfaces
    "ink": Colour("#1b2333", "#e4e8f0"),
    "ink-soft": Colour("#414b5e", "#c0c7d4"),
    "muted": Colour("#5d6779", "#9ba5b7"),
    "faint": Colour("#8b94a5", "#737d90"),
    "line-strong": Colour("#c5cbd6", "#454e60"),
    "line": Colour("#e2e5eb", "#2e3543"),
    "grid": Colour("#eef0f4", "#252b37"),
    "hover": Colour("#f0f2f6", "#272e3b"),
    "canvas": Colour("#f6f7f9", "#12161d"),
    "surface": Colour("#ffffff", "#1a1f29"),
    "shade": Colour("#141c30", "#000000"),
    # Tones
    "accent": Colour("#2f4fc4", "#93abff"),
    "accent-strong": Colour("#2640a3", "#b0c2ff"),
    "accent-bar": Colour("#7189db", "#6480dc"),
    "accent-soft": Colour("#ebeffc", "#242e4f"),
    "good": Colour("#17693c", "#6fd49a"),
    "good-soft": Colour("#e4f4ea", "#183526"),
    "warn": Colour("#80500a", "#edbd6a"),
    "warn-soft": Colour("#fdf2d9", "#3a2e14"),
    "danger": Colour("#b3222f", "#ff8f98"),
    "danger-strong": Colour("#981c27", "#ffb0b6"),
    "danger-soft": Colour("#fdebec", "#411f25"),
    "suggested": Colour("#7c3fc4", "#c5a0fa"),
    "suggested-line": Colour("#e0cff5", "#4b3a6b"),
    "suggested-soft": Colour("#f6f0fd", "#2a2442"),
    # The cycle
    "menstruation": Colour("#d1394b", "#ff6678"),
    "as-logged": Colour("#8f4a55", "#d49aa3"),
    "ovulation": Colour("#2160d4", "#66a3ff"),
    "fertile": Colour("#2c9a5b", "#45c97e"),
    "fertile-soft": Colour("#c9e7d4", "#245039"),
    "named-fertile": Colour("#b4dfc4", "#2a6244"),
    "cannot-tell": Colour("#e6dfcf", "#504833"),
    "fever": Colour("#d9820b", "#f0a030"),
    # Temperature
    "raw": Colour("#93c2ea", "#3d6890"),
    "reading": Colour("#4b93d1", "#5b9fd9"),
    "nightly": Colour("#1d4f80", "#b5d7f7"),
    "loess": Colour("#c81e2b", "#ff6b6b"),
    "replaced": Colour("#b0721a", "#dba250"),
    # Entries
    "diary": Colour("#a0458f", "#e592d5"),
    "drugs": Colour("#0f6f7c", "#5ccbda"),
}

DARK_SCREEN = "@media screen and (prefers-color-scheme: dark)"
# What a figure's colours are set on: Plotly's SVG, and the words and swatches laid over it.
REPAINTED = {"fill": "svg", "stroke": "svg", "color": ".review-figure"}


def light(name: str) -> str:
    """Returns the colour to build a figure with."""
    return PALETTE[name].light


def stylesheet() -> str:
    """Returns the CSS of both themes. What has the class `paper` stays light, as print does."""
    by_day = "".join(f"--{name}:{colour.light};" for name, colour in PALETTE.items())
    by_night = "".join(f"--{name}:{colour.dark};" for name, colour in PALETTE.items())
    rules = [f":root{{--scheme:dark;{by_night}}}"]
    for name, colour in PALETTE.items():
        red, green, blue = bytes.fromhex(colour.light[1:])
        for painted, within in REPAINTED.items():
            selector = f'{within} [style*="{painted}: rgb({red}, {green}, {blue})"]'
            rules.append(f"{selector}{{{painted}:var(--{name})!important}}")
    return f":root,.paper{{--scheme:light;{by_day}}}\n{DARK_SCREEN}{{{''.join(rules)}}}"


def picture_style(markup: str) -> str:
    """Returns the <style> that repaints an SVG picture, which the page's own cannot reach."""
    rules = [
        f'[{painted}="{colour.light}"]{{{painted}:{colour.dark}}}'
        for colour in PALETTE.values()
        for painted in ("fill", "stroke")
        if f'{painted}="{colour.light}"' in markup
    ]
    return f"<style>{DARK_SCREEN}{{{''.join(rules)}}}</style>"
