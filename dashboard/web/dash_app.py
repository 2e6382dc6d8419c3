"""Dash as this product sets it up: every callback has a role, and no failure is silent."""

import time
from collections.abc import Callable
from functools import wraps
from typing import Any

import plotly
from dash import Dash, Output, set_props
from flask import Flask

from core.paths import shipped
from core.types import Refusal, Role
from dashboard.web.blinding import withhold_unless_safe
from dashboard.web.document import render_document
from dashboard.web.guard import require

# The workbench draws without dcc.Graph, so the document loads Plotly once for both.
PLOTLY_PATH = "/plotly.min.js"


class GuardedDash(Dash):
    """A Dash app whose callbacks run only for the role that they name."""

    def __init__(self, server: Flask) -> None:
        super().__init__(
            server=server,  # type: ignore[arg-type]
            assets_folder=str(shipped("assets")),
            assets_path_ignore=["^review$"],  # modules, which review.js imports
            external_scripts=[f"{PLOTLY_PATH}?m={plotly.__version__}"],
            suppress_callback_exceptions=True,
            update_title=None,
            enable_mcp=False,
            include_pages_meta=False,
            shared_storage=None,
            add_log_handler=False,
            on_error=_show_refusal,
            # By itself Dash shows nothing when a callback fails, so a lost save looks saved.
            hooks={"callback_resolved": "cyclescope.callbackResolved"},
        )
        self.guarded: list[Callable[..., Any]] = []  # the callbacks, in order of registration

    def callback(self, *args: Any, role: Role | None = None, **options: Any) -> Callable[..., Any]:
        """Registers a callback for `role`. One that names no role is denied to everyone."""
        register = super().callback(*args, **options)
        outputs = " ".join(str(each) for each in args if isinstance(each, Output))

        def guard(function: Callable[..., Any]) -> Callable[..., Any]:
            @wraps(function)
            def guarded(*values: Any, **named_values: Any) -> Any:
                require(role)
                withhold_unless_safe(outputs)
                return function(*values, **named_values)

            register(guarded)
            self.guarded.append(function)
            return function

        return guard

    def interpolate_index(self, **parts: str) -> str:  # type: ignore[override]
        """Returns the document, in place of Dash's own."""
        return render_document(parts)


def _show_refusal(error: Exception) -> None:
    """Sends a refusal to the red banner, and leaves other errors to Flask's handlers.

    With no handler at all, Dash prints the error's message, which may quote health data.
    """
    if not isinstance(error, Refusal):
        raise error
    set_props("refusal", {"data": {"message": str(error), "at": time.time()}})
