"""The card with which a page leads: its answer, in a sentence."""

from typing import Any

from dash import html


def lead(headline: str, *children: Any, note: str = "") -> html.Section:
    """Returns the card. `note` says in small print what the answer rests on."""
    basis = html.Div(note, className="muted small") if note else None
    return html.Section([html.H2(headline), *children, basis], className="card lead")
