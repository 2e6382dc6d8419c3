"""Bars drawn in HTML, so that each can be a link that a keyboard reaches. See assets/bars.css."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass

from dash import html

from dashboard.components.basics import attributes, savable
from dashboard.components.wording import count, number, percent
from dashboard.figures import style

MAX_LEVELS = 4  # the lines across a histogram, beside its base


@dataclass(frozen=True)
class Bar:
    """A number of cycles, and the address that opens them."""

    name: str
    cycles: int
    href: str | None = None
    tick: str = ""  # what a histogram's axis says under it
    tone: str = ""


def tick_step(span: int, most_steps: int) -> int:
    """The smallest of 1, 2, 5, 10, 20 and so on that covers the span in so many steps."""
    least = max(span / most_steps, 1)
    power = 10 ** math.floor(math.log10(least))
    return next(power * digit for digit in (1, 2, 5, 10) if power * digit >= least)


def histogram(bars: Sequence[Bar], axis_title: str) -> html.Div:
    """Upright bars against a scale of cycles. Even one cycle gets a bar that can be seen."""
    tallest = max(1, *(bar.cycles for bar in bars))
    step = tick_step(tallest, MAX_LEVELS)
    top = math.ceil(tallest / step) * step
    levels = [
        html.Span(className="level", **_placed(cycles / top, number(cycles)))
        for cycles in range(0, top + 1, step)
    ]
    bins = html.Div([_column(bar, top) for bar in bars], className="bins")
    plot = html.Div([*levels, bins], className="histogram")
    whole = html.Div([plot, html.P(axis_title, className="axis-title")])
    return savable(whole, "chart", data_figure=_as_figure(bars, axis_title))


def steps(bars: Sequence[Bar], total: int) -> html.Div:
    """A row for each bar, with its share of `total`."""
    rows = html.Div([_row(bar, bar.cycles / max(total, 1)) for bar in bars], className="steps")
    return savable(rows, "chart", data_figure=_as_figure(bars, ""))


def _as_figure(bars: Sequence[Bar], axis_title: str) -> str:
    """The bars as the JSON of a Plotly figure, which is what gets saved."""
    trace = {
        "type": "bar",
        "x": [style.plain(bar.name) for bar in bars],
        "y": [bar.cycles for bar in bars],
        "marker": {"color": style.ACCENT},
    }
    across = style.axis(axis_title, type="category", automargin=True)
    layout = style.layout(xaxis=across, yaxis=style.axis("Cycles", automargin=True))
    return json.dumps({"data": [trace], "layout": layout})


def _placed(share: float, tick: str) -> dict:
    return {"style": {"--share": f"{share:.4f}"}, **attributes(data_tick=tick)}


def _column(bar: Bar, top: int) -> html.A | html.Span:
    looks = _placed(bar.cycles / top, bar.tick)
    if not bar.cycles:
        return html.Span(**looks)
    label = f"{bar.name}: {count(bar.cycles, 'cycle')}"
    looks |= {"className": "filled", "title": label, **attributes(aria_label=label)}
    if bar.href:
        return html.A(href=bar.href, **looks, **attributes(data_page=True))
    return html.Span(role="img", **looks)


def _row(bar: Bar, share: float) -> html.A:
    cells = [
        html.Span(bar.name),
        html.Span(className=f"track {bar.tone}", style={"--share": f"{share:.4f}"}),
        html.Span(number(bar.cycles), className="number"),
        html.Span(percent(share), className="number muted"),
    ]
    return html.A(cells, href=bar.href, **attributes(data_page=True))
