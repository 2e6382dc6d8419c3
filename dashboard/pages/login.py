"""Signing in and out, with plain forms."""

import re

from flask import redirect, render_template, request, session
from flask_login import current_user, login_user, logout_user

from core.services.access.accounts import check_password
from core.store.access import Event, log_access
from core.store.accounts import all_accounts, find_account
from core.types import Role
from dashboard.web.sessions import GUESS_WINDOW_SECONDS, Throttle
from dashboard.web.site import Site, current_account


def local_path(target: str) -> str:
    """Browsers read //host and /\\host as other sites, and drop tabs and newlines before they do."""
    return target if re.fullmatch(r"/(?![/\\])[!-~]*", target) else "/"


def register(site: Site) -> None:
    throttle = Throttle(site.sessions.clock)

    def form(error: str = "", status: int = 200) -> tuple[str, int]:
        empty = not all_accounts(site.store)
        return render_template(
            "login.html", title="Sign in", error=error, no_accounts=empty
        ), status

    site.route("/login", None)(form)

    @site.route("/login", None, "POST", max_bytes=4096)
    def sign_in() -> object:
        name, source = request.form.get("username", "").strip(), request.remote_addr or ""
        if not throttle.allows(source, name):
            return form(
                f"Too many attempts. Try again in {GUESS_WINDOW_SECONDS // 60} minutes.", 429
            )
        account = check_password(site.store, name, request.form.get("password", ""))
        if account is None:
            known = find_account(
                site.store, name
            )  # an unknown name may be a password in the wrong field
            log_access(
                site.store,
                known.name if known else "(unknown)",
                Event.FAILED_SIGN_IN,
                f"From {source}",
            )
            return form("That name and password do not match an account.", 401)
        throttle.forgive(source, name)
        log_access(site.store, account.name, Event.SIGN_IN, f"From {source}")
        session.clear()
        login_user(site.sessions.begin(account))
        return redirect(local_path(request.args.get("next", "")))

    @site.route("/logout", Role.VIEWER, "POST")
    def sign_out() -> object:
        site.sessions.end(current_user)
        logout_user()
        log_access(site.store, current_account().name, Event.SIGN_OUT)
        return redirect("/login")
