"""Frozen sets in words, the same on the page and on the command line."""

from core.services.frozen import SetSummary
from dashboard.components.wording import count

UPGRADED = (
    "The models have been upgraded since the set was frozen. It keeps its estimates and forecasts, "
    "but training, and scores with entries withheld, run the new models."
)


def contents(summary: SetSummary) -> str:
    """What a set holds."""
    counts = summary.counts
    return (
        f"{count(counts.users, 'user')} and {count(counts.cycles, 'cycle')}, of which "
        f"{counts.usable_cycles:,} usable. Networks: {summary.frozen.active_version}."
    )


def warnings(summary: SetSummary) -> list[str]:
    """Why a set may not give the results that it gave, or would have given, when it was made."""
    frozen, unforecast = summary.frozen, summary.counts.unforecast_cycles
    sentences = []
    if frozen.erased_users:
        sentences.append(
            f"Changed by the erasure of {count(frozen.erased_users, 'user')}: its results are no "
            "longer those that its hash names."
        )
    if summary.models_upgraded:
        sentences.append(UPGRADED)
    if unforecast and summary.models_upgraded:
        sentences.append(f"The forecasts of {count(unforecast, 'cycle')} were never made.")
    elif unforecast:
        sentences.append(
            f"The forecasts of {count(unforecast, 'cycle')} are made when first used, or when "
            "the store is next served. Do either before you upgrade Cyclescope."
        )
    return sentences


def differences(summary: SetSummary) -> list[str]:
    """Each way in which the store differs from the set today."""
    counts = summary.counts
    counted = [
        (counts.new_imports, "import", "added"),
        (counts.imports_taken_back, "import", "taken back"),
        (counts.new_decisions, "decision", "made"),
        (counts.new_hand_ins, "blind reading", "handed in"),
        (counts.new_goal_edits, "change", "to a goal or tags"),
        (counts.new_users, "user", "added"),
        (counts.users_gone, "user", "gone"),
        (counts.new_cycles, "cycle", "added"),
        (counts.cycles_gone, "cycle", "gone"),
        (counts.other_lengths, "cycle", "with another length"),
        (counts.other_ovulations, "cycle", "with another ovulation day"),
        (counts.other_usability, "cycle", "now on the other side of the inclusion funnel"),
    ]
    phrases = [f"{count(times, noun)} {what}" for times, noun, what in counted if times]
    if summary.other_limits:
        phrases.append("other limits in the inclusion funnel")
    if summary.other_active_version:
        phrases.append(f"the networks {summary.other_active_version} are active")
    return phrases
