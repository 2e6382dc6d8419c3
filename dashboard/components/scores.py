"""Scores in words, the same on the page and on the command line."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial

from core.entries import EntryKind
from core.models.agreement.resampling import MIN_USERS_FOR_INTERVAL
from core.models.ensemble import COMBINED
from core.models.forecast import NOT_A_CONTRACEPTIVE
from core.models.scoring import EVERYONE, RANKED_BY, SPECIFICITY, GroupScores, Measure
from core.services.models.activation import Trial
from core.services.models.comparison import Comparison
from core.services.models.reference import ENOUGH_CYCLES
from core.services.models.scorers import scorer_title
from core.services.models.scoring import Result, ScoreReport, can_rank
from core.services.models.trials import LOSS_MARGINS, Contrast, MeasureChange
from dashboard.components.wording import count, number, percent


@dataclass(frozen=True)
class MeasureFormat:
    """How one measure is named, written and explained."""

    measure: str
    title: str
    write: Callable[[float | None], str]
    meaning: str

    def interval(self, measure: Measure) -> str:
        """The 95% interval, or nothing where it is unknown or has no width."""
        low, high = self.write(measure.low), self.write(measure.high)
        joint = " to " if "−" in low else "–"
        return "" if low == high else f"{low.removesuffix('%')}{joint}{high}"

    def with_interval(self, measure: Measure) -> str:
        """The value, with its interval in brackets."""
        interval = self.interval(measure)
        return self.write(measure.value) + (f" ({interval})" if interval else "")


_days = partial(number, decimals=2)
_share = partial(percent, decimals=1)
_rare_share = partial(percent, decimals=2)

BRIER = MeasureFormat(
    "brier", "Brier score", partial(number, decimals=3), "Squared error; lower is better"
)
FREE = MeasureFormat("free", "Free days", _share, "To avoid: days called free")
WRONGLY_FREE = MeasureFormat(
    "wrongly_free", "Wrongly free", _rare_share, "To avoid: free days that were fertile"
)
ERROR = MeasureFormat("error_days", "Error, days", _days, "Mean absolute error over dated cycles")
FORECAST_COLUMNS = (
    MeasureFormat(
        "sensitivity", "Sensitivity", _share, f"Fertile days found at {SPECIFICITY:.0%} specificity"
    ),
    BRIER,
    FREE,
    WRONGLY_FREE,
    MeasureFormat(
        "named_right", "Named rightly", _share, "To conceive: named days that were fertile"
    ),
    MeasureFormat(
        "cycles_hit", "Cycles hit", _share, "To conceive: cycles with a rightly named day"
    ),
    MeasureFormat("answered", "Answered", _share, "Days with a chance given"),
)
ESTIMATE_COLUMNS = (
    ERROR,
    MeasureFormat("dated", "Dated", _share, "Ovulatory cycles given a day"),
    MeasureFormat("bias_days", "Late by, days", _days, "Mean signed error"),
    MeasureFormat("anovulation_found", "Anovulation found", _share, "Anovulatory cycles called so"),
    MeasureFormat(
        "false_anovulation", "False alarms", _share, "Ovulatory cycles called anovulatory"
    ),
)
AGREEMENT_ROWS = (
    MeasureFormat("mae_days", "Days apart", _days, "Mean absolute difference"),
    MeasureFormat("same_day", "Same day", _share, "Of the cycles that both date"),
    MeasureFormat("within_1", "Within 1 day", _share, "Of the cycles that both date"),
    MeasureFormat("within_2", "Within 2 days", _share, "Of the cycles that both date"),
    MeasureFormat("bias_days", "Later by, days", _days, "The first minus the second, on average"),
    MeasureFormat("kappa_anovulatory", "Kappa", _days, "On anovulation: 1 is full, 0 is by chance"),
)
CONTRAST_COLUMNS = [each for each in FORECAST_COLUMNS if each.measure in LOSS_MARGINS]
FORMATS = {each.measure: each for each in FORECAST_COLUMNS}
# Models differ in the fourth decimal, where their scores look the same.
BRIER_GAP = MeasureFormat("brier", BRIER.title, partial(number, decimals=4), BRIER.meaning)

GROUP_NAMES = {
    EVERYONE: "All cycles",
    "regular": "Regular users",
    "irregular": "Irregular users",
    "no-history": "First cycle",
    "short-history": "1–2 earlier cycles",
    "long-history": "3 or more earlier",
}
AGREEMENT_ONLY = (
    "This shows agreement with a model, not accuracy. That model and any that shares its output "
    "are left out, since none is scored against what it can read."
)
UNKNOWN_COST = "No held-out user has a known ovulation day, so what it loses is unknown."


def small_print(trained_on: str) -> str:
    """What a reader must know of any forecast's scores."""
    return (
        f"The networks were trained on {trained_on}. {NOT_A_CONTRACEPTIVE} It uses readings up "
        "to noon of its day, and its one piece of hindsight is the corrected cycle starts."
    )


