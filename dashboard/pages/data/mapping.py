"""The part of an upload's form that maps columns and words, with their first values in view."""

from typing import Any

from dash import html

from core.entries import EntryKind
from core.importers.cells.meanings import choices_for
from core.importers.options import (
    FIELDS,
    AnyField,
    ColumnNames,
    Field,
    Question,
    TableTop,
    UnknownWord,
    Words,
)
from core.importers.report import ImportReport
from dashboard.components.forms import Form
from dashboard.pages.data.uploads import ImportPreview
from dashboard.web.actions import FieldRefusal, Values

ANSWERS = Form("import")
MAX_MAPPED_COLUMNS = 60

FIELD_NAMES: dict[AnyField, str] = {
    **{each: each.replace("_", " ").capitalize() for each in Field},
    **{kind: kind.traits.label for kind in EntryKind},
    Field.USER: "User id",
    Field.TIMESTAMP: "Date and time",
    Field.TIME: "Time of day",
    Field.UTC_OFFSET: "Offset from UTC",
    Field.SOURCE: "Where it was taken",
    Field.KIND: "Kind of entry",
    Field.VALUE: "Value of the entry",
    Field.CYCLE_START: "Start of the cycle",
    Field.HEIGHT: "Height, cm",
    Field.WEIGHT: "Weight, kg",
    Field.TIMEZONE: "Time zone",
    EntryKind.MENSTRUATION: "Bleeding",
    EntryKind.LH_POSITIVE: "LH test",
    EntryKind.PREGNANCY_POSITIVE: "Pregnancy test",
}


def mapped_table(preview: ImportPreview) -> TableTop | None:
    """The table that was asked about, or else the one that most likely needs a mapping."""
    result = preview.job.result
    if not isinstance(result, ImportReport):
        return result.top if isinstance(result, Question) else None
    read = [each.top for each in sorted(result.files, key=lambda each: not each.is_dated)]
    unread = [each.top for each in result.unread_files if isinstance(each, Question)]
    tops = [*unread, *read] if result.without_start else [*read, *unread]
    return next(filter(None, tops), None)


def column_fields(top: TableTop) -> html.Div:
    """Returns a choice of field for each column."""
    fields = {heading: field for field, heading in top.columns.items()}
    choices = {"": "Not read", **{str(field): name for field, name in FIELD_NAMES.items()}}
    selects = [
        ANSWERS.select(
            f"column-{position}",
            heading,
            choices,
            fields.get(heading, ""),
            description=" · ".join(top.examples(position)) or "empty",
        )
        for position, heading in _columns(top)
    ]
    return html.Div(selects, className="grid")


def word_fields(preview: ImportPreview) -> html.Div | None:
    """Returns a choice of meaning for each word that is unknown, or that has been given one."""
    selects: list[Any] = []
    for number, (word, meaning) in enumerate(_words(preview)):
        offered = filter(None, (*word.choices, meaning))
        names = {each: each.replace("_", " ").capitalize() for each in offered}
        where = FIELD_NAMES[FIELDS[word.field]] if word.field else "Any column"
        choices = {"": "Not known", **names}
        label = f"“{word.word}” means"
        selects.append(ANSWERS.select(f"word-{number}", label, choices, meaning, description=where))
    return html.Div(selects, className="grid") if selects else None


def columns_from(values: Values, preview: ImportPreview) -> ColumnNames:
    """The mapping so far, with each choice that the person changed or was asked for."""
    top, columns = mapped_table(preview), dict(preview.options.columns)
    if top is None:
        return columns
    picked: dict[AnyField, str] = {}
    for position, heading in _columns(top):
        field = FIELDS.get(values[f"column-{position}"])
        if field and picked.setdefault(field, heading) != heading:
            message = f"“{picked[field]}” is that already. Only one column can be."
            raise FieldRefusal(f"column-{position}", message)
    offered = {heading for _, heading in _columns(top)}
    dropped = {field: "" for field, heading in top.columns.items() if heading in offered}
    result = preview.job.result
    was_asked = isinstance(result, Question) and result.option == "columns"
    for field, heading in (dropped | picked).items():
        if was_asked or heading != top.columns.get(field):
            columns[field] = heading
    return columns


def words_from(values: Values, preview: ImportPreview) -> Words:
    """The meanings so far, with each that the person changed."""
    words = {field: dict(meanings) for field, meanings in preview.options.words.items()}
    for number, (word, meaning) in enumerate(_words(preview)):
        if (chosen := values[f"word-{number}"]) != meaning:
            words.setdefault(word.field, {})[word.word] = chosen or word.word
    return words


def _columns(top: TableTop) -> list[tuple[int, str]]:
    """Of two columns with one heading, only the first can be named."""
    headings = list(top.header)
    named = [(headings.index(each), each) for each in dict.fromkeys(headings) if each]
    return named[:MAX_MAPPED_COLUMNS]


def _words(preview: ImportPreview) -> list[tuple[UnknownWord, str]]:
    """Each word to show, with its meaning if it has one, be that from a saved mapping."""
    result, stated = preview.job.result, [preview.options.words]
    unknown = list(result.words) if isinstance(result, Question) else []
    if isinstance(result, ImportReport):
        unknown = result.unknown_words
        stated = [*(table.words for table in result.files), *stated]
    shown = {
        (field, word): (UnknownWord(field, word, choices_for(field)), meaning)
        for words in stated
        for field, meanings in words.items()
        for word, meaning in meanings.items()
    }
    return list((shown | {(each.field, each.word): (each, "") for each in unknown}).values())
