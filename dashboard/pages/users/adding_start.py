"""Adding a start from her page, where readings may lie before any cycle."""

import dash_mantine_components as dmc
from dash import html

from core.review.analysis import Analysis
from core.services.review.decisions import decide
from core.types import Action, Decision, Role
from dashboard.components.forms import Form
from dashboard.components.wording import cycle_link
from dashboard.figures.user_view import parse_date
from dashboard.pages.users.seen import parse_seen, shown
from dashboard.web.actions import Ask, Done, Values, beside
from dashboard.web.site import Site, current_account

ADD_START = Form("add-start")
EFFECT = "A new cycle begins on this day. You can undo it from that cycle’s history."


def add_start_button(analysis: Analysis) -> dmc.Button:
    """The button that opens the dialog. It carries the state of the cycles on the page."""
    return ADD_START.button("Add a start", **shown(analysis))


def register(site: Site) -> None:
    """Adds the action."""

    @site.action(ADD_START, Role.REVIEWER)
    def add_start(values: Values) -> Done | Ask:
        if not values.confirmed:
            body = [
                html.P(EFFECT, className="muted"),
                ADD_START.date("date", "First day of menstruation", values["date"]),
                ADD_START.text("reason", "Reason, if you wish"),
            ]
            return Ask("Add a start", body, "Add start", danger=False)
        user_id, seen = values["user"], parse_seen(values["seen"])
        with beside("date"):
            draft = Decision(Action.ADD_START, parse_date(values["date"]), reason=values["reason"])
            decide(site.store, current_account().name, user_id, draft, seen)
        return Done("Added the start.", go=cycle_link(user_id, draft.date))
