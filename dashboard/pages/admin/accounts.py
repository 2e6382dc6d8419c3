"""Who may sign in, and as what."""

from dash import ALL, Input, Output, State, dcc, html

from core.services.access import accounts
from core.store.access import Event, log_access
from core.store.accounts import Account, all_accounts
from core.types import Role
from dashboard.components.basics import attributes, badge, card, field, notice, table
from dashboard.pages.admin.frame import chosen_role, frame, pressed, role_choice, row_button
from dashboard.web.site import Query, Site, current_account

BUTTON = "account-button"
ROLES = (
    "Viewers read. Reviewers also decide. Admins also import, export, train and manage accounts."
)
LENGTH = f"A password needs at least {accounts.MIN_PASSWORD_LENGTH} characters."


def account_row(account: Account, signed_in: bool, is_you: bool) -> list:
    state = (
        badge("Disabled", "danger")
        if account.disabled
        else badge("Signed in", "good")
        if signed_in
        else "Active"
    )
    if is_you:  # so that one slip cannot shut an admin out of the page that would undo it
        return [[account.name, " ", badge("You")], account.role.capitalize(), state, None]
    roles = [
        row_button(
            BUTTON,
            role.capitalize(),
            account.name,
            role,
            **attributes(aria_pressed=str(role is account.role).lower()),
        )
        for role in Role
    ]
    switch = ("Enable", "enable", "") if account.disabled else ("Disable", "disable", "danger")
    actions = [
        row_button(BUTTON, "Sign out", account.name, "sign-out") if signed_in else None,
        row_button(BUTTON, switch[0], account.name, switch[1], tone=switch[2]),
    ]
    return [
        account.name,
        html.Div(roles, className="segments"),
        state,
        html.Div(actions, className="row end"),
    ]


def account_table(site: Site) -> html.Table:
    you = current_account().name
    rows = [
        account_row(each, bool(site.sessions.of(each.name)), each.name == you)
        for each in all_accounts(site.store)
    ]
    return table(["Name", "Role", "State", "Actions"], rows, numeric=[3])


def password_card(title: str, prefix: str, note: str, *extra: html.Label) -> html.Section:
    controls = [
        field("Name", dcc.Input(id=f"{prefix}-name", autoComplete="off")),
        field(
            "Password",
            dcc.Input(id=f"{prefix}-password", type="password", autoComplete="new-password"),
        ),
        *extra,
    ]
    button = html.Div(html.Button(title, id=prefix, className="button primary"))
    return card(
        title,
        html.Div(controls, className="row bottom"),
        button,
        html.Div(id=f"{prefix}-result"),
        note=note,
    )


def change_account(site: Site, name: str, change: str) -> None:
    by = current_account().name
    if change == "sign-out":
        log_access(site.store, by, Event.ACCOUNT_CHANGE, f"Ended the sign-ins of {name}")
    elif change in ("enable", "disable"):
        accounts.set_disabled(site.store, name, change == "disable", by)
    elif chosen_role(change) is accounts.account_named(site.store, name).role:
        return
    else:
        accounts.set_role(site.store, name, Role(change), by)
    site.sessions.end_all(name)


def register(site: Site) -> None:
    listing = Output("accounts", "children", allow_duplicate=True)

    @site.page("/admin", Role.ADMIN, "Accounts")
    def layout(query: Query) -> html.Div:
        roles = role_choice("add-account-role", [Role.REVIEWER, Role.VIEWER, Role.ADMIN])
        forms = [
            password_card("Add account", "add-account", LENGTH, roles),
            password_card(
                "Set password",
                "reset",
                "For someone who has forgotten theirs. It ends their sign-ins.",
            ),
        ]
        listed = card("Accounts", html.Div(account_table(site), id="accounts"), note=ROLES)
        return frame("/admin", listed, html.Div(forms, className="grid"))

    @site.callback(Role.ADMIN, listing, Input({BUTTON: ALL}, "n_clicks"))
    def change(_clicks: list) -> html.Table:
        change_account(site, *pressed(BUTTON))
        return account_table(site)

    @site.callback(
        Role.ADMIN,
        [
            listing,
            Output("add-account-result", "children"),
            Output("add-account-password", "value"),
        ],
        Input("add-account", "n_clicks"),
        [
            State("add-account-name", "value"),
            State("add-account-password", "value"),
            State("add-account-role", "data-value"),
        ],
    )
    def add(_clicks: int, name: str | None, password: str | None, role: str) -> tuple:
        by = current_account().name
        account = accounts.add_account(
            site.store, (name or "").strip(), chosen_role(role), password or "", by
        )
        return account_table(site), notice(f"Added {account.name} as {account.role}.", "good"), ""

    @site.callback(
        Role.ADMIN,
        [Output("reset-result", "children"), Output("reset-password", "value")],
        Input("reset", "n_clicks"),
        [State("reset-name", "value"), State("reset-password", "value")],
    )
    def reset(_clicks: int, name: str | None, password: str | None) -> tuple:
        account = accounts.set_password(
            site.store, (name or "").strip(), password or "", current_account().name
        )
        site.sessions.end_all(account.name)
        return notice(
            f"{account.name} has a new password, and is signed out everywhere.", "good"
        ), ""
