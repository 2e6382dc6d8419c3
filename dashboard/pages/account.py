"""/account: one's own password, and the page on which one lands."""

from dash import html
from flask import request
from flask_login import login_user

from core.services.access.accounts import MIN_PASSWORD_LENGTH, set_password
from core.services.landing import set_landing
from core.types import Role
from dashboard.components.basics import card, page, page_header
from dashboard.components.forms import Form
from dashboard.web.actions import Done, FieldRefusal, Values, beside
from dashboard.web.document import landing_path, screens_for
from dashboard.web.site import Query, Site, current_account

PASSWORD, LANDING = Form("password"), Form("landing")


def register(site: Site) -> None:
    """Adds the page and its actions."""

    @site.page("/account", Role.VIEWER, "Your account")
    def layout(query: Query) -> html.Div:
        account = current_account()
        who = f"Signed in as {account.name}, {account.role}"
        return page(page_header("Your account", who), _landing_form(site), _password_form())

    @site.action(LANDING, Role.VIEWER)
    def choose_landing(values: Values) -> Done:
        screens = screens_for(current_account())
        if values["path"] not in screens:
            raise FieldRefusal("path", "Choose one of the pages.")
        set_landing(site.store, current_account().name, values["path"])
        return Done(f"You will land on {screens[values['path']]}.")

    @site.action(PASSWORD, Role.VIEWER)
    def change_password(values: Values) -> Done:
        name, source = current_account().name, request.remote_addr or ""
        if values["new"] != values["again"]:
            raise FieldRefusal("again", "The two new passwords differ.")
        if not site.sessions.check_password(site.store, name, values["old"], source):
            raise FieldRefusal("old", "The current password is wrong.")
        with beside("new"):
            account = set_password(site.store, name, values["new"], name)
        site.sessions.end_all(name)
        login_user(site.sessions.begin(account))
        return Done("Your password is changed.")


def _landing_form(site: Site) -> html.Section:
    account = current_account()
    chosen = landing_path(site.store, account)
    choice = LANDING.select("path", "After signing in, open", screens_for(account), chosen)
    return card("First page", LANDING.layout(choice, submit="Save", row=True))


def _password_form() -> html.Section:
    form = PASSWORD.layout(
        PASSWORD.password("old", "Current password", new=False),
        PASSWORD.password("new", "New password"),
        PASSWORD.password("again", "New password again"),
        submit="Change password",
        row=True,
    )
    note = f"At least {MIN_PASSWORD_LENGTH} characters. Changing it signs you out everywhere else."
    return card("Password", form, note=note)
