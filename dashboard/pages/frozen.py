"""/data/frozen: the frozen sets, what differs from each today, and making another."""

from functools import partial

from dash import html

from core.services.background.jobs import JobKind
from core.services.frozen import (
    FrozenSet,
    SetSummary,
    checked_name,
    delete_frozen,
    freeze,
    frozen_sets,
    summary_of,
)
from core.types import Progress, Role
from dashboard.components import frozen_words
from dashboard.components.basics import badge, card, empty_state, link, notice
from dashboard.components.forms import Form
from dashboard.components.wording import link as address
from dashboard.components.wording import moment
from dashboard.pages.data.frame import EXPORT, FROZEN, frame
from dashboard.pages.models.waiting import await_analysis, job_state, under_way
from dashboard.web.actions import Ask, Done, Values, beside
from dashboard.web.site import Query, Site, current_account

FREEZE = Form("freeze")
DELETE = Form("delete-frozen")


def register(site: Site) -> None:
    """Adds the page and its actions."""
    store = site.store

    @site.page(FROZEN, Role.ADMIN, "Frozen sets")
    def layout(_query: Query) -> html.Div:
        new_set = _new_set(site)  # first, or a job that ends meanwhile would leave its set unlisted
        analysing = under_way(site, JobKind.ANALYSIS)
        sets = [_set(summary_of(store, each)) for each in reversed(frozen_sets(store))]
        unsettled = notice("The analysis is still running, so more may differ than is shown.")
        return frame(
            FROZEN,
            new_set,
            unsettled if sets and analysing else None,
            *sets,
            None
            if sets
            else empty_state("No frozen sets yet", "Freeze one before you cite a result."),
        )

    @site.action(FREEZE, Role.ADMIN)
    def start(values: Values) -> Done:
        if under_way(site, JobKind.FREEZING):
            return Done("A set is being frozen already.")
        with beside("name"):
            name = checked_name(store, values["name"])
        site.jobs.start(JobKind.FREEZING, partial(_freeze, site, name, current_account().name))
        return Done()

    @site.action(DELETE, Role.ADMIN)
    def delete(values: Values) -> Done | Ask:
        name = values["name"]
        if not values.confirmed:
            body = "It cannot be made again, so results that cite it can no longer be repeated."
            return Ask(f"Delete {name}?", body, "Delete the set")
        delete_frozen(store, name, current_account().name)
        return Done(f"Deleted {name}.")


def _freeze(site: Site, name: str, account: str, progress: Progress) -> FrozenSet:
    await_analysis(site, progress)
    return freeze(site.store, name, account, progress)


def _new_set(site: Site) -> html.Section:
    form = FREEZE.layout(FREEZE.text("name", "Name"), submit="Freeze", row=True)
    state = job_state(site.jobs.latest(JobKind.FREEZING))
    return card(
        "Freeze the data as they are now",
        None if under_way(site, JobKind.FREEZING) else form,
        state,
        note="A set fixes the imports, decisions, criteria, labels and models of one moment. "
        "Exports, training and scores from it stay the same, whatever changes later.",
    )


def _set(summary: SetSummary) -> html.Section:
    frozen, differences = summary.frozen, frozen_words.differences(summary)
    today = html.P("Nothing differs today.", className="muted")
    if differences:
        today = html.P([html.Strong("What differs today: "), "; ".join(differences), "."])
    actions = [
        badge("Changed", "warn") if frozen.erased_users else None,
        link("Export", address(EXPORT, frozen=frozen.name), className="button"),
        DELETE.button("Delete", "danger", name=frozen.name),
    ]
    return card(
        frozen.name,
        html.P(frozen_words.contents(summary)),
        *(notice(warning, "warn") for warning in frozen_words.warnings(summary)),
        today,
        note=["Hash ", html.Code(frozen.hash), f". By {frozen.account}, {moment(frozen.made_at)}"],
        actions=actions,
    )
