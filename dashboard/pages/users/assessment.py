"""The clinician's assessment: the form in which it is typed, and its place in the letter."""

import datetime as dt
import json

import dash_mantine_components as dmc
from dash import html

from core.review.analysis import Analysis
from core.review.assessments import assessed_state, assessment_of, check_name
from core.review.decisions import MAX_REASON_CHARACTERS
from core.services.review.decisions import assess
from core.types import Action, Decision, Role
from dashboard.components.basics import attributes, card
from dashboard.components.forms import Form, submit_button
from dashboard.components.wording import day
from dashboard.pages.users.seen import parse_id
from dashboard.web.actions import Done, Values, beside
from dashboard.web.site import Site, current_account

ASSESS = Form("assess")


def signed_assessment(analysis: Analysis) -> Decision | None:
    """The assessment that her letter carries, if it has one."""
    assessment = assessment_of(analysis)
    return assessment if assessment and assessment.reason else None


def when_written(analysis: Analysis, assessment: Decision) -> str:
    """The date of an assessment, and whether her record has moved on since."""
    written = f"Written on {day(assessment.date)}."
    if assessment.basis != assessed_state(analysis):
        written += " Her record has changed since."
    return written


def assessment_section(analysis: Analysis) -> html.Section:
    """The assessment and the name as they are printed, or room to write them by hand."""
    assessment = signed_assessment(analysis)
    content = [html.Div(className="handwritten"), html.P("Name and signature", className="signed")]
    if assessment:
        signature: list = [
            html.B(assessment.subject),
            html.Br(),
            when_written(analysis, assessment),
        ]
        content = [
            html.P(assessment.reason, className="written"),
            html.P(signature, className="signed"),
        ]
    return html.Section([html.H2("Assessment"), *content], className="assessment")


def assessment_form(analysis: Analysis) -> html.Div:
    """The form. It never offers a colleague's name to sign with."""
    newest = assessment_of(analysis)
    text = newest.reason if newest else ""
    name = newest.subject if newest and newest.account == current_account().name else ""
    limit = f"Up to {MAX_REASON_CHARACTERS:,} characters. Saving it empty withdraws it."
    signing = [ASSESS.text("name", "Clinician’s name", name), submit_button("Save assessment")]
    form = ASSESS.layout(
        dmc.Textarea(
            id="assess-text", name="text", label="Assessment", value=text, autosize=True, minRows=3
        ),
        html.Div(signing, className="fields"),
        user=analysis.record.user.user_id,
        follows=newest.id if newest else 0,
        state=assessed_state(analysis),
    )
    # The Print button compares the fields with these.
    saved = attributes(data_saved=json.dumps({"assess-text": text, "assess-name": name}))
    return html.Div(card("Your assessment", form, note=limit), className="no-print", **saved)


def register(site: Site) -> None:
    """Adds the action."""

    @site.action(ASSESS, Role.REVIEWER)
    def save(values: Values) -> Done:
        text, name = values["text"].replace("\r\n", "\n").strip(), values["name"].strip()
        with beside("name"):
            check_name(name, text)
        today, state = dt.date.today(), values["state"]
        draft = Decision(Action.ASSESS, today, subject=name, reason=text, basis=state)
        follows = parse_id(values["follows"])
        with beside("text"):
            assess(site.store, current_account().name, values["user"], draft, follows)
        return Done("Saved the assessment." if text else "The letter has no assessment now.")
