"""/account: changing one's own password."""

from dash import Input, Output, State, dcc, html
from flask import request
from flask_login import login_user

from core.services.access.accounts import MIN_PASSWORD_LENGTH, check_password, set_password
from core.types import Refusal, Role
from dashboard.components.basics import card, field, notice, page, page_header
from dashboard.web.sessions import Throttle
from dashboard.web.site import Query, Site, current_account


def password_form() -> html.Section:
    controls = [
        field(
            "Current password",
            dcc.Input(id="password-old", type="password", autoComplete="current-password"),
        ),
        field(
            "New password",
            dcc.Input(id="password-new", type="password", autoComplete="new-password"),
        ),
        field(
            "New password again",
            dcc.Input(id="password-again", type="password", autoComplete="new-password"),
        ),
        html.Button("Change password", id="password-change", className="button primary"),
    ]
    note = f"At least {MIN_PASSWORD_LENGTH} characters. Changing it signs you out everywhere else."
    return card(
        "Password",
        html.Div(controls, className="row bottom"),
        html.Div(id="password-result"),
        note=note,
    )


def register(site: Site) -> None:
    throttle = Throttle(site.sessions.clock)

    @site.page("/account", Role.VIEWER, "Your account")
    def layout(query: Query) -> html.Div:
        account = current_account()
        return page(
            page_header("Your account", f"Signed in as {account.name}, {account.role}"),
            password_form(),
        )

    @site.callback(
        Role.VIEWER,
        Output("password-result", "children"),
        Input("password-change", "n_clicks"),
        [State(f"password-{name}", "value") for name in ("old", "new", "again")],
    )
    def change_password(
        _clicks: int, old: str | None, new: str | None, again: str | None
    ) -> html.P:
        name, source = current_account().name, request.remote_addr or ""
        if new != again:
            raise Refusal("The two new passwords differ.")
        if not throttle.allows(source, name):
            raise Refusal("Too many attempts. Try again in a few minutes.")
        if not check_password(site.store, name, old or ""):
            raise Refusal("The current password is wrong.")
        throttle.forgive(source, name)
        account = set_password(site.store, name, new or "", name)
        site.sessions.end_all(name)
        login_user(site.sessions.begin(account))
        return notice("Your password is changed.", "good")
