"""What a cycle chart holds beside its Plotly figure: the words that the browser lays over it.

Plotly spends longer on text than on the curve, and cannot keep labels apart at every zoom. Times
are milliseconds since 1970. assets/review/types.d.ts repeats these shapes.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

Words = tuple[str, str]  # in bold, then plain
Goal = Literal["avoid", "conceive"]
Swatch = Literal["line", "dashes", "dot", "ring", "band", "outline", "diamond", "cross", "bars"]


@dataclass(frozen=True)
class Caption:
    """The name of a band or line, written above the curve."""

    at_ms: float
    text: str
    colour: str


@dataclass(frozen=True)
class Glyph:
    """One day's entries in a lane. The longest of its `forms` that has room is written."""

    at_ms: float
    forms: list[str]  # shortest first
    title: str
    colour: str


@dataclass(frozen=True)
class Morning:
    """What one model said on one morning."""

    says: dict[Goal, Words]
    day: int  # of ovulation, within `low` and `high`; 0 if it named none
    low: int
    high: int


@dataclass(frozen=True)
class Lane:
    """One row beneath the curve. On the figure's axis `y2`, the first is at 0 and the next at 1."""

    name: str
    says: dict[Goal, Words] = field(default_factory=dict)
    glyphs: list[Glyph] = field(default_factory=list)
    mornings: list[Morning] = field(default_factory=list)
    starts_group: bool = False
    explains: str = ""  # names its explanation, if it is a model's: "forecast.lstm"


@dataclass(frozen=True)
class LegendItem:
    """One line of the legend. With a goal, it shows only under that goal."""

    swatch: Swatch
    colour: str
    text: str
    goal: Goal | None = None


@dataclass
class Layer:
    """One job's share of a chart. A trace whose `meta` names a goal shows only under that goal."""

    traces: list[dict] = field(default_factory=list)
    shapes: list[dict] = field(default_factory=list)
    captions: list[Caption] = field(default_factory=list)
    lanes: list[Lane] = field(default_factory=list)
    legend: list[LegendItem] = field(default_factory=list)
    folded: int = 0  # lanes that are left out, since they add nothing

    def add(self, other: "Layer") -> None:
        """Lays another layer over this one, with its lanes beneath these."""
        self.traces += other.traces
        self.shapes += other.shapes
        self.captions += other.captions
        self.lanes += other.lanes
        self.legend += [item for item in dict.fromkeys(other.legend) if item not in self.legend]
        self.folded += other.folded


@dataclass(frozen=True)
class CycleChart:
    """All that the browser needs to draw one cycle."""

    data: list[dict[str, Any]]
    layout: dict[str, Any]
    captions: list[Caption]
    lanes: list[Lane]
    legend: list[LegendItem]
    folded: int


def for_both_goals(words: Words) -> dict[Goal, Words]:
    """Words that do not depend on her goal."""
    return {"avoid": words, "conceive": words}
