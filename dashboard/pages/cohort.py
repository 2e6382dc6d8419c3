"""/cohort: what the store holds, how much of it is usable, and how review is going."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
from dash import Input, Output, html

from core.review.analysis import MIN_DENSITY, Unusable
from core.review.verdicts import Status
from core.settings import MAX_USABLE_DAYS, MIN_USABLE_DAYS
from core.store.caches import pending_users
from core.store.cohort import DENSITY_BINS, Cohort, cohort
from core.types import Role, SuggestionKind
from dashboard.components.bars import Bar, histogram, steps
from dashboard.components.basics import card, no_users, notice, page, page_header, stat, table
from dashboard.components.review_words import STATUS_NAMES, STATUS_TONES, SUGGESTION_NAMES
from dashboard.components.wording import UNKNOWN, count, link, number, percent
from dashboard.web.shell import JOB_FINISHED
from dashboard.web.site import Query, Site, current_account

LEFT_OUT = {
    Unusable.PREGNANT: "Pregnant",
    Unusable.INCOMPLETE: "Incomplete",
    Unusable.HARDWARE_FAULT: "Hardware fault",
    Unusable.LENGTH: f"Under {MIN_USABLE_DAYS} or over {MAX_USABLE_DAYS} days",
    Unusable.EXCLUDED: "Excluded by a reviewer",
}
# By measure: its title, its axis, and the first and last bar, which also hold all that lies beyond them.
DISTRIBUTIONS = {
    "length": ("Cycle length", "Days", 20, 45),
    "ovulation_day": ("Day of ovulation", "Cycle day", 5, 35),
    "luteal": ("Luteal phase", "Days", 5, 20),
}
FURTHEST_MOVE_DAYS = 6


def cycles_link(**filters: object) -> str:
    return link("/review", **{"status": "all", **filters})


def quartiles(tally: Counter[int], unit: str = "") -> tuple[str, str]:
    """The median and the interquartile range, in words."""
    if not tally:
        return UNKNOWN, ""
    low, median, high = np.quantile(np.repeat([*tally], [*tally.values()]), [0.25, 0.5, 0.75])
    return f"{median:g}{unit}", f"IQR {low:g}–{high:g}"


def totals(data: Cohort) -> html.Div:
    usable = f"{data.funnel['usable']:,} usable"
    tiles = [
        stat(
            "Users",
            number(data.users),
            f"{data.cycles_per_user.total():,} with a usable cycle",
            "/users",
        ),
        stat("Cycles", number(data.funnel.total()), usable, cycles_link()),
        stat("Readings", number(data.readings)),
        stat("Median cycles per user", *quartiles(data.cycles_per_user)),
        stat("Median cycle length", *quartiles(data.measures["length"], " days")),
        stat("Mean density", percent(data.mean_density), "of the expected readings"),
    ]
    return html.Div(tiles, className="stats")


def day_bars(
    tally: Counter[int], first: int, last: int, every: int, href: Callable[..., str | None]
) -> list[Bar]:
    """`href` is given each bar's lowest and highest value, or None at an open end."""
    below = sum(cycles for value, cycles in tally.items() if value <= first)
    above = sum(cycles for value, cycles in tally.items() if value >= last)
    between = [
        Bar(
            number(value),
            tally[value],
            href(value, value),
            number(value) if value % every == 0 else "",
        )
        for value in range(first + 1, last)
    ]
    return [
        Bar(f"{number(first)} or less", below, href(None, first), f"≤{number(first)}"),
        *between,
        Bar(f"{last} or more", above, href(last, None), f"≥{last}"),
    ]


def distribution(data: Cohort, measure: str) -> html.Section:
    def href(low: int | None, high: int | None) -> str:
        return cycles_link(funnel="usable", **{f"min_{measure}": low, f"max_{measure}": high})

    title, axis_title, first, last = DISTRIBUTIONS[measure]
    tally = data.measures[measure]
    note = "Median {}, {}".format(*quartiles(tally)) if tally else "No usable cycle yet"
    return card(title, histogram(day_bars(tally, first, last, 5, href), axis_title), note=note)


