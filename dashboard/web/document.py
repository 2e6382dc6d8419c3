"""The one document that holds every page: the top bar, Dash's scripts, and an empty frame."""

from collections.abc import Iterable
from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html
from flask import g, render_template, request

from core.services import Store
from core.services.access import Account
from core.services.landing import landing_of
from core.types import Role
from dashboard.components.theme import THEME

SCREENS = {
    "/today": ("Today", Role.VIEWER),
    "/review": ("Review", Role.VIEWER),
    "/users": ("Users", Role.VIEWER),
    "/cohort": ("Cohort", Role.VIEWER),
    "/models": ("Models", Role.VIEWER),
    "/rounds": ("Rounds", Role.REVIEWER),
    "/data": ("Data", Role.ADMIN),
    "/admin": ("Admin", Role.ADMIN),
}


def screens_for(account: Account | None) -> dict[str, str]:
    """Returns the names of the screens that an account may open, by path."""
    return {path: name for path, (name, role) in SCREENS.items() if account and account.may(role)}


def landing_path(store: Store, account: Account) -> str:
    """Returns the screen that an account chose to land on while it may open it, or else Review."""
    chosen = landing_of(store, account.name)
    return chosen if chosen and chosen in screens_for(account) else "/review"


def top_bar() -> dict[str, Any]:
    """Returns what the templates need to draw the top bar."""
    account = g.get("account")
    screens = screens_for(account)
    return {"account": account, "screens": screens, "section": "/" + request.path.split("/")[1]}


def render_document(parts: dict[str, str]) -> str:
    """Puts Dash's styles and scripts into the template that the sign-in page shares."""
    return render_template("page.html", parts=parts)


def frame(action_names: Iterable[str]) -> dmc.MantineProvider:
    """Returns the app's layout, which holds no data: pages are drawn into it."""
    dialog = dmc.Modal(
        id="dialog",
        size="lg",
        withinPortal=False,
        yOffset="15vh",
        overlayProps={"backgroundOpacity": 0.35},
        transitionProps={"duration": 0},  # a dialog that fades out could be sent again meanwhile
        closeOnClickOutside=False,  # the second half of a double click lands there
        closeButtonProps={"aria-label": "Close"},
    )
    children = [
        dcc.Store(id="page-wanted"),
        dcc.Store(id="page-title"),
        dcc.Store(id="refusal"),
        html.Div(id="page"),
        dialog,
    ]
    for name in action_names:
        children += [dcc.Store(id={"sent": name}), dcc.Store(id={"answered": name})]
    return dmc.MantineProvider(children, theme=THEME, forceColorScheme="light")
