"""The parts that pages are made of. Their looks are in assets/base.css."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Literal

from dash import dcc, html

from core.services.background.jobs import Job

Tone = Literal["plain", "info", "good", "warn", "danger"]

GRAPH_CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "displayModeBar": False,
    "showTips": False,
}


def attributes(**values: object) -> dict[str, Any]:
    """`aria_label="x"` as the `aria-label` that Dash takes only by unpacking."""
    return {name.replace("_", "-"): value for name, value in values.items()}


def page(*children: Any) -> html.Div:
    return html.Div(list(children), className="page")


def page_header(title: str, subtitle: Any = None, actions: Sequence[Any] = ()) -> html.Div:
    heading = html.Div([html.H1(title), html.P(subtitle, className="muted") if subtitle else None])
    return html.Div(
        [heading, html.Div(list(actions), className="row no-print")], className="page-header"
    )


def tabs(label: str, links: dict[str, str], current: str) -> html.Nav:
    items = [
        html.A(name, href=href, **attributes(aria_current="page" if href == current else None))
        for href, name in links.items()
    ]
    return html.Nav(items, className="tabs", **attributes(aria_label=label))


def card(title: str, *children: Any, note: Any = None, actions: Sequence[Any] = ()) -> html.Section:
    heading = html.Div([html.H2(title), html.P(note, className="muted small") if note else None])
    side = html.Div(list(actions), className="row no-print") if actions else None
    return html.Section(
        [html.Div([heading, side], className="card-header"), *children], className="card"
    )


def stat(label: str, value: str, note: str = "", href: str | None = None) -> html.A | html.Div:
    """A tile. Several go in a Div of the class `stats`."""
    lines = [
        html.Span(label, className="muted small"),
        html.Span(value, className="stat-value"),
        html.Span(note, className="muted small") if note else None,
    ]
    return (
        html.A(lines, href=href, className="card stat")
        if href
        else html.Div(lines, className="card stat")
    )


def table(
    headers: Sequence[Any], rows: Iterable[Sequence[Any]], numeric: Collection[int] = ()
) -> html.Table:
    """`numeric` holds the positions of the columns to align right."""

    def line(cell: Any, values: Sequence[Any]) -> html.Tr:
        return html.Tr(
            [cell(v, className="number") if i in numeric else cell(v) for i, v in enumerate(values)]
        )

    body = html.Tbody([line(html.Td, row) for row in rows])
    return html.Table([html.Thead(line(html.Th, headers)), body], className="table")


def badge(text: str, tone: Tone = "plain") -> html.Span:
    return html.Span(text, className=f"badge {tone}")


def notice(text: Any, tone: Tone = "plain") -> html.P:
    return html.P(text, className=f"notice {tone}", role="alert" if tone == "danger" else "status")


def field(label: str, control: Any) -> html.Label:
    return html.Label([label, control], className="field")


def select(options: Mapping[str, str], chosen: str, **props: Any) -> html.Select:
    """A native list of labels by value. Callbacks read its `data-value`, which shell.js keeps current."""
    items = [
        html.Option(label, value=value, selected=value == chosen)
        for value, label in options.items()
    ]
    return html.Select(items, **attributes(data_value=chosen), **props)


def empty_state(title: str, explanation: Any = None, action: Any = None) -> html.Div:
    return html.Div(
        [html.H2(title), html.P(explanation) if explanation else None, action], className="empty"
    )


def no_users(may_import: bool) -> html.Div:
    if may_import:
        return empty_state(
            "No users yet", None, html.A("Import files", href="/data", className="button primary")
        )
    return empty_state("No users yet", "An admin can import recordings.")


def job_progress(job: Job) -> html.Div:
    """A bar that shell.js keeps up to date, with no callback."""
    bar = html.Progress(max="1", **attributes(aria_label=job.name))
    return html.Div([bar, html.Span()], className="job", **attributes(data_job=job.id))


def graph(figure: dict, description: str, config: dict | None = None, **props: Any) -> html.Div:
    """`description` is what a screen reader says. The height is the figure's, unless `style` gives one."""
    props.setdefault("style", {"height": figure.get("layout", {}).get("height", 300)})
    settings: Any = GRAPH_CONFIG | (config or {})
    chart = dcc.Graph(figure=figure, config=settings, responsive=True, **props)
    return html.Div(chart, role="figure", className="graph", **attributes(aria_label=description))
