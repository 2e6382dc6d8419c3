"""What a page registers itself with. Everything that it adds names the least role that may use it."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

from dash import ClientsideFunction, Dash
from flask import request

from core.services.analysis.refresh import refresh
from core.services.background.jobs import Job, Jobs, State
from core.store.access import Event, log_access
from core.store.database import Store
from core.types import Role, User
from dashboard.web.guard import MAX_REQUEST_BYTES, Guard, Rule, current_account
from dashboard.web.sessions import Sessions
from dashboard.web.shell import document

__all__ = ["Query", "Site", "current_account"]

Query = Mapping[str, str]
F = TypeVar("F", bound=Callable[..., Any])

REFRESH_JOB = "Analysis"
# Stepping through one user's cycles is one visit, and is logged once.
VISIT_SECONDS = 600


class Site:
    def __init__(self, dash: Dash, store: Store, sessions: Sessions, guard: Guard) -> None:
        self.dash = dash
        self.store = store
        self.sessions = sessions
        self.jobs = Jobs()
        self.guard = guard
        self.is_demo = store.is_demo
        self._visits: dict[tuple[str, int], float] = {}

    def page(self, path: str, role: Role, title: str, charts: bool = False) -> Callable[[F], F]:
        """For a function of the query and the path's variables that returns the page's layout.

        With `charts`, Plotly loads beside Dash and not only once a graph has asked for it.
        """

        def register(layout: F) -> F:
            def view(**variables: str) -> str:
                return document(self, title, layout(request.args, **variables), charts)

            self.route(path, role)(view)
            return layout

        return register

    def callback(self, role: Role, *dependencies: Any, **options: Any) -> Callable[[F], F]:
        """Like Dash's, but it does not fire on load unless asked to, since a page arrives complete."""

        def register(function: F) -> F:
            known = set(self.dash.callback_map)
            self.dash.callback(*dependencies, **{"prevent_initial_call": True, **options})(function)
            added = self.dash.callback_map.keys() - known
            if not added:
                raise ValueError(f"{function.__name__} has the same outputs as another callback")
            self.guard.callbacks[added.pop()] = role
            return function

        return register

    def clientside(self, name: str, *dependencies: Any, **options: Any) -> None:
        """Calls `window.dash_clientside.<name>`, which a file in assets defines."""
        function = ClientsideFunction(*name.split("."))
        self.dash.clientside_callback(
            function, *dependencies, **{"prevent_initial_call": True, **options}
        )

    def route(
        self,
        path: str,
        role: Role | None,
        method: str = "GET",
        max_bytes: int = MAX_REQUEST_BYTES,
        passive: bool = False,
    ) -> Callable[[F], F]:
        """For a plain Flask view. Under /api/ it takes a token in place of a sign-in."""

        def register(view: F) -> F:
            endpoint = f"{method} {path}"
            self.dash.server.add_url_rule(
                path, endpoint, view, methods=[method], provide_automatic_options=False
            )
            self.guard.routes[endpoint] = Rule(
                role, path.startswith("/api/"), passive, max_bytes=max_bytes
            )
            return view

        return register

    def opened(self, user: User) -> None:
        """Logs that the current account is being shown this user's data."""
        visit = (current_account().name, user.key)
        if time.time() - self._visits.get(visit, 0) > VISIT_SECONDS:
            log_access(self.store, current_account().name, Event.OPEN_USER, user_key=user.key)
            self._visits[visit] = time.time()

    def refresh(self) -> Job:
        """Brings everything computed up to date in the background."""
        latest = self.jobs.latest(REFRESH_JOB)
        if latest and latest.state is State.WAITING:
            return latest
        return self.jobs.start(REFRESH_JOB, partial(refresh, self.store))
