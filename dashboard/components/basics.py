"""The parts that pages are made of. Their looks are in assets/base-surfaces.css."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Literal

import dash_mantine_components as dmc
from dash import dcc, html

from core.services.background.jobs import Job, JobKind

Tone = Literal["plain", "info", "good", "warn", "danger", "suggested"]

GRAPH_CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "displayModeBar": False,
    "showTips": False,
}


def attributes(**values: object) -> dict[str, Any]:
    """Turns `aria_label="x"` into the `aria-label` that Dash takes only by unpacking."""
    return {name.replace("_", "-"): value for name, value in values.items()}


def link(children: Any, href: str, **props: Any) -> html.A:
    """Returns a link to one of our pages, which opens without a reload. Not for a download."""
    return html.A(children, href=href, **attributes(data_page=""), **props)


def page(*children: Any) -> html.Div:
    """Returns a page's column of content."""
    return html.Div(list(children), className="page")


def page_header(title: str, subtitle: Any = None, actions: Sequence[Any] = ()) -> html.Div:
    """Returns a page's heading, with its buttons at the right."""
    heading = html.Div([html.H1(title), html.P(subtitle, className="muted") if subtitle else None])
    return html.Div(
        [heading, html.Div(list(actions), className="row no-print")], className="page-header"
    )


def tabs(label: str, links: Mapping[str, str], current: str) -> html.Nav:
    """Returns tabs that each have an address. `links` are their names by address."""
    items = []
    for href, name in links.items():
        marked = attributes(aria_current="page") if href == current else {}
        items.append(link(name, href, **marked))
    return html.Nav(items, className="tabs", **attributes(aria_label=label))


def card(title: str, *children: Any, note: Any = None, actions: Sequence[Any] = ()) -> html.Section:
    """Returns a titled section of a page."""
    heading = html.Div([html.H2(title), html.P(note, className="muted small") if note else None])
    side = html.Div(list(actions), className="row no-print") if actions else None
    return html.Section(
        [html.Div([heading, side], className="card-header"), *children], className="card"
    )


def stat(label: str, value: str, note: str = "", href: str | None = None) -> html.A | html.Div:
    """Returns a tile with one figure. Several go in a Div of the class `stats`."""
    lines = [
        html.Span(label, className="muted small"),
        html.Span(value, className="stat-value"),
        html.Span(note, className="muted small") if note else None,
    ]
    return (
        link(lines, href, className="card stat") if href else html.Div(lines, className="card stat")
    )


def savable(content: Any, kind: Literal["chart", "table", "grid"], **data: str) -> html.Div:
    """Returns a chart or a table with the button by which assets/shell-saving.js saves it."""
    what, form = ("chart", "SVG") if kind == "chart" else ("table", "CSV")
    sent = attributes(data_saves=kind, aria_label=f"Download this {what} as {form}", **data)
    button = html.Button(f"↓ {form}", type="button", className="button small no-print", **sent)
    return html.Div([content, button], className="savable")


def table(
    headers: Sequence[Any], rows: Iterable[Sequence[Any]], numeric: Collection[int] = ()
) -> html.Div:
    """Returns a short table, which scrolls by itself where the screen is too narrow.

    `numeric` holds the positions of the columns to align right.
    """

    def line(cell: Any, values: Sequence[Any]) -> dmc.TableTr:
        cells = [
            cell(value, className="number" if position in numeric else "")
            for position, value in enumerate(values)
        ]
        return dmc.TableTr(cells)

    head = dmc.TableThead(line(dmc.TableTh, headers))
    body = dmc.TableTbody([line(dmc.TableTd, row) for row in rows])
    whole = dmc.Table([head, body], className="table", tabularNums=True)
    return savable(html.Div(whole, className="scrolls"), "table")


def badge(text: str, tone: Tone = "plain") -> html.Span:
    """Returns a word or two in a tinted pill."""
    return html.Span(text, className=f"badge {tone}")


def notice(text: Any, tone: Tone = "plain") -> html.P:
    """Returns a tinted paragraph, which screen readers announce."""
    return html.P(text, className=f"notice {tone}", role="alert" if tone == "danger" else "status")


def empty_state(title: str, explanation: Any = None, action: Any = None) -> html.Div:
    """Returns what stands in place of a list that has nothing in it."""
    return html.Div(
        [html.H2(title), html.P(explanation) if explanation else None, action], className="empty"
    )


def no_users(may_import: bool) -> html.Div:
    """Returns what a page shows while the store is empty."""
    if may_import:
        start = link("Import files", "/data", className="button primary")
        return empty_state("No users yet", action=start)
    return empty_state("No users yet", "An admin can import recordings.")


def job_progress(job: Job, redraw: bool = False) -> html.Div:
    """Returns a bar that assets/shell-jobs.js keeps up to date.

    With `redraw`, the job's end draws the page again, so use that only for an unfinished job.
    """
    bar = html.Progress(max="1", **attributes(aria_label=job.kind.label))
    watched = attributes(data_job=job.id, data_redraws=redraw)
    return html.Div([bar, html.Span()], className="job", **watched)


def redraw_after(*kinds: JobKind) -> html.Div:
    """Returns an unseen marker that has its page drawn again whenever a job of these kinds ends."""
    return html.Div(hidden=True, **attributes(data_redraw_after=" ".join(kinds)))


def graph(
    figure: dict, description: str, config: dict | None = None, whole: str = "", **props: Any
) -> html.Div:
    """Returns a chart, as tall as its figure unless `style` says otherwise.

    `description` is what a screen reader says. If the chart's legend is not in its figure, `whole`
    is the address of the figure to save in its place.
    """
    props.setdefault("style", {"height": figure.get("layout", {}).get("height", 300)})
    settings: Any = GRAPH_CONFIG | (config or {})
    chart = dcc.Graph(figure=figure, config=settings, responsive=True, **props)
    named = attributes(aria_label=description)
    return savable(
        html.Div(chart, role="figure", className="graph", **named), "chart", data_whole=whole
    )
