"""The chart of an import's preview, where a wrong unit or date order shows at a glance."""

import numpy as np

from core.entries import EntryKind
from core.importers.report import Sample
from core.importers.tables import KINDS, SOURCES
from core.signal.days import summarise
from core.signal.nights import nights
from core.types import Readings
from dashboard.figures import style
from dashboard.figures.curves import Unit, scale_for, temperature_traces
from dashboard.figures.cycle import DATE_FORMATS

MAX_POINTS = 3000
MARKERS = {EntryKind.MENSTRUATION: "circle", EntryKind.SPOTTING: "circle-open"}


def sample_figure(sample: Sample) -> dict:
    """Of her readings, those from the source that has most."""
    traces, temperature = [], style.axis(visible=False)
    if len(sample.readings):
        source = np.bincount(sample.readings["source"]).argmax()
        rows = sample.readings[sample.readings["source"] == source]
        readings = Readings(
            SOURCES[source], rows["at"].astype("M8[s]"), rows["centi"], rows["disturbed"]
        )
        scale = scale_for(nights(readings.source, summarise(readings)), Unit.CELSIUS)
        traces, temperature = (
            temperature_traces(readings, scale, max_points=MAX_POINTS),
            scale.axis(domain=[0.12, 1]),
        )
    lane = style.axis(
        domain=[0, 0.1], range=[-1, 1], tickvals=[0], ticktext=["Entries"], fixedrange=True
    )
    return {
        "data": [*traces, *(_entries(sample.entries, kind) for kind in KINDS)],
        "layout": style.layout(
            height=280 if traces else 110,
            margin={"l": 60, "r": 12, "t": 8, "b": 36},
            xaxis=style.axis(type="date", anchor="y2", tickformatstops=DATE_FORMATS),
            yaxis=temperature,
            yaxis2=lane if traces else lane | {"domain": [0, 1]},
        ),
    }


def _entries(entries: np.ndarray, kind: EntryKind) -> dict:
    times = entries["at"][entries["kind"] == KINDS.index(kind)].astype("M8[s]")
    colour = style.MENSTRUATION if kind in MARKERS else style.MUTED
    return {
        "x": style.typed_times(times),
        "y": [0] * len(times),
        "yaxis": "y2",
        "mode": "markers",
        "marker": {"symbol": MARKERS.get(kind, "diamond"), "color": colour, "size": 7},
        "hovertemplate": f"{kind.replace('_', ' ').capitalize().replace('Lh', 'LH')}, %{{x|%-d %b %Y}}<extra></extra>",
    }
