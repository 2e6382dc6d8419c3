"""/today: the patients who need attention, most urgent first."""

import datetime as dt
from collections import Counter
from collections.abc import Sequence
from typing import Any

from dash import html

from core.goals import Goal
from core.review.today import Alert, Reason
from core.review.today.alerts import CURRENT_DAYS
from core.services.access import Event, log_access
from core.services.background.jobs import JobKind, State
from core.services.today import (
    Curve,
    RowStanding,
    TodayList,
    TodayRow,
    curves_of,
    mark_alerts,
    today_list,
    unmark_alerts,
)
from core.types import Refusal, Role
from dashboard.components import wording
from dashboard.components.basics import (
    Tone,
    badge,
    empty_state,
    job_progress,
    link,
    notice,
    page,
    page_header,
    tabs,
)
from dashboard.components.forms import Filters, Form, Look
from dashboard.figures.sparkline import sparkline
from dashboard.web.actions import Done, Values
from dashboard.web.site import Query, Site, current_account

PAGE_ROWS = 20
MAX_PAGE_DIGITS = 9
NAMED_FAILURES = 5
MARK, FILTERS = Form("today-mark"), Filters("today")
FILTER_NAMES = ("reason", "goal", "tag")
NO_GOAL = "none"
SNOOZES = {"1": "1 day", "7": "1 week"}  # by days
TABS = {RowStanding.NEW: "To see", RowStanding.SNOOZED: "Snoozed", RowStanding.SEEN: "Seen"}
TONES: dict[Reason, Tone] = {
    Reason.BLEEDING_AFTER_TEST: "danger",
    Reason.PREGNANCY_POSITIVE: "danger",
    Reason.LH_POSITIVE: "good",
    Reason.TEST_DUE: "warn",
    Reason.PROGESTERONE_DUE: "warn",
    Reason.FERTILE_NOW: "good",
    Reason.RISE_CONFIRMED: "info",
}


def register(site: Site) -> None:
    """Adds the page, and the action that marks a row."""

    @site.page("/today", Role.VIEWER, "Today")
    def layout(query: Query) -> html.Div:
        listed = today_list(site.store)
        subtitle = wording.day(site.store.today())
        if site.store.today() < dt.date.today():
            subtitle += ", where the demo’s clock stands"
        if not listed.current and not listed.waiting:
            return page(page_header("Today", subtitle), _no_current_data())
        subtitle += f" · {wording.count(listed.current, 'current patient')}"
        chosen = {name: query.get(name, "") for name in FILTER_NAMES}
        standing = next(
            (each for each in RowStanding if each == query.get("show")), RowStanding.NEW
        )
        matching = [row for row in listed.rows if _matches(row, chosen)]
        by_standing: dict[RowStanding, list[TodayRow]] = {each: [] for each in TABS}
        for row in matching:
            by_standing[row.standing].append(row)
        links = {
            _address(chosen, each): f"{name} ({len(by_standing[each]):,})"
            for each, name in TABS.items()
        }
        return page(
            page_header("Today", subtitle, [_filters(listed.rows, chosen, standing)]),
            *_left_out(site, listed),
            tabs("Rows", links, _address(chosen, standing)),
            *_rows(site, by_standing[standing], chosen, standing, query.get("page", "")),
        )

    @site.action(MARK, Role.REVIEWER)
    def mark(values: Values) -> Done:
        user_id, keys, choice = values["user"], values.getlist("alerts"), values["choice"]
        if choice == RowStanding.NEW:
            unmark_alerts(site.store, user_id, keys)
            return Done(f"{user_id} is back on the list.")
        if choice == RowStanding.SEEN:
            mark_alerts(site.store, current_account().name, user_id, keys)
            return Done(f"{user_id} is marked as seen.")
        if choice not in SNOOZES:
            raise Refusal("Choose Seen, or a time to snooze for.")
        mark_alerts(site.store, current_account().name, user_id, keys, int(choice))
        return Done(f"{user_id} is snoozed for {SNOOZES[choice]}.")


def _matches(row: TodayRow, chosen: Query) -> bool:
    reason, goal, tag = (chosen[name] for name in FILTER_NAMES)
    return (
        (not reason or any(alert.reason == reason for alert in row.alerts))
        and goal in ("", row.goal or NO_GOAL)
        and (not tag or tag.casefold() in map(str.casefold, row.tags))
    )


def _address(chosen: Query, standing: RowStanding, number: int = 1) -> str:
    show = None if standing is RowStanding.NEW else standing
    return wording.link("/today", **chosen, show=show, page=number if number > 1 else None)


def _filters(rows: Sequence[TodayRow], chosen: Query, standing: RowStanding) -> html.Form:
    counts = Counter(alert.reason for row in rows for alert in row.alerts)
    reasons = {each.value: f"{each.label} ({counts[each]:,})" for each in Reason}
    goals = {each.value: each.label for each in Goal} | {NO_GOAL: "Not given"}
    spellings = {tag for row in rows for tag in row.tags}
    tags = {tag.casefold(): tag for tag in [chosen["tag"], *sorted(spellings)] if tag}
    return FILTERS.layout(
        "/today",
        FILTERS.select("reason", "Reason", {"": "Any", **reasons}, chosen["reason"]),
        FILTERS.select("goal", "Goal", {"": "Any", **goals}, chosen["goal"]),
        FILTERS.select("tag", "Tag", {"": "Any", **tags}, chosen["tag"].casefold()),
        show="" if standing is RowStanding.NEW else standing,
    )


