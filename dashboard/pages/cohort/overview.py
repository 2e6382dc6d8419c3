"""/cohort: what the store holds, how much of it is usable, and how review is going."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
from dash import html

from core.review.funnel import FunnelLimits
from core.review.verdicts import Status
from core.services.analysis.failures import Stage, failures
from core.services.analysis.overview import (
    DENSITY_BINS,
    Cohort,
    UserStatus,
    cohort,
    pending_users,
    set_funnel_limits,
)
from core.services.background.jobs import JobKind
from core.types import Role, SuggestionKind
from dashboard.components import basics
from dashboard.components.bars import Bar, histogram, steps, tick_step
from dashboard.components.basics import card, no_users, notice, page, page_header, stat, table
from dashboard.components.forms import Form
from dashboard.components.lead import lead
from dashboard.components.review_words import STATUS_NAMES, STATUS_TONES, SUGGESTION_NAMES
from dashboard.components.wording import UNKNOWN, count, link, number, percent
from dashboard.pages.cohort.frame import OVERVIEW, frame, typed_number
from dashboard.web.actions import Ask, Done, FieldRefusal, Values, beside
from dashboard.web.site import Query, Site, current_account

# By measure: its title, its axis, and the days that are drawn even if no cycle has them.
DISTRIBUTIONS = {
    "length": ("Cycle length", "Days", (20, 45)),
    "ovulation_day": ("Day of ovulation", "Cycle day", (5, 30)),
    "luteal": ("Luteal phase", "Days", (5, 20)),
}
MEDIAN_WORDS = {
    "length": "The median cycle lasts {} days.",
    "ovulation_day": "The median day of ovulation is {}.",
    "luteal": "The median luteal phase lasts {} days.",
}
LIMITS = Form("funnel-limits")
USUAL_MOVE_DAYS = (-5, 5)
MAX_TICKS = 12
DENSITY_DECIMALS = 4
BELOW_EDGE = 1e-5  # less than a step of density, as a filter's bounds are inclusive
SUBTITLE = "Medians and charts are of usable cycles. Choose a bar or a step to open its cycles."


def register(site: Site) -> None:
    """Adds the page, and the action that sets the funnel's limits."""

    @site.page(OVERVIEW, Role.VIEWER, "Cohort")
    def layout(query: Query) -> html.Div:
        # First, so that old figures are never taken for current.
        pending = len(pending_users(site.store))
        failed = sum(each.stage is Stage.ANALYSIS for each in failures(site.store))
        data = cohort(site.store)
        if not data.users:
            return page(page_header("Cohort"), no_users(current_account().may(Role.ADMIN)))
        may_set_limits = current_account().may(Role.ADMIN)
        return frame(OVERVIEW, SUBTITLE, cohort_page(data, pending, failed, may_set_limits))

    @site.action(LIMITS, Role.ADMIN)
    def set_limits(values: Values) -> Done | Ask:
        if not values.confirmed:
            fields = _limit_fields(cohort(site.store).limits)
            return Ask("Limits of a usable cycle", fields, "Set the limits", danger=False)
        set_funnel_limits(site.store, _typed_limits(values))
        site.refresh()
        return Done("The limits are set.")


def _limit_fields(limits: FunnelLimits) -> list[Any]:
    reach = "They hold for the cohort, the queue, exports, training and reports, for everyone."
    return [
        html.P(reach),
        LIMITS.text("density", "Least share of readings, %", f"{100 * limits.min_density:g}"),
        LIMITS.text("shortest", "Shortest, days", str(limits.min_days)),
        LIMITS.text("longest", "Longest, days", str(limits.max_days)),
    ]


def _typed_limits(values: Values) -> FunnelLimits:
    density = round(typed_number(values, "density") / 100, DENSITY_DECIMALS)
    with beside("density"):
        FunnelLimits(density)
    lengths = {name: typed_number(values, name) for name in ("shortest", "longest")}
    for name, days in lengths.items():
        if not days.is_integer():
            raise FieldRefusal(name, "Type a whole number of days.")
    with beside("longest"):
        return FunnelLimits(density, int(lengths["shortest"]), int(lengths["longest"]))


