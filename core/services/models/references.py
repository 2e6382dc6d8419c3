"""What models are held against: a truth file, reviewers' own days, or the algorithm's estimates."""

import csv
import datetime as dt
import json
from collections.abc import Iterable, Mapping
from enum import StrEnum
from pathlib import Path

from core.models.ensemble import COMBINED, MODELS
from core.models.estimates import RECOMMENDED, digest
from core.models.training.examples import ANOVULATORY
from core.review.analysis import Analysis, Provenance, ReviewedCycle
from core.settings import MAX_USABLE_DAYS
from core.simulate import SimulatedUser
from core.store.database import Store
from core.types import Flag, Refusal

TRUTH_COLUMNS = ("user_id", "cycle_start", "ovulation_date")
AS_WRITTEN = {"keep_default_na": False, "skip_blank_lines": False, "index_col": False}
KEPT_TRUTH = "simulated_truth"

Truth = Mapping[str, int]  # the ovulation day by `truth_key`
Labels = dict[int, int]  # the ovulation day by the index of the user's cycle


class Reference(StrEnum):
    """Most independent first."""

    TRUTH = "truth"
    REVIEWERS = "reviewers"
    ALGORITHM = "algorithm"

    @property
    def models(self) -> tuple[str, ...]:
        """Those that can be scored against it: none against its own output."""
        own = (RECOMMENDED, COMBINED) if self is Reference.ALGORITHM else ()
        return tuple(model for model in MODELS if model not in own)


def truth_key(user_id: str, start: dt.date) -> str:
    return digest(user_id, start.isoformat())


def read_truth(path: Path) -> Truth:
    import pandas as pd

    try:
        table = pd.read_csv(
            path, sep=None, engine="python", encoding="utf-8-sig", dtype=str, **AS_WRITTEN
        )
    except (ValueError, csv.Error) as error:
        raise Refusal(f"{path} cannot be read as a table: {error}") from error
    table = table.rename(columns=lambda heading: heading.strip().lower())
    if not set(TRUTH_COLUMNS) <= set(table.columns):
        raise Refusal(f"{path} must be a CSV file with the columns {', '.join(TRUTH_COLUMNS)}.")
    cells = table[list(TRUTH_COLUMNS)].fillna("").map(str.strip)
    truth = []
    for row, *values in cells[cells.any(axis=1)].itertuples():
        try:
            truth.append(_truth_row(*values))
        except ValueError as error:
            raise Refusal(
                f"{path}, line {row + 2}: {error}. Dates are written 2026-03-12."
            ) from error
    return dict(truth)


def keep_truth(store: Store, users: Iterable[SimulatedUser]) -> None:
    """For the demo, whose models can then be scored against what really happened."""
    truth = {
        truth_key(one.user.user_id, cycle.start): _day(cycle.start, cycle.ovulation_date)
        for one in users
        for cycle in one.truth.cycles
        if cycle.settled
    }
    store.set_setting(KEPT_TRUTH, json.dumps(truth))


def kept_truth(store: Store) -> Truth:
    return json.loads(store.setting(KEPT_TRUTH) or "{}")


def labels(analysis: Analysis, reference: Reference, truth: Truth) -> Labels:
    days = (
        _label(analysis.record.user.user_id, reviewed, reference, truth)
        for reviewed in analysis.cycles
    )
    return {
        index: day for index, day in enumerate(days) if day is not None and day <= MAX_USABLE_DAYS
    }


def training_labels(analysis: Analysis) -> Labels:
    """Of her usable cycles: the reviewer's day where there is one, else the estimate."""
    days = {
        index: _shown_day(reviewed)
        for index, reviewed in enumerate(analysis.cycles)
        if not reviewed.unusable
    }
    return {index: day for index, day in days.items() if day is not None}


def _label(user_id: str, reviewed: ReviewedCycle, reference: Reference, truth: Truth) -> int | None:
    if reference is Reference.TRUTH:
        return truth.get(truth_key(user_id, reviewed.cycle.start))
    set_aside = reviewed.verdict.flags & {Flag.EXCLUDED, Flag.HARDWARE_FAULT}
    if set_aside or (reviewed.unusable and not reviewed.cycle.open):
        return None
    # A day that a reviewer only confirmed is still the algorithm's.
    is_reviewers = reviewed.provenance is Provenance.REVIEWER
    return _shown_day(reviewed) if is_reviewers == (reference is Reference.REVIEWERS) else None


def _shown_day(reviewed: ReviewedCycle) -> int | None:
    known = reviewed.ovulation_date or reviewed.anovulatory
    return _day(reviewed.cycle.start, reviewed.ovulation_date) if known else None


def _day(start: dt.date, ovulation: dt.date | None) -> int:
    return (ovulation - start).days + 1 if ovulation else ANOVULATORY


def _truth_row(user_id: str, start_text: str, ovulation_text: str) -> tuple[str, int]:
    start = dt.date.fromisoformat(start_text)
    ovulation = dt.date.fromisoformat(ovulation_text) if ovulation_text else None
    if ovulation and ovulation < start:
        raise ValueError("ovulation comes before the start of its cycle")
    return truth_key(user_id, start), _day(start, ovulation)
