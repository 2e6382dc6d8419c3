"""Her entries under the timeline: a lane for each topic that has any."""

from collections.abc import Sequence

from core.cycles import DateRange
from core.entries import Entry, EntryKind, Topic
from core.record import Record
from dashboard.components.review_words import entry_words
from dashboard.components.wording import days
from dashboard.figures import style
from dashboard.figures.entry_lanes import BLEEDING, TOPIC_COLOURS, durations, grade
from dashboard.figures.shapes import NOON, ms, points

AXIS = "y4"
LANE_PX = 14
# Short enough for the margin of the temperature's axis.
LANE_NAMES = {topic: topic.capitalize() for topic in Topic} | {Topic.CIRCUMSTANCES: "Other"}
NEGATIVE = (EntryKind.LH_NEGATIVE, EntryKind.PREGNANCY_NEGATIVE)
SMALLEST_PX, USUAL_PX, LARGEST_PX = 2, 6, 9


def lane_topics(record: Record) -> list[Topic]:
    """The topics that get a lane. They are the same at every zoom, so the chart keeps its size."""
    entries = [*_counting(record), *(each.entry for each in record.struck)]
    present = {entry.kind.traits.topic for entry in entries}
    return [topic for topic in Topic if topic in present]


def lane_axis(topics: Sequence[Topic], top: float) -> dict:
    """The axis that names the lanes. It takes this share of the height, from the bottom."""
    return {
        "domain": [0, top],
        "range": [len(topics) - 0.5, -0.5],
        "tickvals": list(range(len(topics))),
        "ticktext": [LANE_NAMES[topic] for topic in topics],
        "tickfont": {"size": 10},
        "gridcolor": style.tint(style.MUTED, 0.12),
        "zeroline": False,
        "fixedrange": True,
    }


def lane_traces(record: Record, topics: Sequence[Topic], window: DateRange) -> list[dict]:
    """A mark for each entry in the window, and a cross for each that was struck out."""

    def in_view(entries: Sequence[Entry], topic: Topic) -> list[Entry]:
        inside = (
            each for each in entries if each.date <= window[1] and window[0] <= each.last_date
        )
        return [each for each in inside if each.kind.traits.topic is topic]

    counting, struck = _counting(record), [each.entry for each in record.struck]
    traces = []
    for row, topic in enumerate(topics):
        entries = in_view(counting, topic)
        name = {"name": LANE_NAMES[topic], "yaxis": AXIS}
        traces += [each | name for each in durations(entries, row, TOPIC_COLOURS[topic])]
        marker = {
            "color": [_colour(each) for each in entries],
            "size": [_size_px(each) for each in entries],
            "symbol": ["circle-open" if each.kind in NEGATIVE else "circle" for each in entries],
            "line": {"width": [int(each.kind in NEGATIVE) for each in entries]},
        }
        traces.append(_marks(entries, row, marker) | name)
        if crossed := in_view(struck, topic):
            cross = {"symbol": "x-thin", "size": USUAL_PX, "line": {"color": style.INK, "width": 1}}
            traces.append(_marks(crossed, row, cross, ", struck out") | name)
    return traces


def _counting(record: Record) -> list[Entry]:
    """Menstruation is drawn with the curve."""
    return [entry for entry in record.entries if entry.kind is not EntryKind.MENSTRUATION]


def _colour(entry: Entry) -> str:
    return style.MENSTRUATION if entry.kind in BLEEDING else TOPIC_COLOURS[entry.kind.traits.topic]


def _size_px(entry: Entry) -> float:
    share = grade(entry)
    if share is None:
        return USUAL_PX - 2 if entry.kind in NEGATIVE else USUAL_PX
    return SMALLEST_PX + share * (LARGEST_PX - SMALLEST_PX)


def _marks(entries: Sequence[Entry], row: int, marker: dict, remark: str = "") -> dict:
    rows = [
        (
            ms(each.date, NOON),
            row,
            f"{entry_words(each)}, {days(each.date, each.last_date)}{remark}",
        )
        for each in entries
    ]
    # Plotly drops an axis that has no trace, so an empty lane keeps one point that is not drawn.
    drawn: Sequence[tuple] = rows or [(None, row, "")]
    return points(drawn, "hovertext", mode="markers", marker=marker, hoverinfo="text")
