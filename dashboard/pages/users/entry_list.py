"""Her entries and notes as lists, newest first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from dash import html

from core.cycles import in_force
from core.entries import Entry, EntryKind, Topic
from core.record import Record
from core.review.analysis import Analysis
from core.review.verdicts import anchor
from core.types import Action, Decision
from dashboard.components.basics import card, link
from dashboard.components.review_words import deed, entry_words
from dashboard.components.wording import cycle_link, day, days, moment
from dashboard.pages.review.sheet import REASON as SHEET_REASON

SHOWN_AT_FIRST = 6
OUTCOMES = (EntryKind.BIRTH, EntryKind.PREGNANCY_LOSS)


@dataclass(frozen=True)
class ListedEntry:
    """An entry, with the decision that typed it in or struck it out, if there is one."""

    entry: Entry
    decision: Decision | None = None
    struck: bool = False


def listed_entries(record: Record) -> list[ListedEntry]:
    """Her entries and those that were struck out, newest first."""
    typed = {each.entry: each.decision for each in record.typed}
    listed = [ListedEntry(each.entry, each.decision, struck=True) for each in record.struck]
    listed += [ListedEntry(entry, typed.get(entry)) for entry in record.entries]
    return sorted(listed, key=lambda each: each.entry)[::-1]


def is_clinical(entry: Entry) -> bool:
    """Whether it is a test, a drug or the end of a pregnancy. Negative LH tests come daily."""
    if entry.kind is EntryKind.LH_NEGATIVE:
        return False
    return entry.kind.traits.topic in (Topic.TESTS, Topic.DRUGS) or entry.kind in OUTCOMES


def entry_line(listed: ListedEntry, control: Any = None) -> html.Li:
    """One entry with its dates, who amended it and why, and perhaps a button."""
    entry, decision = listed.entry, listed.decision
    words: list[Any] = [(html.S if listed.struck else html.Span)(entry_words(entry))]
    if decision:
        verb = "Typed in"
        if listed.struck:
            verb = "Struck out" if decision.action is Action.STRIKE_ENTRY else "Replaced"
        reason = f": {decision.reason}" if decision.reason else ""
        words.append(html.P(f"{verb} by {decision.account}{reason}", className="muted small"))
    when = html.Span(days(entry.date, entry.last_date), className="muted")
    return html.Li([when, html.Div(words), control])


def tests_card(record: Record, actions: Sequence[Any]) -> html.Section:
    """Her tests and drugs, and whatever else a reviewer typed in or struck out."""
    listed = [each for each in listed_entries(record) if each.decision or is_clinical(each.entry)]
    lines = _folded(listed, entry_line, "No test or drug is on record.")
    note = "With all that was typed in or struck out. Negative LH tests are on the timeline."
    return card("Tests and treatment", *lines, note=note, actions=actions)


def notes_card(analysis: Analysis) -> html.Section:
    """What reviewers wrote about her cycles, in notes or with their decisions."""

    def line(note: Decision) -> html.Li:
        cycle = analysis.cycles[analysis.index(anchor(note))].cycle
        address = cycle_link(analysis.record.user.user_id, cycle.start)
        signed = f"{note.account}, {moment(note.made_at)}"
        if note.action is not Action.NOTE:
            signed += f" · {deed(note)}"
        words = [html.P(note.reason, className="written"), html.P(signed, className="muted small")]
        return html.Li([link(day(cycle.start), address), html.Div(words)])

    log = in_force(analysis.record.decisions) if analysis.cycles else []
    lines = _folded([each for each in reversed(log) if _is_written(each)], line, "No note yet.")
    return card("Notes", *lines, note="By the start of their cycle. They are written in Review.")


def _is_written(decision: Decision) -> bool:
    """Whether its reason is a reviewer's own words, and is shown nowhere else on her page."""
    is_given = decision.suggestion or decision.automatic or decision.reason == SHEET_REASON
    is_elsewhere = decision.action in (Action.ASSESS, Action.ADD_ENTRY, Action.STRIKE_ENTRY)
    return bool(decision.reason) and not is_given and not is_elsewhere


def _folded(items: Sequence[Any], line: Callable[[Any], html.Li], if_none: str) -> list:
    if not items:
        return [html.P(if_none, className="muted")]
    lines = [line(each) for each in items]
    result: list = [html.Ul(lines[:SHOWN_AT_FIRST], className="dated")]
    if earlier := lines[SHOWN_AT_FIRST:]:
        title = html.Summary(f"{len(earlier)} earlier")
        result.append(html.Details([title, html.Ul(earlier, className="dated")]))
    return result