def forecasters(group: GroupScores) -> list[str]:
    """The models and scorers that gave a chance for any day."""
    return [name for name, measures in group.measures.items() if measures["answered"].value > 0]


def estimators(group: GroupScores) -> list[str]:
    """The models and scorers that dated any cycle, or found any to be anovulatory."""
    return [
        name
        for name, measures in group.measures.items()
        if measures["dated"].value > 0 or measures["anovulation_found"].value > 0
    ]


def extent(group: GroupScores) -> str:
    """How many cycles and users were scored."""
    ovulatory = count(group.cycles, "ovulatory cycle")
    anovulatory = f"{group.anovulatory_cycles:,} anovulatory"
    return f"{ovulatory} and {anovulatory}, of {count(group.users, 'user')}"


def too_few(group: GroupScores) -> str:
    """Why no model is called best, or nothing if one can be."""
    if can_rank(group):
        return ""
    enough = f"{ENOUGH_CYCLES} ovulatory cycles of {MIN_USERS_FOR_INTERVAL} users"
    return f"Too few to rank the models: that takes {enough}."


def plain_answer(group: GroupScores, model: str) -> list[str]:
    """What a model's forecasts came to for each goal, with no statistician's term."""
    measures, name = group.measures[model], scorer_title(model)
    if measures["free"].value > 0:
        free, wrongly = percent(measures["free"].value), measures["wrongly_free"]
        avoiding = (
            f"{name} called {free} of days free, and "
            f"{WRONGLY_FREE.with_interval(wrongly)} of those were fertile."
        )
    else:
        avoiding = f"{name} called no day free."
    if measures["cycles_hit"].value > 0:
        right, hit = percent(measures["named_right"].value), percent(measures["cycles_hit"].value)
        conceiving = (
            f"For conceiving, {right} of the days that it named as likely were fertile, "
            f"and it named such a day in {hit} of cycles."
        )
    else:
        conceiving = "For conceiving, it named no day that was fertile."
    return [avoiding, conceiving]


def ranking_sentences(group: GroupScores, gap: MeasureFormat) -> list[str]:
    """Which is best by one measure, by how much, and how sure that is."""
    ranking = group.rankings.get(gap.measure)
    if ranking is None or not can_rank(group):
        return []
    best, score = scorer_title(ranking.best), group.measures[ranking.best][gap.measure]
    if gap is ERROR:
        unit = " days"
        sentences = [f"{best} dates ovulation best, {gap.with_interval(score)} days off."]
    else:
        unit = ""
        sentences = [f"{best} forecasts best, with a Brier score of {BRIER.with_interval(score)}."]
    for name, behind in list(ranking.behind.items())[:1]:
        sentences.append(f"{scorer_title(name)} is next, {gap.with_interval(behind)}{unit} behind.")
    close = [scorer_title(name) for name, each in ranking.behind.items() if not each.excludes_zero]
    if close:
        sentences.append(f"The lead over {_listed(close)} could be chance.")
    elif ranking.behind:
        sentences.append("The lead over each of the others is clear.")
    coverage, least = RANKED_BY[gap.measure]
    unranked = [
        scorer_title(name)
        for name, measures in group.measures.items()
        if 0 < measures[coverage].value < least
    ]
    if unranked:
        sentences.append(f"Not ranked, having {coverage} under {least:.0%}: {_listed(unranked)}.")
    return sentences


