"""What the workbench's script and the server send each other, as in assets/review/types.d.ts."""

import datetime as dt
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from core.review.verdicts import Status
from core.types import Action
from dashboard.figures.chart_parts import CycleChart, Goal

Query = dict[str, str]  # the parameters of an address
LogId = Annotated[int, Field(ge=1, lt=2**63)]


class Request(BaseModel):
    """What every request of the workbench says."""

    query: Query
    in_hand: list[str] = []  # the keys of the charts that the browser already has


class Look(Request):
    """Asks for the cycle that the query names, or for its neighbour in the queue."""

    go: Literal["here", "next", "previous"]


class Idle(Request):
    """Asks, once a view is painted, for the queue and for the chart to draw ahead."""

    is_poll: bool = False  # she has done nothing since the last one


class AskWhy(BaseModel):
    """Asks why a model forecast what it did on a morning or, with none, why it estimated so."""

    query: Query
    model: str
    morning: int | None = None
    without: list[int] = []  # the cycle days whose nights she has left out


class AskFigure(BaseModel):
    """Asks for the chart on the screen as a figure to save."""

    query: Query
    goal: Goal


class Figure(BaseModel):
    """A whole Plotly figure, which holds its own title, legend and labels."""

    data: list[dict[str, Any]]
    layout: dict[str, Any]


class Following(BaseModel):
    """The cycle that comes next in the queue, in the state in which it was drawn ahead."""

    query: Query
    state: str


class Draft(BaseModel):
    """A decision about the cycle on the screen. Dates mean what they mean in its Action."""

    do: Literal["decide"]
    action: Action
    date: dt.date | None = None  # the cycle's start, unless given
    new_date: dt.date | None = None
    end_date: dt.date | None = None
    subject: str = ""


class Reply(BaseModel):
    """Accepts or dismisses one of the cycle's open suggestions."""

    do: Literal["accept", "dismiss"]
    suggestion: int = Field(ge=0)  # its place among them


class UndoStep(BaseModel):
    """Undoes the step that the Undo button names."""

    do: Literal["undo_step"]
    step: LogId


class UndoLine(BaseModel):
    """Undoes one line of the cycle's history."""

    do: Literal["undo_line"]
    decision: LogId


class Decide(Request):
    """A command, with all that its author saw."""

    command: Draft | Reply | UndoStep | UndoLine = Field(discriminator="do")
    seen: dict[dt.date, str] = {}
    reason: str = ""
    following: Following | None = None


class Chart(BaseModel):
    """A cycle's chart. `drawing` is left out if the browser has the key in hand."""

    key: str
    drawing: CycleChart | None


class ShownCycle(BaseModel):
    """The cycle in a view."""

    start: dt.date
    days: int
    open: bool
    status: Status
    chart: Chart
    seen: dict[dt.date, str]  # the state of each of her cycles, to send back with a decision


class UndoOffer(BaseModel):
    """The account's last step, in words."""

    step: int
    label: str


class Outcome(BaseModel):
    """What came of a command. It is made only after the commit."""

    saved: str
    stays: bool  # this is the same cycle, though its start may have moved
    took_reason: bool
    left_as: Status | None = None  # the new status of the cycle that she has left


class View(BaseModel):
    """One view of the workbench."""

    query: Query
    html: dict[str, str]  # by the name of the element that it fills
    cycle: ShownCycle | None = None
    undo: UndoOffer | None = None
    outcome: Outcome | None = None
    conflict: str = ""


class Ahead(BaseModel):
    """The queue as it is now, and the cycle to draw ahead."""

    html: dict[str, str]
    following: Following | None = None
    chart: Chart | None = None


class NightRead(BaseModel):
    """One nightly value that a model read."""

    day: int
    value: float  # in the chart's unit
    weight: float  # from 0 to 1, and 1 if the model does not say
    title: str


class Why(BaseModel):
    """An explanation, with what goes on the chart. Lines are points of a day and a value."""

    html: str
    nights: list[NightRead] = []
    fitted: list[tuple[int, float]] = []
    cover: list[tuple[int, float]] = []


class Opening(BaseModel):
    """What the page's layout hands to the script."""

    frame: str  # HTML
    config: dict[str, Any]  # Plotly's
    is_tour_due: bool
    view: View
