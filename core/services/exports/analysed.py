"""The tables that are made from users' analyses."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa

from core.models.forecast import Forecasts
from core.models.reasons import Doubt
from core.review.analysis import Analysis
from core.review.corrected import corrected_entries, labelled_by, labelled_days, last_bleeding_days
from core.services.analysis.forecasts import forecasts_of
from core.services.analysis.users import analyses
from core.services.models.versions import active_ensemble
from core.store.database import Store
from core.types import User

Starts = (
    Mapping[int, Sequence[dt.date]] | None
)  # of the chosen cycles by user key, or None for everything

TEXT, DATE, WHOLE, NUMBER, BOOLEAN = pa.string(), pa.date32(), pa.int32(), pa.float64(), pa.bool_()
COLUMNS = {
    "entries": {"user_id": TEXT, "date": DATE, "kind": TEXT},
    "estimates": {
        "user_id": TEXT,
        "cycle_start": DATE,
        "model": TEXT,
        "ovulation_date": DATE,
        "earliest": DATE,
        "latest": DATE,
        "p_anovulatory": NUMBER,
        "reason": TEXT,
    },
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
    },
}
TABLES = COLUMNS.keys() - {"entries"}  # which need an analysis only when corrected


def rows(store: Store, table: str, people: Sequence[User], starts: Starts) -> pa.RecordBatch:
    schema = pa.schema(COLUMNS[table])
    parts = [pa.RecordBatch.from_pylist([], schema)]
    ensemble = active_ensemble(store) if table == "forecasts" else None
    for analysis in analyses(store, people):
        user = analysis.record.user
        chosen = [
            i
            for i, each in enumerate(analysis.cycles)
            if starts is None or each.cycle.start in starts[user.key]
        ]
        if ensemble:
            made = zip(chosen, forecasts_of(store, analysis, chosen, ensemble), strict=True)
            parts += [
                _forecasts(user, analysis.cycles[i].cycle.start, each, schema) for i, each in made
            ]
        elif found := [(user.user_id, *row) for row in _ROWS[table](analysis, chosen)]:
            parts.append(pa.record_batch(list(zip(*found, strict=True)), schema=schema))
    return pa.concat_batches(parts)


def _entries(analysis: Analysis, chosen: list[int]) -> Iterator[tuple]:
    cycles = [analysis.cycles[index].cycle for index in chosen]
    for entry in corrected_entries(analysis.record):
        if len(chosen) == len(analysis.cycles) or any(entry.date in cycle for cycle in cycles):
            yield entry.date, entry.kind


def _estimates(analysis: Analysis, chosen: list[int]) -> Iterator[tuple]:
    for reviewed in (analysis.cycles[index] for index in chosen):
        for model, estimate in reviewed.results.estimates.by_model.items():
            days = (estimate.day, *(estimate.interval or (None, None)))
            dates = [reviewed.cycle.date_of(day) if day else None for day in days]
            yield reviewed.cycle.start, model, *dates, estimate.p_anovulatory, estimate.reason


def _suggestions(analysis: Analysis, chosen: list[int]) -> Iterator[tuple]:
    for each in dict.fromkeys(
        each for index in chosen for each in analysis.cycles[index].suggestions
    ):
        yield (
            each.kind,
            each.date,
            each.new_date,
            each.end_date,
            round(each.confidence, 4),
            each.reason,
        )


def _training(analysis: Analysis, chosen: list[int]) -> Iterator[tuple]:
    bleeding = last_bleeding_days(analysis.record)
    for reviewed in (analysis.cycles[index] for index in chosen):
        cycle, source = reviewed.cycle, reviewed.results.estimates.source
        nights = (
            analysis.record.nights[source]
            .between(cycle.start, cycle.last_day)
            .night.round(2)
            .tolist()
        )
        label, usable = (
            (reviewed.ovulation_date, reviewed.label, labelled_by(reviewed)),
            not reviewed.unusable,
        )
        for number, day in enumerate(labelled_days(reviewed, bleeding[cycle.start])):
            measured = (
                (None, None) if np.isnan(nights[number]) else (round(nights[number], 2), source)
            )
            fever = any(first <= day.date <= last for first, last in reviewed.fevers)
            yield (
                day.date,
                cycle.start,
                number + 1,
                cycle.length_days,
                day.phase,
                day.fertile,
                *label,
                *measured,
                fever,
                usable,
            )


_ROWS = {
    "entries": _entries,
    "estimates": _estimates,
    "suggestions": _suggestions,
    "training": _training,
}
_REASONS = pa.array([doubt.reason for doubt in Doubt])


def _forecasts(
    user: User, start: dt.date, forecasts: Forecasts, schema: pa.Schema
) -> pa.RecordBatch:
    mornings, first = forecasts.mornings.ravel(), np.datetime64(start)
    model, day = np.divmod(np.arange(len(mornings)), forecasts.mornings.shape[1])
    p_fertile, p_none = (
        pa.array(mornings[name].astype(float).round(3), from_pandas=True)
        for name in ("p_fertile", "p_none")
    )
    columns = [
        *(pa.repeat(user.user_id, len(day)), pa.repeat(start, len(day)), first + day),
        *(pa.array(forecasts.models).take(model), model == 0),
        pa.array(first + mornings["day"].astype(int) - 1, mask=mornings["day"] == 0),
        *(
            p_fertile,
            mornings["fertile_avoid"],
            mornings["fertile_conceive"],
            p_none,
            _REASONS.take(mornings["doubt"]),
        ),
    ]
    return pa.record_batch(columns, schema=schema)
