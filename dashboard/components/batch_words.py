"""Batches in words, for the page, the command line and the report."""

from core.review.batches import BatchRule
from core.services.review.batches import Accepted, Batch, BatchPreview
from core.services.review.checking import error_rate
from dashboard.components.review_words import SUGGESTION_NAMES
from dashboard.components.wording import count, percent


def rule_words(rule: BatchRule) -> str:
    """A rule, such as "missing start, fever; confidence 0.9 or more"."""
    kinds = ", ".join(SUGGESTION_NAMES[kind].lower() for kind in rule.kinds)
    return f"{kinds}; confidence {rule.min_confidence:g} or more"


def preview_sentences(previewed: BatchPreview) -> list[str]:
    """What accepting would do, and what it would leave."""
    counts = previewed.counts
    sentences = ["No suggestion that can be accepted meets this rule."]
    if counts:
        cycles, users = previewed.cycles_touched, len(previewed.changes)
        kinds = [f"{SUGGESTION_NAMES[kind]}: {times:,}." for kind, times in counts.most_common()]
        total = count(counts.total(), "suggestion")
        sentences = [f"{total} in {count(cycles, 'cycle')} of {count(users, 'user')}.", *kinds]
    if previewed.left_open:
        sentences.append(f"Skipped, in cycles that a person has decided: {previewed.left_open:,}.")
    return sentences


def accepted_words(accepted: Accepted) -> str:
    """What an accept did."""
    batch = accepted.batch
    words = f"Accepted {count(batch.accepted, 'suggestion')} as batch {batch.step}."
    if accepted.skipped_users:
        skipped = count(accepted.skipped_users, "user")
        words += f" Skipped {skipped} on whom somebody has decided since the preview."
    return words


def undone_words(undone: int, batch: Batch) -> str:
    """What undoing did, given the batch as it is afterwards."""
    words = f"Undid {count(undone, 'decision')}."
    if batch.in_force:
        words += f" Kept {batch.in_force:,} in cycles that a person has decided since."
    return words


def error_words(batch: Batch) -> str:
    """The error rate, such as "1 of 24 wrong: 4.2% (95% interval 0.1% to 21.1%)"."""
    rate = error_rate(batch)
    if rate is None:
        return "not checked"
    found = f"{batch.wrong:,} of {batch.checked:,} wrong: {percent(rate.share, 1)}"
    if batch.checked == batch.accepted:
        return found
    return f"{found} (95% interval {percent(rate.low, 1)} to {percent(rate.high, 1)})"
