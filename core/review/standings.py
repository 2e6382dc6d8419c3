"""Where each cycle of a blind round stands, and the label that follows from that."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from core.review.analysis import Provenance, ReviewedCycle
from core.review.rounds import AnswerKind, ReaderAnswer, Round, SampledCycle, consensus, disagree


class Standing(StrEnum):
    """Where one cycle of a round stands. The values are shown, in this order."""

    DISPUTED = "To adjudicate"
    ADJUDICATED = "Adjudicated"
    AGREED = "Agreed"
    UNREAD = "Fewer than two answers"
    LEFT_OUT = "Left out"  # excluded, a hardware fault, or no longer a cycle


@dataclass(frozen=True)
class CycleOutcome:
    """One sampled cycle with its readers' answers, and the label that they lead to."""

    sampled: SampledCycle
    answers: Mapping[str, ReaderAnswer]  # by reader
    standing: Standing
    settled: ReaderAnswer | None = None


def outcome_of(
    read: Round, sampled: SampledCycle, answers: Mapping[str, ReaderAnswer], now: ReviewedCycle
) -> CycleOutcome:
    """What the answers that were handed in come to, given the cycle as it is now."""
    if len(answers) < 2:
        return CycleOutcome(sampled, answers, Standing.UNREAD)
    if _is_adjudicated(read, answers, now):
        return CycleOutcome(sampled, answers, Standing.ADJUDICATED, _ruling(sampled, now))
    if disagree(answers.values(), read.tolerance_days):
        return CycleOutcome(sampled, answers, Standing.DISPUTED)
    return CycleOutcome(sampled, answers, Standing.AGREED, consensus(answers.values()))


def _is_adjudicated(read: Round, answers: Mapping[str, ReaderAnswer], now: ReviewedCycle) -> bool:
    """Whether the cycle's label is an adjudicator's own, given once she could see the answers."""
    decision = now.verdict.ovulation
    if not decision or now.provenance is not Provenance.REVIEWER:
        return False
    last_handed_in = max(filter(None, (read.readers[reader] for reader in answers)))
    return decision.account in read.adjudicators and decision.made_at >= last_handed_in


def _ruling(sampled: SampledCycle, now: ReviewedCycle) -> ReaderAnswer:
    if now.ovulation_date:
        return ReaderAnswer(AnswerKind.OVULATION, sampled.cycle.day_of(now.ovulation_date))
    return ReaderAnswer(AnswerKind.ANOVULATORY if now.anovulatory else AnswerKind.CANNOT_TELL)
