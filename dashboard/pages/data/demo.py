"""In the demo nothing is imported. It offers to start a store for real users instead."""

from dash import Input, Output, State, dcc, html

from core.paths import default_store
from core.services.access.accounts import MIN_PASSWORD_LENGTH, add_account
from core.store.database import Store
from core.types import Refusal, Role
from dashboard.components.basics import card, field, notice
from dashboard.web.site import Site, current_account

APART = "The demo holds simulated users only. Real recordings go into a store of their own, so the two never mix."


def offer() -> html.Section:
    body = _next_step() if default_store().exists() else _form()
    return card(
        "Start a store for real data",
        html.Div(body, id="real-store", className="stack"),
        note=APART,
    )


def _form() -> list:
    password = dcc.Input(id="real-password", type="password", autoComplete="new-password")
    controls = [
        field("Your account name", dcc.Input(id="real-name", autoComplete="off")),
        field(f"Password, {MIN_PASSWORD_LENGTH} characters or more", password),
        html.Button("Create the store", id="real-create", className="button primary"),
    ]
    return [
        html.Div(controls, className="row bottom"),
        html.P(f"It will be at {default_store()}.", className="muted"),
    ]


def _next_step() -> list:
    return [
        notice(f"Your store is at {default_store()}.", "good"),
        html.P("Stop the demo with Ctrl+C, and start again. From now on this opens your store:"),
        html.Pre("python run.py      # or, once installed: cyclescope"),
    ]


def register(site: Site) -> None:
    @site.callback(
        Role.ADMIN,
        Output("real-store", "children"),
        Input("real-create", "n_clicks"),
        State("real-name", "value"),
        State("real-password", "value"),
    )
    def create(_clicks: int, name: str | None, password: str | None) -> list:
        path = default_store()
        if not site.is_demo or path.exists():
            raise Refusal("There is a store for real data already.")
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            with Store(path) as store:
                add_account(
                    store,
                    str(name or "").strip(),
                    Role.ADMIN,
                    str(password or ""),
                    current_account().name,
                )
        except Refusal:
            path.unlink(
                missing_ok=True
            )  # or the next start would open a store that nobody can sign in to
            raise
        return _next_step()
