"""The work behind the API's calls, apart from HTTP. The Python API does the same on a path."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from core.models.interface import Model
from core.review.analysis import Analysis
from core.services import Store
from core.services.access import Event, log_access
from core.services.analysis.refresh import refresh
from core.services.analysis.users import analysis_of
from core.services.exports import named_user
from core.services.frozen import as_frozen
from core.services.imports.importing import import_files
from core.services.models import comparison, scoring
from core.services.models.label_sets import import_labels
from core.types import Progress, Refusal, no_progress
from dashboard.api.parameters import (
    CompareParameters,
    CycleParameters,
    EvaluateParameters,
    FigureAnswer,
    FigureParameters,
    ImportAnswer,
    ImportParameters,
    ScoresAnswer,
    TimelineParameters,
)
from dashboard.components import scores
from dashboard.components.score_rows import (
    AGREEMENT_HEADINGS,
    SCORE_HEADINGS,
    agreement_rows,
    score_rows,
)
from dashboard.figures import standalone
from dashboard.figures.curves import scale_for
from dashboard.figures.cycle import ChartOptions, cycle_chart
from dashboard.figures.cycle_data import chart_data
from dashboard.figures.user_view import timeline_of, view_of


@dataclass(frozen=True)
class Reader:
    """A call that reads the store and answers in JSON."""

    name: str  # its address under /api/
    answer: Callable[..., BaseModel]  # takes the store, the account's name and the parameters
    parameters: type[BaseModel]
    form: type[BaseModel]  # of the answer


def import_paths(
    store: Store,
    account: str,
    given: ImportParameters,
    paths: Sequence[Path],
    progress: Progress = no_progress,
) -> ImportAnswer:
    """Imports users' data or, if the parameters name a scorer, its labels."""
    options = given.as_options()
    if given.labels:
        return ImportAnswer.of_labels(import_labels(store, paths, given.labels, account, options))
    return ImportAnswer.of(import_files(store, paths, options, account, progress))


def evaluate(
    store: Store, _account: str, given: EvaluateParameters, models: Sequence[Model] = ()
) -> ScoresAnswer:
    """Scores every model against one scorer, or against the store's best reference."""
    store = as_frozen(store, given.frozen)
    report = scoring.evaluate(store, **given.model_dump(exclude={"frozen"}), extra_models=models)
    result = report.preferred
    notes = [
        f"Scored against {result.reference.scorer.meaning}: {scores.extent(result.everyone)}.",
        *scores.result_notes(report, result),
        scores.too_few(result.everyone),
        scores.small_print(report.trained_on),
    ]
    rows = list(score_rows(result))
    return ScoresAnswer(columns=SCORE_HEADINGS, rows=rows, notes=list(filter(None, notes)))


def compare(store: Store, _account: str, given: CompareParameters) -> ScoresAnswer:
    """Says how well two scorers agree."""
    store = as_frozen(store, given.frozen)
    refresh(store, forecasts=False)
    compared = comparison.compare(store, given.first, given.second)
    notes = scores.comparison_notes(compared)
    return ScoresAnswer(columns=AGREEMENT_HEADINGS, rows=agreement_rows(compared), notes=notes)


def cycle_figure(store: Store, account: str, given: CycleParameters) -> FigureAnswer:
    """Draws the cycle that holds a date, as a Plotly figure."""
    store = as_frozen(store, given.frozen)
    analysis = _opened(store, account, given)
    record = analysis.record
    holding = (index for index, cycle in enumerate(record.cycles) if given.date in cycle)
    index = next(holding, None)
    if index is None:
        starts = ", ".join(str(cycle.start) for cycle in record.cycles)
        hint = f"They start on {starts}." if starts else "She has no start of menstruation."
        raise Refusal(f"None of her cycles holds {given.date}. {hint}")
    reviewed = analysis.cycles[index]
    source = given.source or reviewed.results.estimates.source
    scale = scale_for(record.nights[source], given.unit)
    data = chart_data(store, analysis, index, source, given.forecasts)
    options = ChartOptions(scale, given.span_days, fold=not given.all_lanes)
    chart = cycle_chart(record, reviewed, data, options)
    return FigureAnswer(**standalone.cycle_figure(record.user, reviewed, chart))


def timeline_figure(store: Store, account: str, given: TimelineParameters) -> FigureAnswer:
    """Draws a user's record, or a part of it, as a Plotly figure."""
    store = as_frozen(store, given.frozen)
    analysis = _opened(store, account, given)
    dates = {"from": str(given.first), "to": str(given.last)}
    view = view_of(analysis, {"source": given.source or "", "unit": given.unit, **dates})
    timeline = timeline_of(store, view)
    return FigureAnswer(**standalone.timeline_figure(analysis.record.user, timeline))


READERS = (
    Reader("evaluate", evaluate, EvaluateParameters, ScoresAnswer),
    Reader("compare", compare, CompareParameters, ScoresAnswer),
    Reader("figures/cycle", cycle_figure, CycleParameters, FigureAnswer),
    Reader("figures/timeline", timeline_figure, TimelineParameters, FigureAnswer),
)


def _opened(store: Store, account: str, given: FigureParameters) -> Analysis:
    """Her analysis, with a row in the access log."""
    user = named_user(store, given.user)
    analysis = analysis_of(store, user.user_id)
    if given.source and given.source not in analysis.record.nights:
        raise Refusal(f"She has no readings from the source {given.source}.")
    log_access(store, account, Event.OPEN_USER, "figure", user_ids=[user.user_id])
    return analysis
