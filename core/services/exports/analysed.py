"""The tables that are made from users' analyses."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa

from core.models.forecast import Forecasts
from core.models.reasons import LIKELY_OVER, cannot_tell, why_fertile
from core.review.analysis import Analysis, ReviewedCycle
from core.review.corrected import (
    corrected_entries,
    corrected_entries_of,
    labelled_by,
    labelled_days,
    menses,
)
from core.services.analysis.forecasts import forecasts_of
from core.services.analysis.users import analyses
from core.services.models.scorers import Scorers
from core.store.database import Store
from core.store.frozen.sets import estimated_by
from core.types import Refusal, User

# The starts of the chosen cycles by user key, or None for all cycles.
Starts = Mapping[int, Sequence[dt.date]] | None

TEXT, DATE, WHOLE, NUMBER, BOOLEAN = pa.string(), pa.date32(), pa.int32(), pa.float64(), pa.bool_()
COLUMNS = {
    "entries": {
        "user_id": TEXT,
        "date": DATE,
        "kind": TEXT,
        "value": TEXT,
        "unit": TEXT,
        "end_date": DATE,
    },
    "estimates": {
        "user_id": TEXT,
        "cycle_start": DATE,
        "model": TEXT,
        "ovulation_date": DATE,
        "earliest": DATE,
        "latest": DATE,
        "p_anovulatory": NUMBER,
        "reason": TEXT,
        "rival_date": DATE,
    },
    "labels": {"user_id": TEXT, "cycle_start": DATE, "scorer": TEXT, "ovulation_date": DATE},
    "suggestions": {
        "user_id": TEXT,
        "kind": TEXT,
        "date": DATE,
        "new_date": DATE,
        "end_date": DATE,
        "confidence": NUMBER,
        "reason": TEXT,
    },
    "training": {
        "user_id": TEXT,
        "date": DATE,
        "cycle_start": DATE,
        "cycle_day": WHOLE,
        "length_days": WHOLE,
        "phase": TEXT,
        "fertile": BOOLEAN,
        "ovulation_date": DATE,
        "label": TEXT,
        "labelled_by": TEXT,
        "night_temperature": NUMBER,
        "source": TEXT,
        "fever": BOOLEAN,
        "usable": BOOLEAN,
        "disturbance": TEXT,
    },
    "forecasts": {
        "user_id": TEXT,
        "cycle_start": DATE,
        "as_of": DATE,
        "model": TEXT,
        "recommended": BOOLEAN,
        "ovulation_date": DATE,
        "p_fertile": NUMBER,
        "fertile_avoid": BOOLEAN,
        "fertile_conceive": BOOLEAN,
        "p_anovulatory": NUMBER,
        "cannot_tell": TEXT,
        "why_fertile": TEXT,
    },
}
TABLES = COLUMNS.keys() - {"entries"}  # entries need an analysis only when corrected


def rows(store: Store, table: str, people: Sequence[User], starts: Starts) -> pa.RecordBatch:
    """The table's rows for the chosen cycles of these users."""
    parts = [pa.RecordBatch.from_pylist([], pa.schema(COLUMNS[table]))]
    done = 0
    for analysis in analyses(store, people):
        chosen = [
            index
            for index, reviewed in enumerate(analysis.cycles)
            if starts is None or reviewed.cycle.start in starts[analysis.record.user.key]
        ]
        parts += _her_batches(store, table, analysis, chosen)
        done += 1
    if done < len(people):
        raise Refusal("A user’s analysis failed just now. Export again, and she is left out.")
    return pa.concat_batches(parts)


def _her_batches(
    store: Store, table: str, analysis: Analysis, chosen: list[int]
) -> Iterator[pa.RecordBatch]:
    user, schema = analysis.record.user, pa.schema(COLUMNS[table])
    if table == "forecasts":
        if chosen:
            starts = [analysis.cycles[index].cycle.start for index in chosen]
            yield _forecasts(user, starts, forecasts_of(store, analysis, chosen), schema)
        return
    if found := [(user.user_id, *row) for row in _rows_of(store, table, analysis, chosen)]:
        columns = list(zip(*found, strict=True))
        yield pa.record_batch(columns, schema=schema)


def _rows_of(store: Store, table: str, analysis: Analysis, chosen: list[int]) -> Iterator[tuple]:
    if table == "labels":
        return _labels(Scorers.of(store), analysis, chosen)
    if table == "training":
        return _training(estimated_by(store), analysis, chosen)
    return _ROWS[table](analysis, chosen)


def _entries(analysis: Analysis, chosen: list[int]) -> Iterator[tuple]:
    if len(chosen) == len(analysis.cycles):
        entries = corrected_entries(analysis.record)
    else:
        cycles = [analysis.cycles[index].cycle for index in chosen]
        entries = corrected_entries_of(analysis.record, cycles)
    for entry in entries:
        value, unit = entry.word or None, None
        if entry.amount is not None and (quantity := entry.kind.traits.quantity):
            value, unit = str(entry.amount), quantity.unit
        yield entry.date, entry.kind, value, unit, entry.end_date


