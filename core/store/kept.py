"""Answers to the small queries that every request asks, kept until a commit may have changed them.

A query costs DuckDB about a millisecond however small it is, and a reviewer waits for each.
"""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

T = TypeVar("T")

# A name for a part of the store that reviewing changes. All the rest has the topic ELSEWHERE.
Topic = Hashable
ELSEWHERE: Topic = "elsewhere"


@dataclass
class Touched:
    """What a transaction has changed so far. One that does not say has changed everything."""

    everything: bool = False
    topics: set[Topic] = field(default_factory=set)

    def add(self, topics: Collection[Topic] | None) -> None:
        """Notes a change to these topics, or with None to anything."""
        if topics is None:
            self.everything = True
        else:
            self.topics.update(topics)

    def __contains__(self, topic: Topic) -> bool:
        return self.everything or topic in self.topics


class KeptAnswers:
    """The answers of one open store, by topic."""

    def __init__(self) -> None:
        self._by_topic: dict[Topic, dict[Hashable, Any]] = {}

    def get(self, topic: Topic, question: Hashable, ask: Callable[[], T]) -> T:
        """The kept answer to a question, or else the one that `ask` gives now."""
        # Taken before asking, so an answer that a commit overtakes is dropped with the others.
        answers = self._by_topic.setdefault(topic, {})
        if question not in answers:
            answers[question] = ask()
        return answers[question]

    def drop(self, touched: Touched) -> None:
        """Forgets the answers that a commit may have changed."""
        if touched.everything:
            self._by_topic = {}
        for topic in touched.topics:
            self._by_topic.pop(topic, None)
