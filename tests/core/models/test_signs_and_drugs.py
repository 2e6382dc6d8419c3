from dataclasses import replace

import numpy as np
import pytest

from core.entries import DRUG_WORDS, Entry, EntryKind
from core.models.ensemble import Ensemble
from core.models.reasons import Doubt
from core.services.analysis.forecasts import views_for_forecast
from core.types import SuggestionKind
from tests.factories import analysed, during, menstruation, on, ring

STARTS = menstruation(1, 29, 57)
GAPPY = ring().select(~during(ring(), 39, 50))  # no reading shows the second cycle's rise


def logged(kind, words, first_day=34):
    return [Entry(on(first_day + number), kind, word) for number, word in enumerate(words)]


def drug(word, first_day, last_day=None):
    return Entry(on(first_day), EntryKind.MEDICATION, word, end_date=last_day and on(last_day))


def estimates(readings, entries, starts=STARTS):
    return analysed(readings, entries=[*starts, *entries]).cycles[1].results.estimates.by_model


def forecasts(readings, entries):
    analysis = analysed(readings, entries=[*STARTS, *entries])
    return Ensemble.load().forecast([views_for_forecast(analysis, 1, [readings])])[0]


# Each begins on cycle day 6, and peaks on day 17.
LATE_SIGNS = [
    logged(EntryKind.MONITOR, ["low"] * 8 + ["high"] * 3 + ["peak"] * 2 + ["low"] * 3),
    logged(EntryKind.MUCUS, ["dry"] * 8 + ["creamy"] * 2 + ["eggwhite"] * 2 + ["dry"] * 4),
    [*logged(EntryKind.LH_NEGATIVE, [""] * 11), Entry(on(45), EntryKind.LH_POSITIVE)],
]


@pytest.mark.parametrize("signs", LATE_SIGNS)
def test_a_sign_dates_a_rise_that_was_not_recorded(signs):
    assert estimates(GAPPY, [])["bayesian"].day <= 15
    assert estimates(GAPPY, signs)["bayesian"].day in (16, 17, 18)


@pytest.mark.parametrize("signs", LATE_SIGNS)
@pytest.mark.parametrize("model", ["bayesian", "lstm", "conv-transformer"])
def test_a_sign_that_has_not_come_puts_the_forecast_later(signs, model):
    readings = ring(luteal_days=13).select(~during(ring(), 43, 56))
    without, with_signs = (forecasts(readings, each)[model][17] for each in ([], signs))
    assert with_signs["p_fertile"] > max(0.7, without["p_fertile"])


def test_references_are_no_input():
    references = [
        Entry(on(47), EntryKind.OVULATION_SEEN),
        Entry(on(46), EntryKind.FOLLICLE, amount=21),
        Entry(on(54), EntryKind.PROGESTERONE, amount=12),
    ]
    assert estimates(GAPPY, references) == estimates(GAPPY, [])
    assert forecasts(GAPPY, references).to_bytes() == forecasts(GAPPY, []).to_bytes()


@pytest.mark.parametrize(("peak_day", "first_sure_day"), [(14, 19), (19, 23)])
def test_the_symptothermal_rule_waits_for_the_later_sign(peak_day, first_sure_day):
    words = ["dry"] * (peak_day - 8) + ["eggwhite"] * 3 + ["dry"] * 6
    mucus = logged(EntryKind.MUCUS, words)
    said = forecasts(ring(), mucus)["symptothermal"]
    assert np.flatnonzero(said["p_none"] == 0)[0] + 1 == first_sure_day
    assert estimates(ring(), [])["symptothermal"].reason == "no mucus logged"


@pytest.mark.parametrize("word", ["progestogen", "hormonal_contraception"])
@pytest.mark.parametrize("last_day", [53, None])
def test_no_ovulation_is_dated_from_a_rise_under_a_progestogen(word, last_day):
    found = estimates(ring(), [drug(word, 44, last_day)])
    assert (found["bayesian"].day, found["bayesian"].reason) == (None, "under progestogen")
    assert not found["bayesian"].anovulatory
    assert found["three-over-six"].day is None


def test_a_rise_before_luteal_support_is_still_dated():
    assert estimates(ring(), [drug("progestogen", 50, 56)])["bayesian"].day == 15


@pytest.mark.parametrize("word", DRUG_WORDS)
def test_no_day_is_free_under_treatment(word):
    said = forecasts(ring(), [drug(word, 31, 56)]).mornings[:, 2:]
    assert said["fertile_avoid"].all()
    assert (said["doubt"] == Doubt.UNDER_TREATMENT).all()


def pregnancies(readings, entries):
    analysis = analysed(readings, entries=[*menstruation(1, 29), *entries])
    return [each for each in analysis.suggestions if each.kind is SuggestionKind.PREGNANT]


def test_luteal_support_suggests_no_pregnancy():
    high = ring((45, 45), luteal_days=30, shift=0.28).select(slice(17 * 288, None))
    high = replace(high, times=high.times - np.timedelta64(17, "D"))
    assert pregnancies(high, [])
    assert not pregnancies(high, [drug("progestogen", 50, 73)])


@pytest.mark.parametrize(("test_day", "counts"), [(50, False), (58, True)])
def test_a_test_soon_after_a_trigger_suggests_no_pregnancy(test_day, counts):
    entries = [drug("hcg_trigger", 42), Entry(on(test_day), EntryKind.PREGNANCY_POSITIVE)]
    assert bool(pregnancies(ring((28, 28)), entries)) is counts


def test_a_logged_loss_suggests_the_pregnancy_that_it_ended():
    entries = [*menstruation(57), Entry(on(58), EntryKind.PREGNANCY_LOSS)]
    assert [each.date for each in pregnancies(ring(), entries)] == [on(29)]


@pytest.mark.parametrize(
    ("entry", "first_day"),
    [
        (drug("hormonal_contraception", 1, 24), 1),
        (Entry(on(20), EntryKind.BIRTH), 1),
        (Entry(on(30), EntryKind.PREGNANCY_LOSS), 2),
        (Entry(on(54), EntryKind.PREGNANCY_POSITIVE), 26),
    ],
)
def test_no_model_frees_a_day_outside_an_ordinary_cycle(entry, first_day):
    assert not forecasts(ring(), []).recommended["fertile_avoid"][25:].any()
    assert forecasts(ring(), [entry]).mornings["fertile_avoid"][:, first_day - 1 :].all()
