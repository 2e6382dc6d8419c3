"""Adding a start from her page, where readings may lie before any cycle."""

import datetime as dt
import json

import dash_mantine_components as dmc
from dash import html

from core.review.analysis import Analysis
from core.review.decisions import Seen, seen_in
from core.services.review.decisions import decide
from core.types import Action, Decision, Refusal, Role
from dashboard.components.forms import Form
from dashboard.components.wording import cycle_link
from dashboard.figures.user_view import parse_date
from dashboard.web.actions import Ask, Done, Values, beside
from dashboard.web.site import Site, current_account

ADD_START = Form("add-start")
EFFECT = "A new cycle begins on this day. You can undo it from that cycle’s history."


def add_start_button(analysis: Analysis) -> dmc.Button:
    """The button that opens the dialog. It carries the state of the cycles on the page."""
    seen = {str(start): state for start, state in seen_in(analysis).items()}
    user_id = analysis.record.user.user_id
    return ADD_START.button("Add a start", user=user_id, seen=json.dumps(seen))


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
        user_id, seen = values["user"], _parse_seen(values["seen"])
        with beside("date"):
            draft = Decision(Action.ADD_START, parse_date(values["date"]), reason=values["reason"])
            decide(site.store, current_account().name, user_id, draft, seen)
        return Done("Added the start.", go=cycle_link(user_id, draft.date))


def _parse_seen(text: str) -> Seen:
    try:
        return {dt.date.fromisoformat(start): state for start, state in json.loads(text).items()}
    except (ValueError, AttributeError):
        raise Refusal("This page is out of date. Reload it, and add the start again.") from None
