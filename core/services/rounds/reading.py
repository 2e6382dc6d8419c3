"""A reader's side of a round: what she is shown, her answers, and handing them in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from core.cycles import Cycle
from core.entries import EntryKind
from core.record import Record, build_record
from core.review.rounds import AnswerKind, ReaderAnswer, Round, SampledCycle
from core.services.analysis.users import analysis_of
from core.store import rounds as sql
from core.store.access import Event, log_access
from core.store.database import Store
from core.store.rounds import is_blind
from core.types import DAY, Refusal

__all__ = [
    "Assignment",
    "assignment_in",
    "blinded_record",
    "close_round",
    "give_answer",
    "hand_in",
    "is_blind",
    "rounds_to_read",
]

# Any other kind could date ovulation: a test, a scan, a sign, a drug, even intercourse.
SHOWN_KINDS = frozenset(
    {
        EntryKind.MENSTRUATION,
        EntryKind.SPOTTING,
        *(kind for kind in EntryKind if kind.traits.confounds),
    }
)


@dataclass(frozen=True)
class Assignment:
    """One reader's work in one round."""

    round: Round
    sample: Sequence[SampledCycle]
    answers: Mapping[int, ReaderAnswer]  # her own by the cycle's number, oldest first

    def sampled(self, number: int) -> SampledCycle | None:
        """The cycle of this number, unless its user has left the store."""
        return next((each for each in self.sample if each.number == number), None)

    def unanswered_after(self, number: int) -> SampledCycle | None:
        """The next cycle that she has yet to answer. Those that she skipped come last."""
        left = [each for each in self.sample if each.number not in self.answers]
        return min(left, key=lambda each: each.number <= number, default=None)


def rounds_to_read(store: Store, reader: str) -> list[Round]:
    """The rounds in which she has yet to hand in, oldest first."""
    rounds = sql.all_rounds(store)
    return [each for each in rounds if reader in each.readers and not each.readers[reader]]


def assignment_in(store: Store, name: str, reader: str) -> Assignment:
    """Her work in a round, or a refusal if she is not reading in it now."""
    for each in rounds_to_read(store, reader):
        if each.name == name:
            answers = sql.answers_of(store, each.id, [reader])
            hers = {number: by_reader[reader] for number, by_reader in answers.items()}
            return Assignment(each, sql.sample_of(store, each.id), hers)
    raise Refusal("You have handed in, or the round has been closed. Your answers are final.")


def blinded_record(store: Store, sampled: SampledCycle) -> Record:
    """A user's record as a reader sees it: no decision, few entries, and the cycle as sampled."""
    whole = analysis_of(store, sampled.user_id).record
    entries = [each for each in whole.entries if each.kind in SHOWN_KINDS]
    record = build_record(whole.user, entries, (), whole.summaries)
    next_start = sampled.cycle.last_day + DAY
    return replace(record, cycles=(sampled.cycle, Cycle(next_start, next_start, open=True)))


def give_answer(
    store: Store, name: str, reader: str, number: int, answer: ReaderAnswer | None
) -> None:
    """Saves her answer in place of any that she gave before. None takes that one back."""
    with store.write() as cursor:
        assignment = assignment_in(store, name, reader)
        sampled = assignment.sampled(number)
        if sampled is None:
            raise Refusal("That cycle is no longer in the round.")
        if answer and answer.kind is not AnswerKind.OVULATION:
            answer = ReaderAnswer(answer.kind)
        elif answer and not 1 <= (answer.day or 0) <= sampled.cycle.days:
            raise Refusal("The ovulation day must lie inside this cycle.")
        sql.save_answer(cursor, assignment.round.id, sampled, reader, answer)


def hand_in(store: Store, read: Round, reader: str) -> None:
    """Makes her answers final and a scorer's labels, and ends her blindness in this round."""
    if reader not in read.readers:
        raise Refusal(f"You are not a reader in {read.name}.")
    if read.readers[reader]:
        return
    with store.long_write() as cursor:  # as for any new labels
        sql.publish_answers(cursor, read, reader)
    log_access(store, reader, Event.ACCOUNT_CHANGE, f"Handed in the blind round {read.name}")


def close_round(store: Store, read: Round, by: str) -> None:
    """Ends the reading, and hands in for every reader who has not."""
    if read.closed_at:
        return
    with store.long_write() as cursor:
        for reader in read.readers:
            sql.publish_answers(cursor, read, reader)
        sql.mark_closed(cursor, read.id)
    log_access(store, by, Event.ACCOUNT_CHANGE, f"Closed the blind round {read.name}")
