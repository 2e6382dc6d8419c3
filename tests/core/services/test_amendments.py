"""Entries that reviewers type in and strike out, and the assessment in her letter."""

import datetime as dt

import pytest

from core.amendments import amending
from core.entries import Entry, EntryKind
from core.review.assessments import assessment_of
from core.review.decisions import Conflict, seen_in
from core.review.entering import check_amendment
from core.services.analysis.today import current_forecast
from core.services.analysis.users import analyses, analysis_of
from core.services.imports.taking_back import take_back
from core.services.review.decisions import assess, decide, undo, undo_line
from core.store.labels import entry_dates, kinds_on_record
from core.types import Action, Decision, Refusal
from tests.current import add_current_user, ago
from tests.factories import act, diary, on, record_of
from tests.importing import load, rows

ADD, STRIKE = Action.ADD_ENTRY, Action.STRIKE_ENTRY
HEADER = "user_id,date,kind,value\n"
POSITIVE = Entry(on(13), EntryKind.LH_POSITIVE)


def amend(store, action, entry, account="reviewer"):
    seen = seen_in(analysis_of(store, "A"))
    return decide(store, account, "A", amending(action, entry), seen)[0]


def corrected(store, kind):
    found = rows(store, "entries", "kind", "date", "value", corrected=True)
    return [row.removeprefix(f"{kind} ").strip() for row in found if row.startswith(kind)]


def starts(store):
    return rows(store, "cycles", "cycle_start")


@pytest.fixture
def store(store):
    load(store, diary(), user="A")
    return store


def test_a_struck_entry_stays_struck_through_imports_until_it_is_undone(store):
    first = load(store, f"{HEADER}A,{on(13)},mucus,eggwhite")
    entry = Entry(on(13), EntryKind.MUCUS, "eggwhite")
    strike = amend(store, STRIKE, entry)
    assert [each.entry for each in analysis_of(store, "A").record.struck] == [entry]
    assert f"{on(13)} mucus" in rows(store, "entries", "date", "kind")
    take_back(store, first.import_id, "test")
    for word in ("eggwhite", "dry"):
        load(store, f"{HEADER}A,{on(13)},mucus,{word}")
        assert corrected(store, "mucus") == []
    audit = rows(store, "audit", "action", "date", "subject", "word")
    assert audit == [f"strike_entry {on(13)} mucus eggwhite"]
    undo(store, "reviewer", strike.step)
    assert corrected(store, "mucus") == [f"{on(13)} dry"]


def test_a_typed_entry_is_neither_doubled_nor_replaced_nor_taken_back(store):
    same = load(store, f"{HEADER}A,{on(20)},mucus,dry\nA,{on(22)},mucus,dry")
    amend(store, ADD, Entry(on(21), EntryKind.PROGESTERONE, amount=12.5))
    take_back(store, same.import_id, "test", undo_decisions=True)
    for amount, replaced in (("12.5", []), ("3", [3])):
        load(store, f"{HEADER}A,{on(21)},progesterone,{amount} ng/mL")
        assert corrected(store, "progesterone") == [f"{on(21)} 12.5"]
        assert [each.entry.amount for each in analysis_of(store, "A").record.struck] == replaced


def test_bleeding_that_is_typed_or_struck_moves_the_cycles_and_lapses_verdicts(store):
    act(store, "A", Action.APPROVE, on(1))
    amend(store, STRIKE, Entry(on(29), EntryKind.MENSTRUATION))
    amend(store, ADD, Entry(on(85), EntryKind.MENSTRUATION, end_date=on(88)))
    assert starts(store) == [str(on(day)) for day in (1, 30, 57, 85)]
    assert rows(store, "cycles", "status")[0] == "changed"
    [loaded] = analyses(store)
    assert loaded.cycles == analysis_of(store, "A").cycles
    assert loaded.record.span == (on(1), on(88))
    undo(store, "reviewer")
    undo(store, "reviewer")
    assert starts(store) == [str(on(day)) for day in (1, 29, 57)]
    assert rows(store, "cycles", "status")[0] == "approved"