def result_notes(report: ScoreReport, result: Result) -> list[str]:
    """What was left out of a scoring, and what was withheld from the models."""
    reference = result.reference
    notes = [
        "" if reference.independent else AGREEMENT_ONLY,
        *_reading_notes(reference.withheld, reference.signs_read),
        _unused_note(result.unused_labels),
    ]
    if result.alike:
        notes.append(f"Not ranked, as resting on the same entries: {_listed(list(result.alike))}.")
    if report.skipped_users:
        users = count(report.skipped_users, "user")
        notes.append(f"Left out: {users} that a version of the networks learned from.")
    return [note for note in notes if note]


def comparison_notes(comparison: Comparison) -> list[str]:
    """What two scorers were compared on, and what was left out or withheld."""
    agreement = comparison.agreement
    notes = [
        f"Both label {count(agreement.cycles, 'cycle')} of {count(agreement.users, 'user')}, "
        f"and both date {agreement.cycles_dated:,} of those.",
        *_reading_notes(comparison.withheld, comparison.signs_read),
        _unused_note(comparison.unused_labels),
    ]
    return [note for note in notes if note]


def contrast_rows(contrast: Contrast) -> dict[str, list[MeasureChange]]:
    """By model, its change under each of CONTRAST_COLUMNS."""
    changes = {(change.model, change.measure): change for change in contrast.changes}
    return {
        model: [changes[model, column.measure] for column in CONTRAST_COLUMNS]
        for model, _ in changes
    }


def change_text(change: MeasureChange) -> str:
    """A measure under the active version, and under the other if that differs."""
    write = FORMATS[change.measure].write
    before, after = write(change.before), write(change.after)
    return before if before == after else f"{before} → {after}"


def contrast_note(first: str, second: str, contrast: Contrast) -> str:
    """What two versions were compared on."""
    reference = contrast.reference
    users = count(contrast.users, "simulated user" if contrast.simulated else "user")
    note = (
        f"From {first} to {second}, on the same {count(contrast.cycles, 'cycle')} "
        f"of {users} that neither saw, against {reference.scorer.meaning}."
    )
    if not reference.independent:
        note += " That shows agreement, not accuracy: errors of the estimates stay hidden."
    return " ".join([note, *_reading_notes(reference.withheld, ())])


def loss_sentences(trial: Trial) -> list[str]:
    """Each thing that users would lose if the version became active."""
    if not trial.contrasts:
        return [UNKNOWN_COST]
    sentences = []
    for contrast in trial.contrasts:
        where = ", on simulated users" if contrast.simulated else ""
        others = []
        for loss in contrast.losses:
            if loss.model == COMBINED:
                what = f"{FORMATS[loss.measure].title} of {scorer_title(loss.model)}{where}"
                sentences.append(f"{what}: {change_text(loss)}.")
            else:
                others.append(scorer_title(loss.model))
        if others:
            sentences.append(f"All free days of {_listed(others)}{where}.")
    return sentences


def _reading_notes(withheld: Collection[EntryKind], read: Collection[EntryKind]) -> list[str]:
    notes = []
    if withheld:
        notes.append(
            f"Withheld from the models, as the reference rests on them: {_kinds(withheld)} entries."
        )
    if read:
        notes.append(
            f"The models read {_kinds(read)} entries. If the reference rests on those, they look "
            "better than they would with those entries withheld."
        )
    return notes


def _unused_note(unused: Mapping[str, int]) -> str:
    reasons = [f"{count(times, 'label')} {why}" for why, times in unused.items()]
    return f"Not used: {'; '.join(reasons)}." if reasons else ""


def _kinds(kinds: Collection[EntryKind]) -> str:
    return _listed(sorted(kinds))


def _listed(names: list[str]) -> str:
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last
