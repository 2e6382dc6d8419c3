"""Accepting one user's suggestions in bulk, and undoing that, without overruling any person."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from core.cycles import Cycle, in_force
from core.review.analysis import FLAG_FOR, Analysis
from core.review.decisions import accepting, prepare, seen_in, touched
from core.review.loading import advance
from core.review.undoing import in_step
from core.types import Action, Decision, Refusal, Suggestion, SuggestionKind


@dataclass(frozen=True)
class BatchRule:
    """Which suggestions a batch accepts."""

    kinds: tuple[SuggestionKind, ...]
    min_confidence: float

    def __post_init__(self) -> None:
        if not self.kinds:
            raise Refusal("Choose at least one kind of suggestion.")
        if not 0 <= self.min_confidence <= 1:
            raise Refusal("A confidence lies from 0 to 1, such as 0.9.")

    def matching(self, analysis: Analysis) -> list[Suggestion]:
        """Her open suggestions that meet the rule, the most confident first."""
        chosen = [
            each
            for each in analysis.suggestions
            if each.kind in self.kinds and each.confidence >= self.min_confidence
        ]
        return sorted(chosen, key=lambda each: -each.confidence)


def accept_all(analysis: Analysis, rule: BatchRule) -> tuple[list[Decision], Analysis]:
    """The automatic decisions that the rule leads to, and her analysis after them.

    Mending one start changes the evidence on others, so her record is judged again after each
    pass, until a pass finds nothing.
    """
    accepted: list[Decision] = []
    while drafts := list(_one_pass(analysis, rule)):
        first_id = analysis.record.last_decision_id + 1
        numbered = [replace(each, id=number) for number, each in enumerate(drafts, first_id)]
        analysis = advance(analysis, numbered)
        accepted += numbered
    return accepted, analysis


def cycles_touched(analysis: Analysis, decisions: Sequence[Decision]) -> set[Cycle]:
    """The cycles that any of these decisions is about."""
    return {reviewed.cycle for each in decisions for reviewed in touched(analysis, each)}


def decided_cycles(analysis: Analysis, after_id: int = 0) -> set[Cycle]:
    """The cycles on which a person's decision stands, or where one undid an automatic one."""
    log = analysis.record.decisions
    by_people = [each for each in log if not each.automatic and each.id > after_id]
    standing = [each for each in in_force(by_people) if each.action is not Action.ASSESS]
    undone = {each.undoes for each in by_people}
    overruled = [each for each in log if each.automatic and each.id in undone]
    return cycles_touched(analysis, [*standing, *overruled])


def built_upon(analysis: Analysis, step: int) -> list[Decision]:
    """Her decisions of a batch that stand in cycles which a person has decided since."""
    decided = decided_cycles(analysis, after_id=step)
    return [each for each in in_step(analysis, step) if cycles_touched(analysis, [each]) & decided]


def _one_pass(analysis: Analysis, rule: BatchRule) -> Iterator[Decision]:
    """Decisions that share no cycle, so that none can contradict another."""
    taken, seen = decided_cycles(analysis), seen_in(analysis)
    is_reshaped = False
    # A flag is about a whole cycle, so it waits until her starts and marks are settled.
    for suggestion in sorted(rule.matching(analysis), key=lambda each: each.kind in FLAG_FOR):
        is_flag = suggestion.kind in FLAG_FOR
        draft = replace(accepting(suggestion), automatic=True)
        cycles = cycles_touched(analysis, [draft])
        if cycles & taken or (is_flag and is_reshaped):
            continue
        try:
            yield from prepare(analysis, draft, seen)
        except Refusal:  # as it would be for a reviewer
            continue
        taken |= cycles
        is_reshaped = not is_flag
