"""Bars drawn in HTML, so that each can be a link that a keyboard reaches. Their looks are in assets/bars.css."""

from collections.abc import Sequence
from dataclasses import dataclass

from dash import html

from dashboard.components.basics import attributes
from dashboard.components.wording import count, number, percent


@dataclass(frozen=True)
class Bar:
    name: str
    cycles: int
    href: str | None = None
    tick: str = ""
    tone: str = ""


def histogram(bars: Sequence[Bar], axis_title: str) -> html.Div:
    tallest = max(max(bar.cycles for bar in bars), 1)
    columns = [_column(bar, tallest) for bar in bars]
    plot = html.Div(columns, className="histogram", **attributes(data_top=number(tallest)))
    return html.Div([plot, html.P(axis_title, className="axis-title")])


def _column(bar: Bar, tallest: int) -> html.A | html.Span:
    looks = {"style": {"--share": f"{bar.cycles / tallest:.4f}"}, **attributes(data_tick=bar.tick)}
    if not bar.cycles:
        return html.Span(**looks)
    label = f"{bar.name}: {count(bar.cycles, 'cycle')}"
    looks |= {"className": "filled", "title": label, **attributes(aria_label=label)}
    return html.A(href=bar.href, **looks) if bar.href else html.Span(role="img", **looks)


def steps(bars: Sequence[Bar], total: int) -> html.Div:
    """A row for each, with its share of `total`."""

    def row(bar: Bar) -> html.A:
        share = bar.cycles / max(total, 1)
        track = html.Span(className=f"track {bar.tone}", style={"--share": f"{share:.4f}"})
        figures = [
            html.Span(number(bar.cycles), className="number"),
            html.Span(percent(share), className="number muted"),
        ]
        return html.A([html.Span(bar.name), track, *figures], href=bar.href)

    return html.Div([row(bar) for bar in bars], className="steps")
