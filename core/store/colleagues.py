"""What reviewers leave for each other: answers to second looks, and unticked tiles."""

import datetime as dt
from collections.abc import Iterable
from typing import NamedTuple

from core.store.caches import QUESTIONS
from core.store.database import Store
from core.store.decisions import NOT_UNDONE
from core.store.rows import among
from core.types import Action


class Answer(NamedTuple):
    """A colleague's newest word on a cycle on which someone asked for a second look."""

    user_key: int
    user_id: str
    middle_day: dt.date  # of the cycle, which finds it after its start has moved
    question_id: int
    id: int
    account: str
    action: Action
    reason: str


def unread_answers(store: Store, account: str) -> list[Answer]:
    """The answers to the account's questions that she has not been shown, oldest first."""
    askers = "SELECT DISTINCT account FROM decisions WHERE action = 'second_look'"
    who_asked = store.kept(QUESTIONS, askers, lambda: store.read().execute(askers).fetchall())
    if (account,) not in who_asked:
        return []
    query = f"""
        WITH standing AS NOT MATERIALIZED (FROM decisions WHERE {NOT_UNDONE})
        SELECT asked.user_key, user_id,
            asked.date + ((asked.end_date - asked.date) // 2)::INTEGER,
            asked.id, said.id, said.account, said.action, said.reason
        FROM standing asked
        JOIN users USING (user_key)
        JOIN standing said ON said.user_key = asked.user_key
        LEFT JOIN answers_read read
            ON read.user_key = asked.user_key AND read.question_id = asked.id
        WHERE asked.action = 'second_look' AND asked.account = ?
            AND said.action IN ('approve', 'note', 'second_look', 'set_ovulation',
                                'clear_ovulation', 'flag', 'unflag')
            AND said.account != asked.account
            AND said.id > coalesce(read.answer_id, asked.id)
            AND said.date <= asked.end_date AND asked.date <= said.end_date
        QUALIFY said.id = max(said.id) OVER (PARTITION BY asked.id)
        ORDER BY said.id"""
    rows = store.read().execute(query, [account]).fetchall()
    return [Answer(*row)._replace(action=Action(row[-2])) for row in rows]


def mark_read(store: Store, answer: Answer) -> None:
    """Notes that the question's author has been shown this answer."""
    question = [answer.user_key, answer.question_id]
    with store.write() as cursor:
        cursor.execute("DELETE FROM answers_read WHERE user_key = ? AND question_id = ?", question)
        cursor.execute("INSERT INTO answers_read VALUES (?, ?, ?)", [*question, answer.id])


def unticked(store: Store, user_keys: Iterable[int]) -> dict[tuple[int, dt.date], str]:
    """Who unticked which of these users' cycles, by her key and the cycle's start."""
    query = f"SELECT user_key, cycle_start, account FROM unticked WHERE {among(user_keys)}"
    return {(key, start): name for key, start, name in store.read().execute(query).fetchall()}


def set_ticked(store: Store, account: str, user_id: str, start: dt.date, ticked: bool) -> None:
    """Ticks or unticks a cycle on everyone's contact sheet."""
    her_key = "(SELECT user_key FROM users WHERE user_id = ?)"
    with store.write() as cursor:
        cursor.execute(
            f"DELETE FROM unticked WHERE user_key = {her_key} AND cycle_start = ?", [user_id, start]
        )
        if not ticked:
            cursor.execute(
                "INSERT INTO unticked SELECT user_key, ?, ? FROM users WHERE user_id = ?",
                [start, account, user_id],
            )
