"""The app factory."""

import hashlib
import pkgutil
import secrets
from collections.abc import Sequence
from importlib import import_module

from flask import Flask
from flask_login import LoginManager

from core.services import Store
from core.types import Role
from dashboard import api, colours, pages
from dashboard.web import shell
from dashboard.web.dash_app import GuardedDash
from dashboard.web.document import frame, top_bar
from dashboard.web.errors import handle_errors
from dashboard.web.guard import CALLBACK_PATH, Guard, Rule
from dashboard.web.sessions import Sessions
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
    """Returns the whole dashboard, whose WSGI app is `site.dash.server`.

    It answers to loopback names and to `hosts`.
    """
    server = _flask(store, https)
    site = Site(GuardedDash(server), store, sessions or Sessions(), Guard(store, hosts))
    LoginManager(server).user_loader(site.sessions.find)
    site.guard.routes.update(DASH_ROUTES)
    server.before_request(site.guard.check)
    server.after_request(site.guard.protect)
    server.teardown_request(lambda _error: store.rest())
    server.context_processor(lambda: {**top_bar(), "is_demo": site.is_demo})
    server.jinja_env.globals["colours"] = colours.stylesheet()
    handle_errors(server)
    shell.register(site)
    api.register(site)
    for module in pkgutil.iter_modules(pages.__path__, f"{pages.__name__}."):
        import_module(module.name).register(site)
    site.dash.layout = frame(sorted(site.actions))
    site.guard.documents = site.pages
    site.guard.script_hashes = site.dash.csp_hashes()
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
