"""In the demo nothing is imported. It offers to start a store for real users instead."""

from typing import Any

from dash import html

from core.paths import default_store
from core.services import Store
from core.services.access.accounts import MIN_PASSWORD_LENGTH, add_account
from core.services.upkeep import store_exists
from core.types import Refusal, Role
from dashboard.components.basics import card, notice
from dashboard.components.forms import Form
from dashboard.web.actions import Done, Values
from dashboard.web.site import Site, current_account

CREATE = Form("real")
APART = (
    "The demo holds simulated users only. "
    "Real recordings go into a store of their own, so the two never mix."
)


def offer() -> html.Section:
    """Returns the form that creates a store or, once there is one, how to open it."""
    body = _next_step() if store_exists(default_store()) else _form()
    content = html.Div(body, id="real-store", className="stack")
    return card("Start a store for real data", content, note=APART)


def register(site: Site) -> None:
    """Adds the action that creates the store, with its first admin."""

    @site.action(CREATE, Role.ADMIN)
    def create(values: Values) -> Done:
        path, by = default_store(), current_account().name
        if not site.is_demo or store_exists(path):
            raise Refusal("There is a store for real data already.")
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            with Store(path) as store:
                add_account(store, values["name"].strip(), Role.ADMIN, values["password"], by)
        except Refusal:
            # Or the next start would open a store that nobody can sign in to.
            path.unlink(missing_ok=True)
            raise
        return Done()


def _form() -> list[Any]:
    form = CREATE.layout(
        CREATE.text("name", "Your account name"),
        CREATE.password("password", f"Password, {MIN_PASSWORD_LENGTH} characters or more"),
        submit="Create the store",
        row=True,
    )
    return [form, html.P(f"It will be at {default_store()}.", className="muted")]


def _next_step() -> list[Any]:
    return [
        notice(f"Your store is at {default_store()}.", "good"),
        html.P("Stop the demo with Ctrl+C, and start again. From now on this opens your store:"),
        html.Pre("python run.py      # or, once installed: cyclescope"),
    ]