def _estimates(analysis: Analysis, chosen: list[int]) -> Iterator[tuple]:
    for index in chosen:
        cycle = analysis.cycles[index].cycle
        for model, estimate in analysis.cycles[index].results.estimates.by_model.items():
            earliest, latest = estimate.interval or (None, None)
            days = (estimate.day, earliest, latest, estimate.rival_day)
            *dates, rival_date = (cycle.date_of(day) if day else None for day in days)
            yield cycle.start, model, *dates, estimate.p_anovulatory, estimate.reason, rival_date


def _labels(scorers: Scorers, analysis: Analysis, chosen: list[int]) -> Iterator[tuple]:
    starts = {analysis.cycles[index].cycle.start for index in chosen}
    return (row for row in scorers.label_rows(analysis) if row[0] in starts)


def _suggestions(analysis: Analysis, chosen: list[int]) -> Iterator[tuple]:
    shown = (each for index in chosen for each in analysis.cycles[index].suggestions)
    for each in dict.fromkeys(shown):
        confidence = round(each.confidence, 4)
        yield each.kind, each.date, each.new_date, each.end_date, confidence, each.reason


def _training(model: str, analysis: Analysis, chosen: list[int]) -> Iterator[tuple]:
    periods = menses(analysis.record)
    for index in chosen:
        reviewed = analysis.cycles[index]
        cycle, source = reviewed.cycle, reviewed.results.estimates.source
        nights = analysis.record.nights[source].between(cycle.start, cycle.last_day)
        ovulation_date = None if reviewed.rival_date else reviewed.ovulation_date
        label = (ovulation_date, reviewed.provenance, labelled_by(reviewed, model))
        usable = not reviewed.unusable
        days = labelled_days(reviewed, periods[index][1])
        for day, celsius in zip(days, nights.night.tolist(), strict=True):
            place = (day.date, cycle.start, cycle.day_of(day.date), cycle.length_days)
            measured = (None, None) if np.isnan(celsius) else (round(celsius, 2), source)
            fever = any(first <= day.date <= last for first, last in reviewed.fevers)
            disturbance = _disturbance_on(reviewed, day.date)
            yield *place, day.phase, day.fertile, *label, *measured, fever, usable, disturbance


def _disturbance_on(reviewed: ReviewedCycle, date: dt.date) -> str | None:
    marked = (each.kind for each in reviewed.disturbances if each.first <= date <= each.last)
    return next(marked, None)


_ROWS = {
    "entries": _entries,
    "estimates": _estimates,
    "suggestions": _suggestions,
}


def _forecasts(
    user: User, starts: Sequence[dt.date], forecasts: Sequence[Forecasts], schema: pa.Schema
) -> pa.RecordBatch:
    """One user's rows, made a column at a time, since an archive has millions."""
    shapes = [each.mornings.shape for each in forecasts]
    mornings = np.concatenate([each.mornings.ravel() for each in forecasts])
    model, days_in = np.hstack([np.indices(shape).reshape(2, -1) for shape in shapes])
    first = np.repeat(np.array(starts, "M8[D]"), np.prod(shapes, axis=1))
    ovulation_dates = first + mornings["day"].astype(int) - 1
    columns = {
        "user_id": pa.repeat(user.user_id, len(mornings)),
        "cycle_start": first,
        "as_of": first + days_in,
        "model": pa.array(forecasts[0].models).take(model),
        "recommended": model == 0,
        "ovulation_date": pa.array(ovulation_dates, mask=mornings["day"] == 0),
        "p_fertile": _chances(mornings["p_fertile"]),
        "fertile_avoid": mornings["fertile_avoid"],
        "fertile_conceive": mornings["fertile_conceive"],
        "p_anovulatory": _chances(mornings["p_none"]),
        **_reasons(mornings, forecasts[0].models, model),
    }
    return pa.record_batch(columns, schema=schema)


def _chances(values: np.ndarray) -> pa.Array:
    return pa.array(values.astype(float).round(3), from_pandas=True)


def _reasons(mornings: np.ndarray, models: Sequence[str], model: np.ndarray) -> dict[str, pa.Array]:
    """The columns of reasons. `model` is each morning's place in `models`.

    Each distinct case is asked for once. Of `p_over`, a reason depends only on which half.
    """
    booleans = (mornings["fertile_avoid"], mornings["p_over"] < LIKELY_OVER, mornings["day"] > 0)
    sizes = (2, 2, 2, 256, 256, len(models))
    codes = np.ravel_multi_index((*booleans, mornings["sign"], mornings["doubt"], model), sizes)
    _, firsts, case = np.unique(codes, return_index=True, return_inverse=True)
    examples = [(mornings[first], models[model[first]]) for first in firsts]
    return {
        "cannot_tell": pa.array([cannot_tell(*each) for each in examples]).take(case),
        "why_fertile": pa.array([why_fertile(*each) for each in examples]).take(case),
    }
