"""The app factory."""

import hashlib
import pkgutil
import secrets
from collections.abc import Sequence
from importlib import import_module

from dash import Dash, html
from flask import Flask, Response, jsonify, redirect
from flask_login import LoginManager

from core.paths import shipped
from core.store.database import Store
from core.types import Role
from dashboard import api, pages
from dashboard.web.errors import handle_errors
from dashboard.web.guard import CALLBACK_PATH, Guard, Rule
from dashboard.web.sessions import Sessions
from dashboard.web.shell import job_summary, render_page, top_bar
from dashboard.web.site import Site

# Dash's other routes, its catch-all page among them, stay undeclared and so denied.
DASH_ROUTES = {
    "/": Rule(Role.VIEWER),
    "/_dash-layout": Rule(Role.VIEWER),
    "/_dash-dependencies": Rule(Role.VIEWER),
    CALLBACK_PATH: Rule(Role.VIEWER),  # and then the role of the callback itself
    "/_dash-component-suites/<string:package_name>/<path:fingerprinted_path>": Rule(
        Role.VIEWER, static=True
    ),
    "_dash_assets.static": Rule(None, static=True),
}


def create_site(
    store: Store, hosts: Sequence[str] = (), https: bool = False, sessions: Sessions | None = None
) -> Site:
    """The whole dashboard; `site.dash.server` is its WSGI app. It answers to loopback names and to `hosts`."""
    server = _flask(store, https)
    site = Site(_dash(server), store, sessions or Sessions(), Guard(store, hosts))
    LoginManager(server).user_loader(site.sessions.find)
    site.guard.routes.update(DASH_ROUTES)
    server.before_request(site.guard.check)
    server.after_request(site.guard.protect)
    server.teardown_request(lambda _error: store.rest())
    server.context_processor(lambda: {**top_bar(), "is_demo": site.is_demo})
    server.view_functions["/"] = lambda: redirect("/review")
    handle_errors(server)
    _report_jobs(site)
    api.register(site)
    for module in pkgutil.iter_modules(pages.__path__, f"{pages.__name__}."):
        import_module(module.name).register(site)
    return site


def _flask(store: Store, https: bool) -> Flask:
    server = Flask("dashboard", static_folder=None)
    server.url_map.merge_slashes = False  # a user's id may hold them
    server.config.update(
        SECRET_KEY=secrets.token_bytes(32),
        # Cookies ignore ports, so two stores served from one machine need two names.
        SESSION_COOKIE_NAME=f"cyclescope-{hashlib.sha256(bytes(store.path)).hexdigest()[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=https,
    )
    return server


def _dash(server: Flask) -> Dash:
    dash = Dash(
        server=server,  # type: ignore[arg-type]
        assets_folder=str(shipped("assets")),
        suppress_callback_exceptions=True,
        update_title=None,
        enable_mcp=False,
        include_pages_meta=False,
        shared_storage=None,
        add_log_handler=False,
        on_error=_raise_unprinted,
    )
    dash.layout = html.Div()
    dash.interpolate_index = render_page  # type: ignore[method-assign, assignment]
    return dash


def _raise_unprinted(error: Exception) -> None:
    """With no handler, Dash prints the message of a callback's error, which may quote health data."""
    raise error


def _report_jobs(site: Site) -> None:
    @site.route("/jobs", Role.VIEWER, passive=True)
    def jobs() -> object:
        return jsonify([job_summary(job) for job in site.jobs.recent()])

    @site.dash.server.after_request
    def name_newest_job(response: Response) -> Response:
        """Lets a page start watching a job as soon as it has caused one."""
        if site.jobs.recent():
            response.headers["X-Newest-Job"] = str(site.jobs.recent()[-1].id)
        return response
