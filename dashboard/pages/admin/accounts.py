"""Who may sign in, and as what."""

from typing import Any

from dash import html

from core.services.access import Account, Event, accounts, all_accounts, find_account, log_access
from core.types import Refusal, Role
from dashboard.components.basics import attributes, badge, card, table
from dashboard.components.forms import Form
from dashboard.pages.admin.failures import failure_notice
from dashboard.pages.admin.frame import chosen_role, frame, role_field
from dashboard.web.actions import Ask, Done, FieldRefusal, Values, beside
from dashboard.web.site import Query, Site, current_account

PATH = "/admin"

ADD = Form("add-account")
SET_PASSWORD = Form("set-password")
SET_ROLE = Form("set-role")
DISABLE = Form("disable-account")
ENABLE = Form("enable-account")
SIGN_OUT = Form("sign-account-out")

ROLES = (
    "Viewers read. Reviewers also decide. Admins also import, export, train and manage accounts."
)
PASSWORD_LENGTH = f"A password needs at least {accounts.MIN_PASSWORD_LENGTH} characters."


def register(site: Site) -> None:
    """Adds the Accounts tab and its actions."""
    _register_forms(site)
    _register_row_buttons(site)

    @site.page(PATH, Role.ADMIN, "Accounts")
    def layout(query: Query) -> html.Div:
        everyone = all_accounts(site.store)
        rows = [_row(account, bool(site.sessions.of(account.name))) for account in everyone]
        listed = table(["Name", "Role", "State", "Actions"], rows, numeric=[3])
        forms = html.Div([_add_form(), _password_form()], className="grid")
        return frame(PATH, failure_notice(site), card("Accounts", listed, note=ROLES), forms)


def _register_forms(site: Site) -> None:
    @site.action(ADD, Role.ADMIN)
    def add(values: Values) -> Done:
        name, role = values["name"].strip(), chosen_role(values)
        with beside("name"):
            accounts.check_name(name)
        if find_account(site.store, name):
            raise FieldRefusal("name", f"There is already an account named {name}.")
        with beside("password"):
            accounts.add_account(site.store, name, role, values["password"], current_account().name)
        return Done(f"Added {name} as {role}.")

    @site.action(SET_PASSWORD, Role.ADMIN)
    def set_password(values: Values) -> Done:
        if not values["name"].strip():
            raise FieldRefusal("name", "Type the account's name.")
        with beside("name"):
            name = _other_account(site, values["name"].strip()).name
        with beside("password"):
            accounts.set_password(site.store, name, values["password"], current_account().name)
        site.sessions.end_all(name)
        return Done(f"{name} has a new password, and is signed out everywhere.")


def _register_row_buttons(site: Site) -> None:
    @site.action(SET_ROLE, Role.ADMIN)
    def set_role(values: Values) -> Done:
        account, role = _other_account(site, values["name"]), chosen_role(values)
        if account.role is not role:
            accounts.set_role(site.store, account.name, role, current_account().name)
            site.sessions.end_all(account.name)
        return Done(f"{account.name} has the role {role}.")

    @site.action(DISABLE, Role.ADMIN)
    def disable(values: Values) -> Done:
        name = _other_account(site, values["name"]).name
        accounts.set_disabled(site.store, name, True, current_account().name)
        site.sessions.end_all(name)
        return Done(f"{name} is disabled.")

    @site.action(ENABLE, Role.ADMIN)
    def enable(values: Values) -> Done:
        name = _other_account(site, values["name"]).name
        accounts.set_disabled(site.store, name, False, current_account().name)
        return Done(f"{name} is enabled.")

    @site.action(SIGN_OUT, Role.ADMIN)
    def sign_out(values: Values) -> Done | Ask:
        name = _other_account(site, values["name"]).name
        if not values.confirmed:
            return Ask(
                f"Sign {name} out?", "What they have typed and not saved is lost.", "Sign out"
            )
        if site.sessions.of(name):
            site.sessions.end_all(name)
            detail = f"Ended the sign-ins of {name}"
            log_access(site.store, current_account().name, Event.ACCOUNT_CHANGE, detail)
        return Done(f"{name} is signed out everywhere.")


def _other_account(site: Site, name: str) -> Account:
    """Refuses the admin's own, so that one slip cannot shut her out of this page."""
    account = accounts.account_named(site.store, name)
    if account.name == current_account().name:
        raise Refusal("That is your own account. Click your name in the top bar to change it.")
    return account


def _row(account: Account, is_signed_in: bool) -> list[Any]:
    name, state = account.name, _state(account, is_signed_in)
    if name == current_account().name:
        return [[name, " ", badge("You")], account.role.capitalize(), state, None]
    buttons = [SIGN_OUT.button("Sign out", small=True, name=name)] if is_signed_in else []
    if account.disabled:
        buttons.append(ENABLE.button("Enable", small=True, name=name))
    else:
        buttons.append(DISABLE.button("Disable", "danger", small=True, name=name))
    roles = html.Div([_role_button(account, role) for role in Role], className="segments")
    return [name, roles, state, html.Div(buttons, className="row end")]


def _state(account: Account, is_signed_in: bool) -> Any:
    if account.disabled:
        return badge("Disabled", "danger")
    return badge("Signed in", "good") if is_signed_in else "Active"


def _role_button(account: Account, role: Role) -> Any:
    pressed = attributes(aria_pressed="true" if role is account.role else "false")
    return SET_ROLE.button(
        role.capitalize(), small=True, props=pressed, name=account.name, role=role
    )


def _add_form() -> html.Section:
    form = ADD.layout(
        ADD.text("name", "Name"),
        ADD.password("password", "Password"),
        role_field(ADD, [Role.REVIEWER, Role.VIEWER, Role.ADMIN]),
        submit="Add account",
        row=True,
    )
    return card("Add account", form, note=PASSWORD_LENGTH)


def _password_form() -> html.Section:
    form = SET_PASSWORD.layout(
        SET_PASSWORD.text("name", "Name"),
        SET_PASSWORD.password("password", "Password"),
        submit="Set password",
        row=True,
    )
    note = "For someone who has forgotten theirs. It ends their sign-ins, and lifts a block."
    return card("Set password", form, note=note)
