"""Imported labels and clinical references, on a store."""

import json

import pytest

from core.entries import Entry, EntryKind
from core.importers.options import Options
from core.labels import ANOVULATORY, Label, Mismatch
from core.models.estimates import digest
from core.services.analysis.users import analysis_of
from core.services.imports.taking_back import take_back
from core.services.models.comparison import compare, differing_cycles
from core.services.models.label_sets import import_labels
from core.services.models.scorers import Scorers
from core.services.models.scoring import NOT_COUNTED, evaluate
from core.services.upkeep.backups import erase
from core.types import Action, Flag, Refusal
from tests.factories import act, add_user, during, menstruation, on, ring

HEADINGS = "user_id,cycle_start,ovulation_date"


@pytest.fixture
def store(store):
    """One user with three cycles, the last one open, and ovulation on day 15 of each."""
    add_user(store, "U", ring(), menstruation(1, 29, 57))
    return store


@pytest.fixture
def labels_file(tmp_path):
    def write(*rows):
        lines = [f"{user},{on(start)},{on(day) if day else ''}" for user, start, day in rows]
        (tmp_path / "labels.csv").write_text("\n".join([HEADINGS, *lines]))
        return tmp_path / "labels.csv"

    return write


def labels_by(store, name):
    return Scorers.of(store).labels(analysis_of(store, "U"), name)


def test_a_truth_file_is_matched_by_date_and_the_rest_is_counted(store, labels_file):
    act(store, "U", Action.FLAG, on(57), subject=Flag.EXCLUDED)
    rows = ("U", 3, 15), ("U", 27, 43), ("U", 57, 71), ("U", 300, 314), ("other", 1, 15)
    result = evaluate(store, labels_file(*rows)).preferred
    assert result.everyone.cycles == 2
    assert result.everyone.measures["bayesian"]["error_days"].value == 0
    assert result.unused_labels == {Mismatch.UNKNOWN_USER: 1, Mismatch.NO_CYCLE: 1, NOT_COUNTED: 1}
    with pytest.raises(Refusal, match=r"nothing to score.*1 of users who are not in the store"):
        evaluate(store, labels_file(("other", 1, 15)))


def test_labels_sent_again_are_versions_that_can_be_taken_back(store, labels_file):
    path = labels_file(("U", 1, 14), ("U", 29, None), ("U", 300, 314), ("other", 1, 15))
    import_labels(store, [path], "clinic", "admin", Options(dry_run=True))
    assert not Scorers.of(store).others
    first = import_labels(store, [path], "clinic", "admin")
    assert (first.new, first.matched, len(first.unmatched)) == (3, 2, 2)
    assert f"  U, {on(300)}" in first.summary()
    assert import_labels(store, [path], "clinic", "admin").import_id is None

    second = import_labels(store, [labels_file(("U", 1, 14), ("U", 29, 44))], "Clinic", "admin")
    assert (second.scorer, second.new, second.changed, second.repeated) == ("clinic", 0, 1, 1)
    assert labels_by(store, "clinic") == {0: Label(True, 14), 1: Label(True, 16)}
    take_back(store, second.import_id, "admin")
    assert labels_by(store, "clinic") == {0: Label(True, 14), 1: ANOVULATORY}
    take_back(store, first.import_id, "admin")
    assert not Scorers.of(store).others


@pytest.mark.parametrize(
    ("name", "rows", "cause"),
    [
        ("Bayesian", [("U", 1, 14)], "built-in"),
        ("=cmd", [("U", 1, 14)], "begins with a letter"),
        ("clinic", [("U", 1, 14), ("U", 1, 15)], "different ovulation dates"),
        ("clinic", [("other", 1, 14)], "None of these labels"),
    ],
)
def test_labels_that_cannot_be_used_are_refused(store, labels_file, name, rows, cause):
    with pytest.raises(Refusal, match=cause):
        import_labels(store, [labels_file(*rows)], name, "admin")


def test_erasure_reaches_labels_and_kept_scores(store, labels_file):
    import_labels(store, [labels_file(("U", 1, 14))], "clinic", "admin")
    evaluate(store)
    counts = "SELECT (SELECT count(*) FROM labels), (SELECT count(*) FROM worst_cycles)"
    assert all(store.read().execute(counts).fetchone())
    erase(store, "U", "admin")
    assert store.read().execute(counts).fetchone() == (0, 0)


def test_daily_chances_are_scored_as_forecasts(store, tmp_path, labels_file):
    chances = {day: 0.5 if 10 <= day <= 16 else 0 for day in range(1, 29)}
    lines = [f"U,{on(1)},{on(17)},{on(day)},{chance}" for day, chance in chances.items()]
    (tmp_path / "theirs.csv").write_text("\n".join([f"{HEADINGS},date,p_fertile", *lines]))
    import_labels(store, [tmp_path / "theirs.csv"], "theirs", "admin")
    measures = evaluate(store, labels_file(("U", 1, 15))).preferred.everyone.measures["theirs"]
    expected = {"brier": 7 * 0.25 / 28, "free": 21 / 28, "wrongly_free": 0, "error_days": 2}
    assert {name: measures[name].value for name in expected} == expected


