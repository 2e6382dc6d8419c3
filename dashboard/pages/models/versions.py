"""The versions of the networks: training one, and choosing which forecasts."""

from collections.abc import Sequence
from typing import Any

from dash import html

from core.models.ensemble import Ensemble
from core.models.networks.metadata import Metadata
from core.models.registry import model_label
from core.services.background.jobs import Job
from dashboard.components import scores
from dashboard.components.basics import badge, card, job_progress, notice, table
from dashboard.components.wording import link


def post_button(label: str, action: str, look: str = "") -> html.Form:
    return html.Form(
        html.Button(label, type="submit", className=f"button {look}"), action=action, method="POST"
    )


def versions_card(
    panels: Sequence[Ensemble], active: Ensemble, training: Job | None, is_admin: bool
) -> html.Div:
    running = training if training and not training.finished else None
    button = (
        post_button("Stop training", "/models/cancel", "danger")
        if running
        else post_button("Train on this store", "/models/train")
    )
    return html.Div(
        card(
            "Versions of the networks",
            job_progress(running) if running else None,
            notice(f"Training stopped. {training.error}", "danger")
            if training and training.error
            else None,
            *(_version(ensemble, ensemble == active, is_admin) for ensemble in reversed(panels)),
            note="Training learns from the usable cycles. A new version forecasts only once an admin makes it active",
            actions=[button] if is_admin else (),
        ),
        id="versions",
    )


def _version(ensemble: Ensemble, is_active: bool, is_admin: bool) -> html.Div:
    version = ensemble.metadata.version
    activation = post_button("Make active", link("/models/activate", version=version), "small")
    heading = [
        html.H3(version.capitalize()),
        badge("Active", "good") if is_active else None,
        html.Span(ensemble.training_note(), className="muted spacer"),
        activation if is_admin and not is_active else None,
    ]
    details = _against_rival(ensemble.metadata) if ensemble.metadata.rival else []
    return html.Div([html.Div(heading, className="row"), *details], className="stack version")


def _against_rival(made: Metadata) -> list[Any]:
    rows = [
        [
            model_label(model),
            *([new, html.Span(f"({old})", className="interval")] for new, old in cells),
        ]
        for model, cells in scores.comparison(made)
    ]
    headers = ["Network", *(column.title for column in scores.FORECAST_COLUMNS)]
    note = html.P(scores.comparison_note(made), className="muted small")
    return [note, html.Div(table(headers, rows), className="scores")]