def density(data: Cohort) -> html.Section:
    def bar(index: int) -> Bar:
        low, high = index / DENSITY_BINS, (index + 1) / DENSITY_BINS
        href = cycles_link(
            funnel="usable",
            min_density=low,
            max_density=round(high - 1e-5, 5) if high < 1 else None,
        )
        return Bar(
            f"{low:.0%}–{high:.0%}",
            data.measures["density"][index],
            href,
            "" if index % 2 else f"{low:.0%}",
        )

    bars = [bar(index) for index in range(int(MIN_DENSITY * DENSITY_BINS), DENSITY_BINS)]
    return card(
        "Density", histogram(bars, "Readings present"), note=f"Mean {percent(data.mean_density)}"
    )


def funnel(data: Cohort) -> html.Section:
    bars = [
        Bar("All cycles", data.funnel.total(), cycles_link()),
        *(
            Bar(f"− {name}", data.funnel[why], cycles_link(funnel=why), tone="plain")
            for why, name in LEFT_OUT.items()
        ),
        Bar("Usable", data.funnel["usable"], cycles_link(funnel="usable"), tone="good"),
    ]
    note = f"Incomplete cycles are still open or have under {MIN_DENSITY:.0%} of their readings."
    return card("Inclusion", steps(bars, data.funnel.total()), note=note)


def progress(data: Cohort) -> html.Section:
    bars = [
        Bar(STATUS_NAMES[s], data.statuses[s], cycles_link(status=s), tone=STATUS_TONES[s])
        for s in Status
    ]
    note = f"{data.statuses[Status.APPROVED]:,} of {count(data.statuses.total(), 'cycle')} approved"
    return card("Review progress", steps(bars, data.statuses.total()), note=note)


def suggestions(data: Cohort) -> html.Section:
    def row(kind: SuggestionKind) -> list[Any]:
        accepted, dismissed, waiting = data.accepted[kind], data.dismissed[kind], data.waiting[kind]
        rate = percent(accepted / (accepted + dismissed) if accepted + dismissed else None)
        opens = (
            html.A(count(waiting, "cycle"), href=cycles_link(suggestion=kind))
            if waiting
            else UNKNOWN
        )
        return [SUGGESTION_NAMES[kind], number(accepted), number(dismissed), rate, opens]

    headers = ["Suggestion", "Accepted", "Dismissed", "Acceptance", "Waiting"]
    note = "Approving a cycle dismisses its open suggestions. Undone answers are not counted."
    return card(
        "Suggestions", table(headers, map(row, SuggestionKind), numeric=range(1, 5)), note=note
    )


def moves(data: Cohort) -> html.Section:
    title, moved = "How far reviewers move the estimate", data.moved_days
    note = f"Confirmed as estimated in {count(data.confirmed, 'cycle')}, set by hand in {moved.total():,}."
    if not moved:
        return card(
            title,
            html.P("No reviewer has overruled an estimated day yet.", className="empty muted"),
            note=note,
        )
    mean_days = sum(abs(days) * cycles for days, cycles in moved.items()) / moved.total()
    bars = day_bars(moved, -FURTHEST_MOVE_DAYS, FURTHEST_MOVE_DAYS, 1, lambda low, high: None)
    chart = histogram(bars, "The reviewer’s day minus the estimated day")
    return card(title, chart, note=f"{note} The mean move is {mean_days:.1f} days.")


def cohort_page(data: Cohort, pending: int) -> html.Div:
    header = page_header(
        "Cohort",
        "Medians and charts are of usable cycles. Choose a bar or a step to open its cycles.",
    )
    if pending:
        waiting = (
            f"The analysis of {count(pending, 'user')} of {data.users:,} is not finished, so the figures on cycles "
            "below are not current. This page reloads when it is done."
        )
        header = html.Div([header, notice(waiting, "warn")], className="stack", id="cohort-pending")
    charts = [*(distribution(data, measure) for measure in DISTRIBUTIONS), density(data)]
    return page(
        header,
        totals(data),
        html.Div(charts, className="grid", style={"--column": "290px"}),
        html.Div(
            [funnel(data), progress(data), suggestions(data), moves(data)],
            className="grid",
            style={"--column": "480px"},
        ),
    )


def register(site: Site) -> None:
    @site.page("/cohort", Role.VIEWER, "Cohort")
    def layout(query: Query) -> html.Div:
        pending = len(
            pending_users(site.store)
        )  # first, so that old figures are never taken for current
        if not (data := cohort(site.store)).users:
            return page(page_header("Cohort"), no_users(current_account().may(Role.ADMIN)))
        return cohort_page(data, pending)

    site.clientside(
        "users.reloadWhenAnalysed", Output("cohort-pending", "title"), Input(JOB_FINISHED, "data")
    )