def cohort_page(
    data: Cohort, pending: int, failed: int = 0, may_set_limits: bool = False
) -> html.Div:
    """The tab, given how many users wait for their analysis and for how many it failed."""
    charts = [_distribution(data, measure) for measure in DISTRIBUTIONS]
    cards = [*charts, _density(data), _funnel(data, may_set_limits), _progress(data)]
    cards += [_suggestions(data), _moves(data)]
    parts = [
        _pending_notice(pending, data.users) if pending else None,
        _failed_notice(failed) if failed else None,
        None if pending else _answer(data),
        _totals(data),
        html.Div(cards, className="grid", style={"--column": "480px"}),
    ]
    return html.Div(parts, className="stack")


def _cycles_link(**filters: object) -> str:
    return link("/review", **{"status": "all", **filters})


def _pending_notice(pending: int, users: int) -> html.Div:
    text = (
        f"The analysis of {count(pending, 'user')} of {users:,} is not finished, so the figures "
        "on cycles below are not current. They follow when it is done."
    )
    content = [notice(text, "warn"), basics.redraw_after(JobKind.ANALYSIS)]
    return html.Div(content, id="cohort-pending")


def _failed_notice(failed: int) -> html.P:
    who = basics.link(count(failed, "user"), link("/users", status=UserStatus.FAILED))
    return notice(["The figures on cycles leave out ", who, " whose analysis failed."], "warn")


def _quartiles(tally: Counter[int], unit: str = "") -> tuple[str, str]:
    """The median and the interquartile range, in words."""
    if not tally:
        return UNKNOWN, ""
    values = np.repeat(list(tally), list(tally.values()))
    low, median, high = np.quantile(values, [0.25, 0.5, 0.75])
    return f"{median:g}{unit}", f"IQR {low:g}–{high:g}"


def _answer(data: Cohort) -> html.Section:
    usable, users = data.funnel["usable"], data.cycles_per_user.total()
    of_all = count(data.funnel.total(), "cycle")
    headline = f"Usable: {usable:,} of {of_all}, from {count(users, 'user')}"
    medians = [
        words.format(_quartiles(data.measures[measure])[0])
        for measure, words in MEDIAN_WORDS.items()
        if data.measures[measure]
    ]
    return lead(headline, html.P(" ".join(medians)) if medians else None)


def _totals(data: Cohort) -> html.Div:
    with_usable = f"{data.cycles_per_user.total():,} with a usable cycle"
    usable = f"{data.funnel['usable']:,} usable"
    tiles = [
        stat("Users", number(data.users), with_usable, "/users"),
        stat("Cycles", number(data.funnel.total()), usable, _cycles_link()),
        stat("Readings", number(data.readings)),
        stat("Median cycles per user", *_quartiles(data.cycles_per_user)),
        stat("Median cycle length", *_quartiles(data.measures["length"], " days")),
        stat("Mean density", percent(data.mean_density), "of the expected readings"),
    ]
    return html.Div(tiles, className="stats")


def _day_bars(
    tally: Counter[int], usual: tuple[int, int], href: Callable[[int], str | None]
) -> list[Bar]:
    """A bar for each number of days, out to the furthest that any cycle has."""
    first, last = min(*usual, *tally), max(*usual, *tally)
    step = tick_step(last - first, MAX_TICKS)
    return [
        Bar(number(days), tally[days], href(days), tick="" if days % step else number(days))
        for days in range(first, last + 1)
    ]


