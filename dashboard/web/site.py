"""What a page registers itself with. All that it adds names the least role that may use it."""

import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from dash import ClientsideFunction, Input, Output

from core.services import Store
from core.services.access import Event, log_access
from core.services.analysis.refresh import refresh
from core.services.background.jobs import Job, JobKind, Jobs, State
from core.services.frozen import complete_forecasts
from core.types import Progress, Role, User
from dashboard.components.forms import Form
from dashboard.web.actions import ActionResult, Handler, carry_out
from dashboard.web.dash_app import GuardedDash
from dashboard.web.guard import MAX_REQUEST_BYTES, Guard, Rule, current_account
from dashboard.web.routing import Page
from dashboard.web.sessions import Sessions

__all__ = ["Query", "Site", "current_account"]

Query = Mapping[str, str]
F = TypeVar("F", bound=Callable[..., Any])

# Stepping through one user's cycles is one visit, and is logged once.
VISIT_SECONDS = 600


class Site:
    """The dashboard of one store: its pages, actions, routes, sign-ins and jobs."""

    def __init__(self, dash: GuardedDash, store: Store, sessions: Sessions, guard: Guard) -> None:
        self.dash = dash
        self.store = store
        self.sessions = sessions
        self.jobs = Jobs()
        self.guard = guard
        self.is_demo = store.is_demo
        self.pages: dict[str, Page] = {}  # by Flask endpoint
        self.actions: set[str] = set()  # their names
        self._visits: dict[tuple[str, int], float] = {}

    def page(self, path: str, role: Role, title: str) -> Callable[[F], F]:
        """Registers a function of the query and the path's variables that returns a layout."""

        def register(layout: F) -> F:
            self.route(path, role)(lambda **_variables: self.dash.index())
            self.pages[f"GET {path}"] = Page(layout, role, title)
            return layout

        return register

    def action(self, form: Form, role: Role) -> Callable[[Handler], Handler]:
        """Registers the handler of a form, or of its buttons."""
        name = form.name
        if name in self.actions:
            raise ValueError(f"There is already an action named {name}.")

        def register(handler: Handler) -> Handler:
            @self.callback(role, Output({"answered": name}, "data"), Input({"sent": name}, "data"))
            def answer(sent: dict[str, Any]) -> ActionResult:
                return carry_out(name, handler, sent["values"])

            self.actions.add(name)
            return handler

        return register

    def callback(self, role: Role, *dependencies: Any, **options: Any) -> Callable[[F], F]:
        """Registers a Dash callback. Unless told to, it does not fire when its page is drawn."""
        options.setdefault("prevent_initial_call", True)
        return self.dash.callback(*dependencies, role=role, **options)

    def clientside(self, name: str, *dependencies: Any, **options: Any) -> None:
        """Registers `window.dash_clientside.<name>`, from a file in assets, as a callback."""
        options.setdefault("prevent_initial_call", True)
        self.dash.clientside_callback(
            ClientsideFunction(*name.split(".")), *dependencies, **options
        )

    def route(
        self,
        path: str,
        role: Role | None,
        method: str = "GET",
        max_bytes: int = MAX_REQUEST_BYTES,
        passive: bool = False,
        for_export_tokens: bool = False,
    ) -> Callable[[F], F]:
        """Registers a plain Flask view. Under /api/ it takes a token in place of a sign-in."""

        def register(view: F) -> F:
            endpoint = f"{method} {path}"
            self.dash.server.add_url_rule(
                path, endpoint, view, methods=[method], provide_automatic_options=False
            )
            self.guard.routes[endpoint] = Rule(
                role,
                by_token=path.startswith("/api/"),
                for_export_tokens=for_export_tokens,
                passive=passive,
                max_bytes=max_bytes,
            )
            return view

        return register

    def opened(self, user: User) -> None:
        """Logs that the current account is being shown this user's data."""
        name, now = current_account().name, time.time()
        if now - self._visits.get((name, user.key), 0) > VISIT_SECONDS:
            with self.store.write(touches=()):
                log_access(self.store, name, Event.OPEN_USER, user_ids=[user.user_id])
                self.store.after_commit(lambda: self._visits.update({(name, user.key): now}))

    def refresh(self) -> Job:
        """Brings everything computed up to date in the background."""
        latest = self.jobs.latest(JobKind.ANALYSIS)
        if latest and latest.state is State.WAITING:
            return latest
        return self.jobs.start(JobKind.ANALYSIS, self._bring_up_to_date)

    def _bring_up_to_date(self, progress: Progress) -> None:
        refresh(self.store, progress)
        complete_forecasts(self.store, progress)