def test_a_model_is_scored_without_the_entries_that_the_reference_rests_on(store, labels_file):
    def scores(result):
        measures = result.everyone.measures
        return measures["bayesian"]["error_days"].value, measures["combined"]["brier"].value

    # With no readings around ovulation, a test is the best evidence of its day.
    gaps = during(ring(), 12, 20) | during(ring(), 40, 48) | during(ring(), 68, 76)
    add_user(store, "V", ring().select(~gaps), menstruation(1, 29, 57))
    same_days = labels_file(("V", 1, 17), ("V", 29, 45), ("V", 57, 73))
    unaided = scores(evaluate(store, same_days).preferred)
    add_user(store, "V", entries=[Entry(on(day), EntryKind.LH_POSITIVE) for day in (16, 44, 72)])
    aided = scores(evaluate(store, same_days).preferred)
    assert aided[0] < unaided[0] and aided[1] < unaided[1]

    result, comparison = evaluate(store, against="lh").preferred, compare(store, "bayesian", "lh")
    asked = evaluate(store, same_days, withhold=[EntryKind.LH_POSITIVE]).preferred
    assert result.reference.withheld == comparison.withheld == {EntryKind.LH_POSITIVE}
    assert scores(result) == scores(asked) == unaided
    assert comparison.agreement.measures["mae_days"].value == unaided[0]
    assert "reviewers" not in result.everyone.measures


@pytest.mark.parametrize(("leads", "follows"), [([1] * 12, True), ([0, 1, 2] * 4, False)])
def test_imported_labels_that_follow_lh_tests_rest_on_them(store, labels_file, leads, follows):
    starts = range(1, 12 * 28, 28)
    tests = [Entry(on(start + 13), EntryKind.LH_POSITIVE) for start in starts]
    add_user(store, "V", entries=[*menstruation(*starts), *tests])
    rows = [("V", start, start + 13 + lead) for start, lead in zip(starts, leads, strict=True)]
    reference = evaluate(store, labels_file(*rows)).preferred.reference
    kinds = {EntryKind.LH_POSITIVE}
    assert (reference.withheld, reference.signs_read) == (
        (kinds, set()) if follows else (set(), kinds)
    )


def test_a_set_that_follows_lh_tests_is_not_called_best_against_them(store, labels_file):
    starts = range(1, 12 * 28, 28)
    tests = [Entry(on(start + 12), EntryKind.LH_POSITIVE) for start in starts]
    add_user(store, "V", entries=[*menstruation(*starts), *tests])
    rows = [("V", start, start + 13) for start in starts]
    import_labels(store, [labels_file(*rows)], "clinic", "admin")
    scores = evaluate(store, against="lh").preferred.everyone
    assert scores.measures["clinic"]["error_days"].value == 0
    assert scores.rankings["error_days"].best != "clinic"


def test_reviewers_are_scored_only_against_labels_that_they_could_not_see(store, labels_file):
    act(store, "U", Action.SET_OVULATION, on(1), new_date=on(14))
    path = labels_file(("U", 1, 14))
    assert "reviewers" in evaluate(store, path).preferred.everyone.measures
    import_labels(store, [path], "clinic", "admin")
    assert "reviewers" not in evaluate(store, against="clinic").preferred.everyone.measures


def test_any_two_scorers_compare_and_the_queues_differences_follow_decisions(store, labels_file):
    import_labels(store, [labels_file(("U", 1, 18), ("U", 29, 43))], "clinic", "admin")
    assert compare(store, "bayesian", "clinic").agreement.measures["bias_days"].value == -1.5
    assert compare(store, "lstm", "calendar").agreement.cycles == 2
    with pytest.raises(Refusal, match="Its scorers are: reviewers, clinic"):
        compare(store, "bayesian", "nobody")

    assert [start for _, start in differing_cycles(store, "clinic", 3)] == [on(1)]
    act(store, "U", Action.SET_OVULATION, on(1), new_date=on(17))
    act(store, "U", Action.FLAG, on(29), subject=Flag.ANOVULATORY)
    assert [start for _, start in differing_cycles(store, "clinic", 3)] == [on(29)]
    rows = Scorers.of(store).label_rows(analysis_of(store, "U"))
    assert {(on(1), "clinic", on(18)), (on(29), "reviewers", None)} < set(rows)


def test_the_truth_of_a_first_format_demo_becomes_labels(store):
    hashed = {digest("U", on(start).isoformat()): day for start, day in ((-1, 16), (29, 0))}
    store.set_setting("simulated_truth", json.dumps(hashed))
    assert labels_by(store, "truth") == {0: Label(True, 14), 1: ANOVULATORY}