def test_models_and_scorers_read_a_typed_entry_as_they_do_an_imported_one(store):
    load(store, diary(), user="B")
    load(store, f"{HEADER}B,{on(13)},lh_positive,")
    amend(store, ADD, POSITIVE)
    for table, column in (("estimates", "p_anovulatory"), ("labels", "scorer")):
        typed, imported = (
            rows(store, table, "ovulation_date", column, of_user=user) for user in "AB"
        )
        assert typed == imported
    assert list(entry_dates(store, POSITIVE.kind).values()) == [[on(13)]] * 2
    amend(store, STRIKE, POSITIVE)
    assert sorted(entry_dates(store, POSITIVE.kind).values()) == [[], [on(13)]]
    amend(store, ADD, Entry(on(14), EntryKind.OVULATION_SEEN))
    assert EntryKind.OVULATION_SEEN in kinds_on_record(store)


def test_a_drug_lapses_the_verdict_on_each_cycle_that_it_reaches(store):
    for start in (1, 29, 57):
        act(store, "A", Action.APPROVE, on(start))
    amend(store, ADD, Entry(on(20), EntryKind.MEDICATION, "progestogen", end_date=on(45)))
    assert rows(store, "cycles", "status") == ["changed", "changed", "approved"]


def test_a_typed_drug_takes_todays_free_day_away(store):
    add_current_user(store, "U")
    assert not current_forecast(store, analysis_of(store, "U")).fertile_avoid
    act(store, "U", ADD, ago(3), subject="medication", word="progestogen", end_date=ago(-10))
    assert current_forecast(store, analysis_of(store, "U")).fertile_avoid


def test_amendments_heed_colleagues_and_are_undone_in_order(store):
    before = seen_in(analysis_of(store, "A"))
    typed = amend(store, ADD, POSITIVE, "colleague")
    with pytest.raises(Conflict):
        decide(store, "reviewer", "A", amending(STRIKE, POSITIVE), before)
    amend(store, STRIKE, POSITIVE)
    with pytest.raises(Refusal, match="builds on"):
        undo_line(store, "colleague", "A", typed.id, seen_in(analysis_of(store, "A")))


def test_an_amendment_that_makes_no_sense_is_refused(store):
    refused = {
        "from 1 to 60 mm": (ADD, Entry(on(9), EntryKind.FOLLICLE, amount=61)),
        "from 0 to 500": (ADD, Entry(on(9), EntryKind.PROGESTERONE, amount=float("nan"))),
        "takes low or high or peak": (ADD, Entry(on(9), EntryKind.MONITOR, "dry")),
        "no amount": (ADD, Entry(on(9), EntryKind.BIRTH, amount=1)),
        "no last day": (ADD, Entry(on(9), EntryKind.BIRTH, end_date=on(10))),
        "before its first": (ADD, Entry(on(9), EntryKind.ILLNESS, end_date=on(8))),
        "at most 31 days": (ADD, Entry(on(9), EntryKind.ILLNESS, end_date=on(40))),
        "a year outside": (ADD, Entry(dt.date.min, EntryKind.MENSTRUATION)),
        "already on": (ADD, Entry(on(1), EntryKind.MENSTRUATION, end_date=on(4))),
        "no longer on": (STRIKE, POSITIVE),
    }
    for message, (action, entry) in refused.items():
        with pytest.raises(Refusal, match=message):
            amend(store, action, entry)
    current = record_of(entries=[Entry(ago(5), EntryKind.MENSTRUATION)])
    with pytest.raises(Refusal, match="future"):
        check_amendment(current, amending(ADD, Entry(ago(-1), EntryKind.LH_POSITIVE)))


def test_an_assessment_replaces_only_the_one_that_its_author_saw(store):
    def draft(text):
        return Decision(Action.ASSESS, ago(0), subject="The clinic", reason=text)

    act(store, "A", Action.APPROVE, on(1))
    assess(store, "colleague", "A", draft("First"), 0)
    with pytest.raises(Refusal, match="colleague has saved"):
        assess(store, "reviewer", "A", draft("Second"), 0)
    assess(store, "reviewer", "A", draft("Second"), assessment_of(analysis_of(store, "A")).id)
    undo(store, "reviewer")
    assert rows(store, "cycles", "status")[0] == "unreviewed"
    assert assessment_of(analysis_of(store, "A")).reason == "Second"
