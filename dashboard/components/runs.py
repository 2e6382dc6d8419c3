"""Runs of training in words, the same on the page and on the command line."""

from core.models.networks.inputs import Input
from core.models.networks.metadata import Metadata
from core.models.registry import COMBINED, model_label
from core.services.models.run_settings import size_of
from core.services.models.trials import Contrast, MeasureChange
from dashboard.components import scores
from dashboard.components.wording import number

SHOWN_LABELS = "Reviewers, else estimates"
POINT_DECIMALS = 2


def settings_of(metadata: Metadata) -> dict[str, str]:
    """How a version was made, by heading. What its file does not say is left out."""
    config, run = metadata.config, metadata.run
    settings = {
        "Networks": ", ".join(config.networks),
        "Inputs": ", ".join(each for each in Input if each not in config.left_out) or "none",
        "Size": size_of(config),
        "Seed": str(metadata.seed),
        "Users": f"{metadata.fitted_users:,} fitted",
    }
    if run:
        settings["Users"] += (
            f", {len(run.tuning_users):,} tuning, {metadata.tested_users:,} held out"
        )
        settings["Start"] = run.start
        settings["Labels"] = run.labels or SHOWN_LABELS.lower()
        settings["Most epochs"] = str(run.epochs)
        settings["Data"] = (
            f"the frozen set {run.frozen_set}" if run.frozen_set else "the live store"
        )
    return settings


def compared_models(change: MeasureChange) -> str:
    """What a change is of: one model, or one network in place of another."""
    return " → ".join(map(model_label, filter(None, [change.in_place_of, change.model])))


def difference_text(change: MeasureChange) -> str:
    """A paired difference with its interval. Shares differ by percentage points."""
    is_brier = change.measure == scores.BRIER.measure
    write = scores.BRIER_GAP.write if is_brier else _points
    value, low, high = map(write, change.difference)
    return value if low == high else f"{value} ({low} to {high})"


def verdict(first: str, second: str, contrast: Contrast) -> str:
    """Which run forecasts better by the recommended model's Brier score, and how sure that is."""
    wanted = (COMBINED, scores.BRIER.measure)
    [change] = [each for each in contrast.changes if (each.model, each.measure) == wanted]
    gap = f"the Brier score of {model_label(COMBINED)} changes by {difference_text(change)}"
    if not change.difference.excludes_zero:
        return f"Neither is shown to forecast better: from {first} to {second}, {gap}."
    better = second if change.difference.value < 0 else first
    return f"{better} forecasts better: from {first} to {second}, {gap}."


def _points(share: float | None) -> str:
    return number(None if share is None else 100 * share, decimals=POINT_DECIMALS)
