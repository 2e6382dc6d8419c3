"""Words that are not known: which are only reported, and which the person is asked about."""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from core.entries import EntryKind
from core.importers.cells.arrays import Parsed
from core.importers.cells.meanings import choices_for
from core.importers.options import AnyField, Field, Question, UnknownWord, words_of
from core.importers.tables import FoundTable, quoted

MAX_WORDS = 30  # of one column
MAX_WORD_CHARACTERS = 60
ASKED_SHARE = 0.25  # of a column's cells: fewer unknown ones, all different, are slips of the pen
BLEEDING = (EntryKind.MENSTRUATION, EntryKind.SPOTTING)
ZERO = UnknownWord(EntryKind.MENSTRUATION, "0", choices_for(EntryKind.MENSTRUATION))


@dataclass
class WordCount:
    """What the cells of one column of words were."""

    filled: int = 0
    blank: int = 0
    zeros: int = 0
    unknown: Counter[UnknownWord] = field(default_factory=Counter)

    @classmethod
    def of(cls, field: AnyField, column: Parsed) -> Self:
        """Counts a column's filled cells and unknown words."""
        words = (
            UnknownWord(field, text[:MAX_WORD_CHARACTERS], error.choices)
            for text, error in column.unknown.values()
        )
        return cls(int(column.given.sum()), unknown=Counter(words))

    def add(self, other: Self) -> None:
        """Takes in the counts of the next rows."""
        self.filled += other.filled
        self.blank += other.blank
        self.zeros += other.zeros
        self.unknown += other.unknown

    @property
    def commonest(self) -> list[UnknownWord]:
        """The unknown words that come most often."""
        return [word for word, _ in self.unknown.most_common(MAX_WORDS)]


def check_words(table: FoundTable, counts: Mapping[AnyField, WordCount]) -> None:
    """Asks about the words without which periods would be lost, or readings wrongly trusted."""
    asked = [
        word
        for field, count in counts.items()
        if _must_ask(table, field, count)
        for word in count.commonest
    ]
    if asked:
        raise ask_meanings(asked)
    bleeding = counts.get(EntryKind.MENSTRUATION)
    if not bleeding or not table.columns or "0" in words_of(table.words, EntryKind.MENSTRUATION):
        return
    # Where a blank says "no bleeding", a 0 may be the lowest step of an app's scale.
    if 0 < bleeding.zeros <= bleeding.blank:
        raise Question(
            "The column of bleeding has a 0 among blanks, which some apps write for spotting. "
            "Say what it means (--word menstruation:0=spotting or --word menstruation:0=no).",
            "words",
            [ZERO],
        )


def ask_meanings(words: Sequence[UnknownWord]) -> Question:
    """The question what these words mean."""
    return Question(advice_on(words), "words", words)


def advice_on(words: Sequence[UnknownWord]) -> str:
    """Names unknown words, and shows with the first how to say what they mean."""
    first = words[0]
    fields = ", ".join(dict.fromkeys(word.field for word in words if word.field))
    prefix = f"{first.field}:" if first.field else ""
    example = shlex.quote(f"{prefix}{first.word}={first.choices[0]}")
    return (
        f"{quoted([word.word for word in words])} {'is' if len(words) == 1 else 'are'} not known"
        f"{f' (in {fields})' if fields else ''}. Say what each means, for “{first.word}” one of "
        f"{', '.join(first.choices)} (--word {example})."
    )


def _must_ask(table: FoundTable, field: AnyField, count: WordCount) -> bool:
    if field is Field.DISTURBED:
        return True
    if not table.columns or not (field in BLEEDING or field in table.chosen_fields):
        return False
    is_repeated = field in BLEEDING and max(count.unknown.values(), default=0) > 1
    return is_repeated or count.unknown.total() >= ASKED_SHARE * count.filled
