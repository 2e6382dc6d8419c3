"""Signing in and out, with plain forms."""

import re
from http import HTTPStatus

from flask import redirect, render_template, request, session
from flask.typing import ResponseReturnValue
from flask_login import current_user, login_user, logout_user

from core.services.access import Event, all_accounts, find_account, log_access
from core.types import Role
from dashboard.web.sessions import TooManyGuesses
from dashboard.web.site import Site, current_account

MAX_FORM_BYTES = 4096  # room for the longest name and password


def local_path(target: str) -> str:
    """Returns `target` if it is an address on this server, and else the front page.

    Browsers read //host and /\\host as other sites, and drop tabs and newlines before they do.
    """
    return target if re.fullmatch(r"/(?![/\\])[!-~]*", target) else "/"


def register(site: Site) -> None:
    """Adds the routes that sign in and out."""

    @site.route("/login", None)
    def form(error: str = "") -> str:
        no_accounts = not all_accounts(site.store)
        return render_template("login.html", title="Sign in", error=error, no_accounts=no_accounts)

    @site.route("/login", None, "POST", max_bytes=MAX_FORM_BYTES)
    def sign_in() -> ResponseReturnValue:
        name, password = request.form.get("username", "").strip(), request.form.get("password", "")
        source = request.remote_addr or ""
        try:
            account = site.sessions.check_password(site.store, name, password, source)
        except TooManyGuesses as refusal:
            return form(str(refusal)), HTTPStatus.TOO_MANY_REQUESTS
        if account is None:
            # An unknown name may be a password typed in the wrong field, so it is not logged.
            known = find_account(site.store, name)
            logged_name = known.name if known else "(unknown)"
            log_access(site.store, logged_name, Event.FAILED_SIGN_IN, f"From {source}")
            return form("That name and password do not match an account."), HTTPStatus.UNAUTHORIZED
        log_access(site.store, account.name, Event.SIGN_IN, f"From {source}")
        session.clear()
        login_user(site.sessions.begin(account))
        return redirect(local_path(request.args.get("next", "")))

    @site.route("/logout", Role.VIEWER, "POST")
    def sign_out() -> ResponseReturnValue:
        site.sessions.end(current_user)
        logout_user()
        log_access(site.store, current_account().name, Event.SIGN_OUT)
        return redirect("/login")
