"""A sample of a batch as before-and-after tiles. Their looks are in assets/cohort.css."""

from dataclasses import replace
from typing import Any
from urllib.parse import quote

from dash import html

from core.services.analysis.users import readings_of
from core.services.review.checking import Sampled
from dashboard.components.basics import badge, link
from dashboard.components.review_words import deed
from dashboard.components.wording import cycle_link
from dashboard.figures.before_after import before_and_after, days_shown
from dashboard.web.site import Site

LEGEND = "Upright lines are starts, and the one that changes is solid. Red bars are logged periods."


def tile(site: Site, sampled: Sampled, control: Any = None) -> html.Div:
    """Returns one decision with its pictures and its reason, and logs that she was shown."""
    user, decision = sampled.record.user, sampled.decision
    site.opened(user)
    most_trusted = next(iter(readings_of(site.store, user, days_shown(sampled))), None)
    pictures = [
        html.Div([html.Span(name), html.Img(src=f"data:image/svg+xml,{quote(svg)}", alt=name)])
        for name, svg in zip(
            ("Before", "After"), before_and_after(sampled, most_trusted), strict=True
        )
    ]
    heading = [
        link(user.user_id, cycle_link(user.user_id, decision.new_date or decision.date)),
        html.B(deed(replace(decision, automatic=False))),
        badge("Undone since", "warn") if sampled.is_undone else None,
    ]
    parts = [
        html.Div(heading, className="row"),
        html.Div(pictures, className="pictures"),
        html.P(decision.reason, className="muted small"),
        control,
    ]
    return html.Div(parts, className="batch-tile")
