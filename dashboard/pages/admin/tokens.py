"""Tokens for scripts."""

from typing import Any

from dash import html, set_props

from core.services.access import Token, TokenRole, all_accounts, all_tokens
from core.services.access.tokens import add_token, revoke_token
from core.types import Role
from dashboard.components.basics import card, empty_state, notice, table
from dashboard.components.forms import Form
from dashboard.components.wording import moment
from dashboard.pages.admin.frame import frame
from dashboard.web.actions import Ask, Done, FieldRefusal, Values, beside
from dashboard.web.site import Query, Site, current_account

PATH = "/admin/tokens"
ADD = Form("token")
REVOKE = Form("revoke-token")
OFFERED_ROLES = (TokenRole.VIEWER, TokenRole.EXPORT, TokenRole.ADMIN)
ROLES = (
    "A viewer token reads forecasts. An export token also reads every user’s data, and changes "
    "nothing. An admin token also imports, backs up and reads the access log."
)


def register(site: Site) -> None:
    """Adds the API tokens tab and its actions."""

    @site.page(PATH, Role.ADMIN, "API tokens")
    def layout(query: Query) -> html.Div:
        listed = html.Div(_token_table(all_tokens(site.store)), id="tokens")
        return frame(PATH, card("API tokens", listed), _token_form(site))

    @site.action(ADD, Role.ADMIN)
    def add(values: Values) -> Done:
        name, you = values["name"].strip(), current_account().name
        if values["role"] not in OFFERED_ROLES:
            raise FieldRefusal("role", "Choose a role.")
        role, owner = TokenRole(values["role"]), values["account"] or you
        with beside("name"):
            secret = add_token(site.store, name, owner, role, you)
        # Drawing the page again would lose the secret, which is kept nowhere.
        warning = notice(f"Copy the token {name} now. It cannot be shown again.", "warn")
        set_props("token-secret", {"children": [warning, html.Pre(secret)]})
        set_props("token-name", {"value": ""})
        set_props("tokens", {"children": _token_table(all_tokens(site.store))})
        return Done(redraw=False)

    @site.action(REVOKE, Role.ADMIN)
    def revoke(values: Values) -> Done | Ask:
        name = values["name"]
        if not values.confirmed:
            effect = "Scripts that use it stop working at once. This cannot be undone."
            return Ask(f"Revoke the token {name}?", effect, "Revoke token")
        # A colleague may have made a new token of the same name since this one was shown.
        shown = (name, values["made_at"])
        if any((token.name, str(token.made_at)) == shown for token in all_tokens(site.store)):
            revoke_token(site.store, name, current_account().name)
            return Done(f"Revoked the token {name}.")
        return Done(f"That token {name} had been revoked already.")


def _token_table(tokens: list[Token]) -> html.Div:
    if not tokens:
        purpose = "A token lets a script, such as a nightly sync, use the API."
        return empty_state("No tokens", purpose)
    return table(["Name", "Role", "Acts for", "Made", "Actions"], map(_row, tokens), numeric=[4])


def _row(token: Token) -> list[Any]:
    revoke = REVOKE.button("Revoke", "danger", small=True, name=token.name, made_at=token.made_at)
    return [token.name, token.role.capitalize(), token.account, moment(token.made_at), revoke]


def _token_form(site: Site) -> html.Section:
    enabled = [account.name for account in all_accounts(site.store) if not account.disabled]
    owners = [current_account().name, *enabled]  # a choice starts on its first
    form = ADD.layout(
        ADD.text("name", "Name", placeholder="nightly-sync"),
        ADD.select("role", "Role", {role.value: role.capitalize() for role in OFFERED_ROLES}),
        ADD.select("account", "Acts for", {name: name for name in owners}),
        submit="Make token",
        row=True,
    )
    return card("New token", form, html.Div(id="token-secret", className="stack"), note=ROLES)
