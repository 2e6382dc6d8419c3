"""Rounds of blind reading: their samples, readers and answers."""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import starmap

from core.cycles import Cycle
from core.review.rounds import AnswerKind, ReaderAnswer, Round, SampledCycle
from core.store.database import Cursor, Store, utc_now
from core.store.kept import ELSEWHERE
from core.store.labels import NO_IMPORT
from core.store.queue import CycleFilter
from core.store.rows import append
from core.types import Refusal

Candidate = tuple[int, dt.date, dt.date]  # a user's key, and a cycle's start and last day
Answers = dict[int, dict[str, ReaderAnswer]]  # by the cycle's number, and then by reader


def all_rounds(store: Store) -> list[Round]:
    """Returns the rounds, oldest first."""
    query = """
        SELECT rounds.*, readers FROM rounds JOIN (
            SELECT round_id, list((account, handed_in_at) ORDER BY account) AS readers
            FROM round_readers GROUP BY round_id
        ) USING (round_id) ORDER BY round_id"""
    rows = store.read().execute(query).fetchall()
    return [replace(each, readers=dict(each.readers)) for each in starmap(Round, rows)]


def find_round(store: Store, name: str) -> Round:
    """The round of this name, or a refusal."""
    for each in all_rounds(store):
        if each.name == name:
            return each
    raise Refusal(f"There is no round named “{name}”.")


def is_blind(store: Store, account: str) -> bool:
    """Whether the account is a reader who has yet to hand in."""
    query = "SELECT account FROM round_readers WHERE handed_in_at IS NULL"
    return (account,) in store.kept(
        ELSEWHERE, query, lambda: store.read().execute(query).fetchall()
    )


def candidates(store: Store, chosen: CycleFilter) -> list[Candidate]:
    """The closed cycles that a filter chooses, in an order that no import's order changes."""
    where, parameters = chosen.where()
    query = f"""SELECT user_key, cycle_start, last_day
        FROM (FROM cycles WHERE {where} AND length_days IS NOT NULL) JOIN users USING (user_key)
        ORDER BY user_id, cycle_start"""
    return store.read().execute(query, parameters).fetchall()


def add_round(cursor: Cursor, new: Round, sample: Sequence[Candidate]) -> None:
    """Stores a round with its sample, which is in the order of reading."""
    settings = [new.id, new.name, new.chosen_by, new.seed, new.tolerance_days, new.adjudicators]
    cursor.execute(
        "INSERT INTO rounds VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL)",
        [*settings, new.account, new.made_at],
    )
    cursor.execute(
        "INSERT INTO round_readers SELECT ?, unnest(?), NULL", [new.id, list(new.readers)]
    )
    rows = [
        {"round_id": new.id, "number": number, "key": key, "start": start, "last_day": last_day}
        for number, (key, start, last_day) in enumerate(sample, 1)
    ]
    append(cursor, "round_cycles", rows)


def sample_of(store: Store, round_id: int) -> list[SampledCycle]:
    """A round's cycles in order, without those of users who have left the store."""
    query = """SELECT number, user_key, user_id, cycle_start, last_day
        FROM round_cycles JOIN users USING (user_key) WHERE round_id = ? ORDER BY number"""
    rows = store.read().execute(query, [round_id]).fetchall()
    return [
        SampledCycle(number, key, user_id, Cycle(start, last_day))
        for number, key, user_id, start, last_day in rows
    ]


def present_starts(store: Store, sample: Sequence[SampledCycle]) -> list[tuple[int, dt.date]]:
    """The user's key and start of each cycle that now holds a sampled one's middle day."""
    query = """SELECT user_key, cycle_start FROM cycles
        JOIN (SELECT unnest(?::INTEGER[]) AS user_key, unnest(?::DATE[]) AS day) USING (user_key)
        WHERE day BETWEEN cycle_start AND last_day"""
    keys, days = [each.user_key for each in sample], [each.middle_day for each in sample]
    return store.read().execute(query, [keys, days]).fetchall()


def answers_of(store: Store, round_id: int, readers: Sequence[str]) -> Answers:
    """These readers' answers in a round, oldest first."""
    query = """SELECT number, account, kind, day FROM round_answers SEMI JOIN users USING (user_key)
        WHERE round_id = ? AND list_contains(?::VARCHAR[], account) ORDER BY made_at"""
    result: Answers = defaultdict(dict)
    rows = store.read().execute(query, [round_id, list(readers)]).fetchall()
    for number, account, kind, day in rows:
        result[number][account] = ReaderAnswer(AnswerKind(kind), day)
    return dict(result)


def save_answer(
    cursor: Cursor, round_id: int, sampled: SampledCycle, reader: str, answer: ReaderAnswer | None
) -> None:
    """Stores a reader's answer in place of her last for that cycle. None only removes that."""
    cursor.execute(
        "DELETE FROM round_answers WHERE round_id = ? AND number = ? AND account = ?",
        [round_id, sampled.number, reader],
    )
    if answer:
        said = [answer.kind.value, answer.day, utc_now()]
        cursor.execute(
            "INSERT INTO round_answers VALUES (?, ?, ?, ?, ?, ?, ?)",
            [round_id, sampled.number, sampled.user_key, reader, *said],
        )


def publish_answers(cursor: Cursor, read: Round, reader: str) -> None:
    """Notes that a reader has handed in and copies her answers to the labels, unless she had."""
    query = """UPDATE round_readers SET handed_in_at = ?
        WHERE round_id = ? AND account = ? AND handed_in_at IS NULL"""
    [(changed,)] = cursor.execute(query, [utc_now(), read.id, reader]).fetchall()
    if changed:
        cursor.execute(
            """INSERT INTO labels
            SELECT user_key, ?, ?, cycle_start, cycle_start + day - 1, [], []
            FROM round_answers JOIN round_cycles USING (round_id, number, user_key)
            WHERE round_id = ? AND account = ? AND kind != ? ORDER BY number""",
            [NO_IMPORT, read.scorer_name(reader), read.id, reader, AnswerKind.CANNOT_TELL.value],
        )


def mark_closed(cursor: Cursor, round_id: int) -> None:
    """Notes that a round is closed, unless it was already."""
    query = "UPDATE rounds SET closed_at = ? WHERE round_id = ? AND closed_at IS NULL"
    cursor.execute(query, [utc_now(), round_id])


def add_adjudicator(cursor: Cursor, round_id: int, account: str) -> None:
    """Makes an account a round's adjudicator. What earlier ones decided still counts."""
    query = "UPDATE rounds SET adjudicators = list_append(adjudicators, ?) WHERE round_id = ?"
    cursor.execute(query, [account, round_id])
