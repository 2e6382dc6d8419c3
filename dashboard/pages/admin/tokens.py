"""Tokens for scripts."""

from dash import ALL, Input, Output, State, dcc, html

from core.services.access.tokens import add_token, revoke_token
from core.store.accounts import Token, all_tokens
from core.types import Role
from dashboard.components.basics import card, empty_state, field, notice, table
from dashboard.components.wording import moment
from dashboard.pages.admin.frame import chosen_role, frame, pressed, role_choice, row_button
from dashboard.web.site import Query, Site, current_account

BUTTON = "revoke-button"
ROLES = "A viewer token reads forecasts. An admin token also imports, exports and backs up."


def token_table(tokens: list[Token]) -> html.Table | html.Div:
    if not tokens:
        return empty_state(
            "No tokens", "A token lets a script, such as a nightly sync, use the API."
        )
    rows = [
        [
            token.name,
            token.role.capitalize(),
            token.account,
            moment(token.made_at),
            row_button(BUTTON, "Revoke", token.name, tone="danger"),
        ]
        for token in tokens
    ]
    return table(["Name", "Role", "Acts for", "Made", "Actions"], rows, numeric=[4])


def token_form() -> html.Section:
    controls = [
        field("Name", dcc.Input(id="token-name", placeholder="nightly-sync", autoComplete="off")),
        role_choice("token-role", [Role.VIEWER, Role.ADMIN]),
        html.Button("Make token", id="add-token", className="button primary"),
    ]
    result = html.Div(id="token-secret", className="stack")
    return card("New token", html.Div(controls, className="row bottom"), result, note=ROLES)


def register(site: Site) -> None:
    listing = Output("tokens", "children", allow_duplicate=True)

    @site.page("/admin/tokens", Role.ADMIN, "API tokens")
    def layout(query: Query) -> html.Div:
        listed = card("API tokens", html.Div(token_table(all_tokens(site.store)), id="tokens"))
        return frame("/admin/tokens", listed, token_form())

    @site.callback(
        Role.ADMIN,
        [listing, Output("token-secret", "children")],
        Input("add-token", "n_clicks"),
        [State("token-name", "value"), State("token-role", "data-value")],
    )
    def add(_clicks: int, name: str | None, role: str) -> tuple:
        you = current_account().name
        secret = add_token(site.store, (name or "").strip(), you, chosen_role(role), you)
        shown = [notice("Copy it now. It cannot be shown again.", "warn"), html.Pre(secret)]
        return token_table(all_tokens(site.store)), shown

    @site.callback(Role.ADMIN, listing, Input({BUTTON: ALL}, "n_clicks"))
    def revoke(_clicks: list) -> html.Table | html.Div:
        revoke_token(site.store, pressed(BUTTON)[0], current_account().name)
        return token_table(all_tokens(site.store))