def _distribution(data: Cohort, measure: str) -> html.Section:
    def href(days: int) -> str:
        return _cycles_link(funnel="usable", **{f"min_{measure}": days, f"max_{measure}": days})

    title, axis_title, usual = DISTRIBUTIONS[measure]
    tally = data.measures[measure]
    note = "No usable cycle yet"
    if tally:
        median, spread = _quartiles(tally)
        note = f"Median {median}, {spread}, from {min(tally)} to {max(tally)}"
    return card(title, histogram(_day_bars(tally, usual, href), axis_title), note=note)


def _density(data: Cohort) -> html.Section:
    bars = []
    first = min(int(data.limits.min_density * DENSITY_BINS), DENSITY_BINS - 1)
    for index in range(first, DENSITY_BINS):
        low, high = index / DENSITY_BINS, (index + 1) / DENSITY_BINS
        highest = round(high - BELOW_EDGE, 5) if high < 1 else None
        href = _cycles_link(funnel="usable", min_density=low, max_density=highest)
        tick = "" if index % 2 else percent(low)
        bars.append(Bar(f"{low:.0%}–{high:.0%}", data.measures["density"][index], href, tick))
    note = f"Mean {percent(data.mean_density)}"
    return card("Density", histogram(bars, "Readings present, from"), note=note)


def _funnel(data: Cohort, may_set_limits: bool) -> html.Section:
    left_out = [
        Bar(f"− {name}", data.funnel[why], _cycles_link(funnel=why), tone="plain")
        for why, name in data.limits.criteria.items()
    ]
    everything = Bar("All cycles", data.funnel.total(), _cycles_link())
    usable = Bar("Usable", data.funnel["usable"], _cycles_link(funnel="usable"), tone="good")
    note = "In doubt: a suggestion about a start or a sensor fault is open."
    actions = [LIMITS.button("Set limits", small=True)] if may_set_limits else []
    funnel = steps([everything, *left_out, usable], everything.cycles)
    return card("Inclusion", funnel, note=note, actions=actions)


def _progress(data: Cohort) -> html.Section:
    bars = []
    for status in Status:
        href, tone = _cycles_link(status=status), STATUS_TONES[status]
        bars.append(Bar(STATUS_NAMES[status], data.statuses[status], href, tone=tone))
    total = data.statuses.total()
    note = f"{data.statuses[Status.APPROVED]:,} of {count(total, 'cycle')} approved"
    return card("Review progress", steps(bars, total), note=note)


def _suggestions(data: Cohort) -> html.Section:
    def row(kind: SuggestionKind) -> list[Any]:
        accepted, dismissed, waiting = data.accepted[kind], data.dismissed[kind], data.waiting[kind]
        answered = accepted + dismissed
        rate = percent(accepted / answered) if answered else UNKNOWN
        opens = basics.link(count(waiting, "cycle"), _cycles_link(suggestion=kind))
        figures = [number(accepted), number(dismissed), rate, number(data.automatic[kind])]
        return [SUGGESTION_NAMES[kind], *figures, opens if waiting else UNKNOWN]

    headers = ["Suggestion", "Accepted", "Dismissed", "Acceptance", "In bulk", "Waiting"]
    listed = table(headers, map(row, SuggestionKind), numeric=range(1, len(headers)))
    note = "Approving a cycle dismisses its open suggestions. Undone answers are not counted."
    return card("Suggestions", listed, note=note)


def _moves(data: Cohort) -> html.Section:
    title, moved = "How far reviewers move the estimate", data.moved_days
    confirmed = count(data.confirmed, "cycle")
    note = f"Confirmed as estimated in {confirmed}, set by hand in {moved.total():,}."
    if not moved:
        nothing = html.P("No reviewer has overruled an estimated day yet.", className="empty muted")
        return card(title, nothing, note=note)
    mean_days = sum(abs(days) * cycles for days, cycles in moved.items()) / moved.total()
    bars = _day_bars(moved, USUAL_MOVE_DAYS, href=lambda days: None)
    chart = histogram(bars, "The reviewer’s day minus the estimated day")
    return card(title, chart, note=f"{note} The mean move is {mean_days:.1f} days.")
