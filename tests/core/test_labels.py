"""Labels: matching by date, the clinical rules, and agreement."""

import math

import pytest

from core.cycles import Cycle
from core.entries import Entry, EntryKind
from core.labels import ANOVULATORY, DatedLabel, Label, Mismatch, match_labels
from core.models.agreement.clinical import LH, PROGESTERONE, ULTRASOUND
from core.models.agreement.pairs import Pairing
from tests.factories import on

CYCLES = [Cycle(on(1), on(28)), Cycle(on(29), on(84)), Cycle(on(85), on(95), open=True)]


def dated(start, ovulation, **details):
    return DatedLabel(on(start), on(ovulation) if ovulation else None, **details)


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        (dated(1, 15), {0: Label(True, 15)}),
        (dated(26, 43), {1: Label(True, 15)}),  # her logged start is three days late
        (dated(27, None), {1: ANOVULATORY}),
        (dated(85, 99), {2: Label(True, 15)}),  # after her last reading
        (dated(57, None), {}),  # a start that she never logged
        (dated(-27, -13), {}),
        (dated(400, 414), {}),
    ],
)
def test_a_label_finds_its_cycle_by_date(label, expected):
    matching = match_labels(CYCLES, [label])
    assert matching.labels == expected
    assert matching.unmatched == ([] if expected else [(label, Mismatch.NO_CYCLE)])


def test_a_cycle_takes_the_label_that_starts_with_it_and_then_the_later_import():
    inside, older, newer = dated(57, 71, import_id=3), dated(29, 43), dated(31, 44, import_id=2)
    matching = match_labels(CYCLES, [inside, older, newer])
    assert matching.labels == {1: Label(True, 16)}
    assert matching.unmatched == [(older, Mismatch.CYCLE_TAKEN), (inside, Mismatch.CYCLE_TAKEN)]


def test_daily_chances_keep_their_dates():
    label = dated(26, 43, chances={on(28): 0.1, on(40): 0.9})
    assert match_labels(CYCLES, [label]).labels[1].chances == {12: 0.9}


def lh(*days):
    return [Entry(on(day), EntryKind.LH_POSITIVE) for day in days]


def progesterone(by_day):
    return [Entry(on(day), EntryKind.PROGESTERONE, amount=each) for day, each in by_day.items()]


@pytest.mark.parametrize(
    ("rule", "entries", "expected"),
    [
        (LH, lh(13, 14), Label(True, 14)),
        (LH, lh(9, 16, 17), Label(True, 17)),
        (LH, [Entry(on(15), EntryKind.MONITOR, "peak")], Label(True, 16)),
        (LH, [Entry(on(15), EntryKind.MONITOR, "high")], None),
        (LH, [Entry(on(12), EntryKind.MEDICATION, "hcg_trigger"), *lh(13)], None),
        (LH, [Entry(on(13), EntryKind.LH_NEGATIVE)], None),
        (ULTRASOUND, [Entry(on(16), EntryKind.OVULATION_SEEN)], Label(True, 16)),
        (PROGESTERONE, progesterone({14: 0.8, 17: 3.0, 21: 12}), Label(True, 15)),
        (PROGESTERONE, progesterone({21: 12}), Label(True, None)),
        (PROGESTERONE, progesterone({22: 0.9}), ANOVULATORY),
        (PROGESTERONE, progesterone({10: 0.9}), None),  # too early to show anything
    ],
)
def test_a_clinical_rule_gives_its_stated_label(rule, entries, expected):
    assert rule.label(CYCLES[0], entries) == expected


def agreement_of(*users):
    pairing = Pairing()
    for days in users:
        pairing.add([tuple(Label(day > 0, day or None) for day in pair) for pair in days])
    return pairing.result()


def test_agreement_matches_a_worked_example():
    # Six cycles that both date differ by 0, +1, −1, +2, +4 and 0 days: the mean is 1, and the
    # squares about it sum to 16. Of ten cycles, eight get the same verdict, and each scorer calls
    # seven ovulatory, so chance would agree on 0.7² + 0.3² = 0.58.
    both_date = [(14, 14), (15, 14), (13, 14), (18, 16), (20, 16), (12, 12)]
    agreement = agreement_of(both_date, [(0, 0), (0, 0), (0, 15), (17, 0)])
    limit = 1.96 * math.sqrt(16 / 5)
    assert (agreement.users, agreement.cycles, agreement.cycles_dated) == (2, 10, 6)
    assert {name: each.value for name, each in agreement.measures.items()} == pytest.approx(
        {
            "mae_days": 8 / 6,
            "same_day": 2 / 6,
            "within_1": 4 / 6,
            "within_2": 5 / 6,
            "bias_days": 1,
            "lower_limit_days": 1 - limit,
            "upper_limit_days": 1 + limit,
            "kappa_anovulatory": (0.8 - 0.58) / (1 - 0.58),
        },
        abs=1e-5,
    )


def test_intervals_are_over_users_and_kappa_needs_both_verdicts():
    users = [[(14 + apart, 14)] for apart in range(8)]
    once, often = (agreement_of(*[hers * times for hers in users]) for times in (1, 9))
    error = once.measures["mae_days"]
    assert error == often.measures["mae_days"] and error.low < error.value < error.high
    assert math.isnan(once.measures["kappa_anovulatory"].value)
