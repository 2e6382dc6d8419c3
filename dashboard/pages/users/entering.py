"""The dialog of one cycle's entries, in which a reviewer types one in or strikes one out.

Any page opens it with a button whose action is `entries`, and whose values are `user` and `day`.
"""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, dcc, html

from core.amendments import amending
from core.entries import Entry, EntryKind
from core.importers import cells
from core.review.analysis import Analysis
from core.review.decisions import Conflict
from core.review.entering import check_entry, takes_end_date
from core.services.analysis.forecasts import today_of
from core.services.analysis.users import analysis_of
from core.services.review.decisions import decide, undo_line
from core.types import Action, Decision, Refusal, Role
from dashboard.components.basics import attributes
from dashboard.components.forms import Form
from dashboard.components.review_words import deed, entry_words
from dashboard.components.wording import day, days
from dashboard.figures.user_view import parse_date
from dashboard.pages.users.entry_list import ListedEntry, entry_line, listed_entries
from dashboard.pages.users.seen import parse_id, parse_seen, shown
from dashboard.web.actions import Ask, Done, FieldRefusal, Values, beside
from dashboard.web.site import Site, current_account

ENTRIES, STRIKE, RESTORE = Form("entries"), Form("strike-entry"), Form("restore-entry")
REASON = "Reason, if you wish"
STRIKING = "It stays visible, but no longer counts, even if it is imported again."


@dataclass(frozen=True)
class _Choice:
    """One line in the list of what can be typed in."""

    kind: EntryKind
    word: str = ""
    unit: str = ""

    @property
    def label(self) -> str:
        words = entry_words(Entry(dt.date.min, self.kind, self.word))
        return f"{words}, in {self.unit}" if self.unit else words


def _choices() -> Iterator[_Choice]:
    for kind in EntryKind:
        if quantity := kind.traits.quantity:
            yield from (_Choice(kind, unit=unit) for unit in (quantity.unit, *quantity.other_units))
        else:
            yield from (_Choice(kind, word) for word in kind.traits.words or [""])


CHOICES = {f"{each.kind} {each.word or each.unit}".strip(): each for each in _choices()}


def entries_button(user_id: str, date: dt.date | None = None) -> dmc.Button:
    """The button that opens the dialog on the cycle of this date, or on her newest."""
    if not date:
        return ENTRIES.button("Type in or strike out", user=user_id)
    named = attributes(aria_label=f"Edit the entries of the cycle from {day(date)}")
    return ENTRIES.button("Edit", "quiet", small=True, props=named, user=user_id, day=date)


def register(site: Site) -> None:
    """Adds the three actions, and shows only the fields that the chosen kind takes."""

    def save(values: Values, draft: Decision) -> Done:
        seen = parse_seen(values["seen"])
        [logged] = decide(site.store, current_account().name, values["user"], draft, seen)
        return Done(f"{deed(logged)}.")

    @site.action(ENTRIES, Role.REVIEWER)
    def type_in(values: Values) -> Done | Ask:
        if not values.confirmed:
            analysis = analysis_of(site.store, values["user"])
            site.opened(analysis.record.user)
            date = parse_date(values["day"]) if values["day"] else dt.date.max
            return _dialog(analysis, date, today_of(analysis.record.user, site.store.now()))
        draft = amending(Action.ADD_ENTRY, _typed(values), values["reason"].strip())
        with beside("date"):
            return save(values, draft)

    @site.action(STRIKE, Role.REVIEWER)
    def strike(values: Values) -> Done | Ask:
        entries = analysis_of(site.store, values["user"]).record.entries
        entry = next((each for each in entries if str(each) == values["entry"]), None)
        if entry is None:
            raise Conflict
        if not values.confirmed:
            named = html.B(f"{entry_words(entry)}, {days(entry.date, entry.last_date)}")
            body = [named, html.P(STRIKING, className="muted"), STRIKE.text("reason", REASON)]
            return Ask("Strike out an entry", body, "Strike out")
        with beside("reason"):
            return save(values, amending(Action.STRIKE_ENTRY, entry, values["reason"].strip()))

    @site.action(RESTORE, Role.REVIEWER)
    def restore(values: Values) -> Done:
        decision_id, seen = parse_id(values["decision"]), parse_seen(values["seen"])
        undo_line(site.store, current_account().name, values["user"], decision_id, seen)
        return Done("Undone.")

    site.clientside(
        "users.entryChosen",
        [Output("entries-with-amount", "hidden"), Output("entries-with-end", "hidden")],
        Input("entries-what", "value"),
        State("entries-fields", "data"),
    )


