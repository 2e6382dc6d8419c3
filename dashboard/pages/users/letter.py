"""The letter about one user, and the same matter as plain text for her record."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from dash import html

from core.cycles import Cycle
from core.entries import Entry
from core.review.analysis import Analysis
from core.review.findings import Finding, findings
from core.review.summary import recent_cycles
from core.review.verdicts import Status
from core.services import Store
from core.services.goals import goal_and_tags
from dashboard.components.basics import badge, graph
from dashboard.components.review_words import entry_words
from dashboard.components.wording import count, day, days
from dashboard.figures.user_view import UserView, timeline_of, whole_record
from dashboard.pages.users import parts
from dashboard.pages.users.assessment import assessment_section, signed_assessment, when_written
from dashboard.pages.users.entry_list import is_clinical
from dashboard.pages.users.today import today_paragraph

CAUTION = (
    "Made with Cyclescope, which supports review and research, "
    "and is not a contraceptive or a certified medical device."
)
STILL = {"staticPlot": True}
TIMELINE_HEIGHT_PX = 190
PATTERN_HEIGHT_PX = 160
LISTED_TESTS = 8


def letter(store: Store, view: UserView) -> html.Article:
    """What was found and what the clinician makes of it, and then the record behind that."""
    analysis = view.analysis
    heading = [html.H1(f"Cycle report: {view.user_id}"), html.P(day(dt.date.today()))]
    found = [_finding(analysis, each) for each in findings(analysis)]
    tests_title, tests = _tests(analysis)
    listed = html.Ul([html.Li(each) for each in tests], className="two-columns")
    content = [
        html.Header([html.Div(heading), html.P(_who(store, analysis), className="muted")]),
        html.P(today_paragraph(store, analysis)),
        _section(
            "Findings",
            parts.averages(view) if analysis.cycles else None,
            html.Ul(found, className="findings"),
            html.P(_basis(analysis), className="muted small"),
        ),
        _section(tests_title, listed) if tests else None,
        assessment_section(analysis),
        html.P(CAUTION, className="muted small"),
        _timeline(store, view),
        _cycles(view) if analysis.cycles else None,
        parts.pattern_cards(view, PATTERN_HEIGHT_PX, STILL),
    ]
    return html.Article(content, className="paper")


def summary(store: Store, view: UserView) -> str:
    """The letter without its charts and its table."""
    analysis = view.analysis
    found = [
        f"- {each.title} ({parts.OUTCOMES[each.judgement][0].lower()}). "
        f"{each.detail} {_rests_on(analysis, each)}".strip()
        for each in findings(analysis)
    ]
    paragraphs = [
        [f"Cycle summary: {view.user_id}, {day(dt.date.today())}", _who(store, analysis)],
        [today_paragraph(store, analysis)],
        ["Findings:", *found, _basis(analysis)],
    ]
    tests_title, tests = _tests(analysis)
    if tests:
        paragraphs.append([f"{tests_title}:", *(f"- {each}" for each in tests)])
    if assessment := signed_assessment(analysis):
        signature = f"{assessment.subject}. {when_written(analysis, assessment)}"
        paragraphs.append(["Assessment:", assessment.reason, signature])
    paragraphs.append([CAUTION])
    return "\n\n".join("\n".join(lines) for lines in paragraphs)


def _section(title: str, *children: Any) -> html.Section:
    return html.Section([html.H2(title), *children])


def _who(store: Store, analysis: Analysis) -> str:
    goal = goal_and_tags(store, analysis.record.user.user_id).goal
    return f"{parts.about(analysis)} · {goal.label}" if goal else parts.about(analysis)


def _finding(analysis: Analysis, finding: Finding) -> html.Li:
    said = html.P([html.B(f"{finding.title}. "), finding.detail])
    cycles = html.P(_rests_on(analysis, finding), className="muted small")
    return html.Li([html.Div([said, cycles]), badge(*parts.OUTCOMES[finding.judgement])])


def _rests_on(analysis: Analysis, finding: Finding) -> str:
    if not finding.rests_on:
        return ""
    dates = days(finding.rests_on[0].start, finding.rests_on[-1].last_day)
    words = f"Rests on {_numbered(analysis, finding.rests_on)} ({dates})."
    if finding.seen_in:
        words += f" Seen in {_numbered(analysis, finding.seen_in)}."
    return words


def _numbered(analysis: Analysis, cycles: Sequence[Cycle]) -> str:
    """Cycles by their numbers in her table, such as "cycles 2–5, 8"."""
    numbers = [analysis.index(cycle.start) + 1 for cycle in cycles]
    written = []
    # Within a run, each number is the same distance from its position.
    for _, group in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0]):
        first, *rest = (number for _, number in group)
        written.append(f"{first}–{rest[-1]}" if rest else str(first))
    return f"{'cycle' if len(numbers) == 1 else 'cycles'} {', '.join(written)}"


def _basis(analysis: Analysis) -> str:
    cycles = recent_cycles(analysis)
    approved = sum(each.status is Status.APPROVED for each in cycles)
    reviewed = f"A reviewer has approved {approved or 'none'} of {count(len(cycles), 'cycle')}."
    return f"{parts.limits_note(analysis)} {reviewed}" if cycles else parts.limits_note(analysis)


def _tests(analysis: Analysis) -> tuple[str, list[str]]:
    """A title, and the tests and drugs that ended last. A long course is thus among them."""

    def line(entry: Entry) -> str:
        return f"{days(entry.date, entry.last_date)}: {entry_words(entry)}"

    entries = sorted(filter(is_clinical, analysis.record.entries), key=lambda each: each.last_date)
    title = "Tests and treatment"
    if len(entries) > LISTED_TESTS:
        title += f", the last {LISTED_TESTS} of {len(entries)}"
    return title, [line(entry) for entry in reversed(entries[-LISTED_TESTS:])]


def _timeline(store: Store, view: UserView) -> html.Section | None:
    cycles, window = recent_cycles(view.analysis), whole_record(view.analysis)
    if not window:
        return None
    if len(cycles) < len(view.analysis.cycles):
        window = cycles[0].cycle.start, window[1]
    figure = timeline_of(store, replace(view, window=window), TIMELINE_HEIGHT_PX)
    chart = graph(figure, "Her temperature over the cycles listed below.", STILL)
    return _section("Timeline", chart, parts.legend(view.analysis))


def _cycles(view: UserView) -> html.Section:
    cycles, total = recent_cycles(view.analysis), len(view.analysis.cycles)
    title = f"Cycles, the last {len(cycles)} of {total}" if len(cycles) < total else "Cycles"
    return _section(title, parts.cycles_table(view, cycles))
