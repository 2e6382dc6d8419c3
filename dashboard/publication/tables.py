"""The tables of a study."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from core.entries import EntryKind
from core.review.funnel import Unusable
from core.services.models.scorers import scorer_title
from core.services.models.scoring import ScoreReport
from core.services.publication import StudyData
from core.services.publication.cohort import Characteristic, CohortSummary
from dashboard.components import scores
from dashboard.components.scores import AGREEMENT_ROWS, MeasureFormat
from dashboard.components.wording import count, number, percent
from dashboard.figures.curves import SOURCE_NAMES
from dashboard.publication.formats import Cell, StudyTable

INTERVALS = "In brackets are 95% intervals, from resampling users."
DECIMALS = {Characteristic.SHIFT: 2}  # one, for any other
COHORT_VALUES = ("n", "share", "mean", "sd", "min", "q1", "median", "q3", "max")


def all_tables(study: StudyData) -> Iterator[StudyTable]:
    """Each table that the data allow."""
    yield _inclusion(study)
    yield _cohort(study.cohort)
    if study.scores:
        group = study.scores.preferred.everyone
        forecasters, estimators = scores.forecasters(group), scores.estimators(group)
        yield _scores(study.scores, "forecasts", forecasters, scores.FORECAST_COLUMNS)
        yield _scores(study.scores, "estimates", estimators, scores.ESTIMATE_COLUMNS)
    if study.agreements:
        yield _agreement(study)
    if study.examples.best:
        yield _examples(study)


def scored_against(report: ScoreReport) -> str:
    """The reference of the scores, their extent, and what was left out or withheld."""
    result = report.preferred
    meaning, extent = result.reference.scorer.meaning, scores.extent(result.everyone)
    notes = scores.result_notes(report, result)
    return " ".join([f"Models were scored against {meaning}, on {extent}.", *notes])


def _inclusion(study: StudyData) -> StudyTable:
    cohort, criteria = study.cohort, study.limits.criteria
    steps = [
        ("all", "All cycles", cohort.cycles),
        *((why.value, criteria[why], cohort.left_out[why]) for why in Unusable),
        ("usable", "Usable", cohort.usable),
    ]
    printed = [
        (words, number(cycles), percent(cycles / max(cohort.cycles, 1), 1))
        for _, words, cycles in steps
    ]
    return StudyTable(
        "inclusion",
        "Inclusion of cycles. One that is left out counts at the first step that applies.",
        [("Step", "Cycles", "Share"), *printed],
        [("step", "criterion", "cycles"), *steps],
    )


def _cohort(cohort: CohortSummary) -> StudyTable:
    printed = [("Characteristic", "n", "Mean (SD), or share", "Median (IQR)", "Range")]
    values: list[Sequence[Cell]] = [("characteristic", *COHORT_VALUES)]
    for name in Characteristic:
        if known := cohort.values[name]:
            mean, sd = np.mean(known), np.std(known, ddof=1) if len(known) > 1 else np.nan
            figures = np.r_[mean, sd, np.quantile(known, [0, 0.25, 0.5, 0.75, 1])].tolist()
            values.append((name, len(known), None, *figures))
            printed.append((name, number(len(known)), *_spread(figures, DECIMALS.get(name, 1))))
        else:
            values.append((name, 0, *[None] * (len(COHORT_VALUES) - 1)))
            printed.append((name, "0", "", "", ""))
    for words, cycles in _cycle_counts(cohort).items():
        share = cycles / cohort.usable if cohort.usable else None
        values.append((words, cycles, share, *[None] * (len(COHORT_VALUES) - 2)))
        printed.append((words, number(cycles), percent(share, 1), "", ""))
    caption = (
        f"The cohort: {count(cohort.usable, 'usable cycle')} of "
        f"{count(cohort.included_users, 'user')}. Shares are of those cycles. The follicular "
        "phase includes the day of ovulation."
    )
    return StudyTable("cohort", caption, printed, values)


def _spread(figures: Sequence[float], decimals: int) -> tuple[str, str, str]:
    mean, sd, least, low, median, high, most = (number(each, decimals) for each in figures)
    return f"{mean} ({sd})", f"{median} ({low}–{high})", f"{least} to {most}"


def _cycle_counts(cohort: CohortSummary) -> Counter[str]:
    counts = Counter(
        {
            "Anovulatory": cohort.anovulatory,
            "Ovulation: cannot tell": cohort.undated,
            "Ovulation day set by a reviewer": cohort.dated_by_reviewer,
            "Approved by a reviewer": cohort.approved,
        }
    )
    for source, cycles in cohort.sources.most_common():
        counts[f"Judged on: {SOURCE_NAMES[source].lower()}"] = cycles
    for kind in filter(cohort.entries.get, EntryKind):
        counts[f"With an entry: {kind.traits.label}"] = cohort.entries[kind]
    return counts


def _scores(
    report: ScoreReport, what: str, models: Sequence[str], columns: Sequence[MeasureFormat]
) -> StudyTable:
    measures = report.preferred.everyone.measures
    printed = [
        [
            scorer_title(model),
            *(each.with_interval(measures[model][each.measure]) for each in columns),
        ]
        for model in models
    ]
    values = [
        (model, each.measure, *measures[model][each.measure])
        for model in models
        for each in columns
    ]
    meanings = " ".join(f"{each.title}: {each.meaning.lower()}." for each in columns)
    return StudyTable(
        f"scores-of-{what}",
        f"Scores of {what}. {scored_against(report)} {INTERVALS} {meanings}",
        [["Model", *(each.title for each in columns)], *printed],
        [("model", "measure", "value", "low", "high"), *values],
        intervals_below=True,
    )


def _agreement(study: StudyData) -> StudyTable:
    printed = [["First", "Second", "Cycles", *(each.title for each in AGREEMENT_ROWS)]]
    values: list[Sequence[Cell]] = [("first", "second", "measure", "value", "low", "high")]
    for (first, second), agreement in study.agreements.items():
        measures = agreement.measures
        figures = [each.with_interval(measures[each.measure]) for each in AGREEMENT_ROWS]
        printed.append([first.title, second.title, number(agreement.cycles), *figures])
        values.append((first.name, second.name, "cycles", agreement.cycles, None, None))
        values += [(first.name, second.name, name, *each) for name, each in measures.items()]
    caption = (
        "Agreement between scorers, over the cycles that both label and no reviewer set aside. "
        f"Days are compared where both give one; kappa is Cohen’s, on anovulation. {INTERVALS}"
    )
    return StudyTable("agreement", caption, printed, values, text_columns=2, intervals_below=True)


def _examples(study: StudyData) -> StudyTable:
    rows = [
        (f"example-{kind}", each.analysis.record.user.user_id, str(each.cycles[0].cycle.start))
        for kind, each in sorted(study.examples.best.items())
    ]
    return StudyTable(
        "key-to-examples",
        "Whose cycles the example figures show. It names users, so it is not for publication.",
        [("Figure", "User", "First start"), *rows],
        [("figure", "user_id", "cycle_start"), *rows],
        text_columns=3,
    )