def _left_out(site: Site, listed: TodayList) -> list[Any]:
    parts: list[Any] = []
    if listed.waiting:
        who = wording.count(listed.waiting, "user is", "users are")
        job = site.jobs.latest(JobKind.ANALYSIS)
        if job and job.state is State.FAILED:  # starting it again at each drawing would never end
            parts.append(notice(f"{who} left out, as the analysis stopped. {job.error}", "danger"))
        else:
            job = job if job and not job.finished else site.refresh()
            parts.append(notice(f"{who} being brought up to date, and left out till then.", "info"))
            parts.append(job_progress(job, redraw=True))
    if listed.failed:
        names = ", ".join(listed.failed[:NAMED_FAILURES])
        if (more := len(listed.failed) - NAMED_FAILURES) > 0:
            names += f" and {more:,} more"
        parts.append(notice(f"The analysis failed for {names}, so reasons may be missing.", "warn"))
    return parts


def _rows(
    site: Site, rows: Sequence[TodayRow], chosen: Query, standing: RowStanding, asked: str
) -> list[Any]:
    if not rows:
        if any(chosen.values()):
            clear = link("Clear the filters", _address({}, standing), className="button")
            return [empty_state("No patient matches", action=clear)]
        is_new = standing is RowStanding.NEW
        return [empty_state("Nobody needs attention" if is_new else f"No row is {standing}")]
    last_number = (len(rows) - 1) // PAGE_ROWS + 1
    number = min(max(int(asked[:MAX_PAGE_DIGITS]), 1), last_number) if asked.isdecimal() else 1
    first = (number - 1) * PAGE_ROWS
    shown = rows[first : first + PAGE_ROWS]
    account, curves = current_account(), curves_of(site.store, shown)
    log_access(site.store, account.name, Event.OPEN_USER, "Today", [row.user_id for row in shown])
    items = [_row(row, curves.get(row.key), account.may(Role.REVIEWER)) for row in shown]
    turns = [
        link(name, _address(chosen, standing, other), className="button")
        for name, other in (("Previous", number - 1), ("Next", number + 1))
        if 1 <= other <= last_number
    ]
    footer = (
        f"{first + 1:,}–{first + len(shown):,} of {len(rows):,}. Curves show six weeks of nights: "
        "the red line is her last start, and the dashed blue one ovulation."
    )
    return [
        html.Ul(items, id="today-rows", className="card today-rows"),
        html.Div([html.P(footer, className="muted small"), *turns], className="row today-footer"),
    ]


def _row(row: TodayRow, curve: Curve | None, may_mark: bool) -> html.Li:
    facts = [f"Day {row.cycle_day}" if row.cycle_day else "No start"]
    facts += [row.goal.label] if row.goal else []
    who = [
        link(row.user_id, wording.user_link(row.user_id), className="today-id"),
        html.Span(" · ".join(facts)),
        html.Span(", ".join(row.tags), className="muted small") if row.tags else None,
    ]
    picture = html.Img(src=sparkline(curve, row.today), alt="Her nights") if curve else None
    is_new = row.standing is RowStanding.NEW
    reasons = [
        _reason(alert, is_new and mark is not None)
        for alert, mark in zip(row.alerts, row.marks, strict=True)
    ]
    return html.Li(
        [
            html.Div(who, className="today-who"),
            html.Div(picture, className="today-curve"),
            html.Div(reasons, className="today-reasons"),
            html.Div(_marking(row, may_mark), className="today-marks"),
        ]
    )


def _reason(alert: Alert, was_seen: bool) -> html.P:
    tone = "plain" if was_seen else TONES.get(alert.reason, "plain")
    text = f" {alert.text} (Seen before.)" if was_seen else f" {alert.text}"
    return html.P([badge(alert.reason.label, tone), text], className="muted" if was_seen else "")


def _marking(row: TodayRow, may_mark: bool) -> list[Any]:
    sent = {"user": row.user_id, "alerts": [alert.key for alert in row.alerts]}

    def button(label: str, choice: str, look: Look = "quiet") -> Any:
        return MARK.button(label, look, small=True, props=None, choice=choice, **sent)

    if row.standing is RowStanding.NEW:
        snoozes = [button(label, days) for days, label in SNOOZES.items()]
        label = html.Span("Snooze", className="muted small")
        return [button("Seen", RowStanding.SEEN, "plain"), label, *snoozes] if may_mark else []
    by = ", ".join(sorted({mark.account for mark in row.marks if mark}))
    until = f"Until {wording.day(row.snoozed_until, year=False)}" if row.snoozed_until else "Seen"
    note = html.Span(f"{until}, by {by}", className="muted small")
    return [note, button("Bring back", RowStanding.NEW, "plain") if may_mark else None]


def _no_current_data() -> html.Div:
    return empty_state(
        "No current data",
        f"Nobody in this store has a reading or an entry from the last {CURRENT_DAYS} days. "
        "This page lists the patients who need attention once recent data are imported.",
        link("Go to the review queue", "/review", className="button"),
    )