def _dialog(analysis: Analysis, date: dt.date, today: dt.date) -> Ask:
    """The first cycle's list reaches back over all that came before it."""
    listed, title = listed_entries(analysis.record), "Entries"
    usual_date = str(today)
    if analysis.cycles:
        index = analysis.index(date)
        cycle = analysis.cycles[index].cycle
        first = cycle.start if index else dt.date.min
        listed = [
            each
            for each in listed
            if first <= each.entry.last_date and (cycle.open or each.entry.date <= cycle.last_day)
        ]
        title = f"Entries of the cycle from {day(cycle.start)}"
        usual_date = usual_date if cycle.open else ""
    seen = shown(analysis)
    lines = [entry_line(each, _controls(each, seen)) for each in listed]
    body = _fields(usual_date)
    if lines:
        body += [html.H3("On record"), html.Ul(lines, className="dated")]
    return Ask(title, body, "Add entry", danger=False, values=seen)


def _controls(listed: ListedEntry, seen: dict[str, Any]) -> html.Div:
    buttons = []
    if not listed.struck:
        entry = str(listed.entry)
        buttons.append(STRIKE.button("Strike out", "quiet", small=True, entry=entry, **seen))
    if listed.decision:
        decision = listed.decision.id
        buttons.append(RESTORE.button("Undo", "quiet", small=True, decision=decision, **seen))
    return html.Div(buttons, className="controls")


def _fields(date: str) -> list:
    options: Any = [{"value": key, "label": each.label} for key, each in CHOICES.items()]
    what = dmc.Select(
        id="entries-what",
        name="what",
        label="Entry to type in",
        data=options,
        placeholder="Type to search",
        searchable=True,
        selectFirstOptionOnChange=True,
    )
    hidden = {key: [not each.unit, not takes_end_date(each.kind)] for key, each in CHOICES.items()}
    amount = ENTRIES.text("amount", "Amount", inputProps={"inputMode": "decimal"})
    end = ENTRIES.date("end", "Last day, if known")
    return [
        what,
        html.Div(amount, id="entries-with-amount", hidden=True),
        ENTRIES.date("date", "Date", date),
        html.Div(end, id="entries-with-end", hidden=True),
        ENTRIES.text("reason", REASON),
        html.P("It replaces an entry of the same kind on that day.", className="muted small"),
        dcc.Store(id="entries-fields", data=hidden),
    ]


def _typed(values: Values) -> Entry:
    """The entry in the form. A field that its kind does not take is hidden, and is not read."""
    choice = CHOICES.get(values["what"])
    if not choice:
        raise FieldRefusal("what", "Choose what to type in.")
    amount = end_date = None
    if quantity := choice.kind.traits.quantity:
        with beside("amount"):
            try:
                amount = cells.amount(values["amount"], quantity, choice.unit)
            except ValueError as error:
                raise Refusal(f"The amount {error}.") from None
    with beside("date"):
        date = parse_date(values["date"])
    with beside("end"):
        if values["end"] and takes_end_date(choice.kind):
            end_date = parse_date(values["end"])
        entry = Entry(date, choice.kind, choice.word, amount, end_date)
        check_entry(entry)
    return entry
