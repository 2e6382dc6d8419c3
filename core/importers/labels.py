"""Files of labels: for each cycle its user, its start, and its day of ovulation or none."""

import datetime as dt
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import pyarrow as pa

from core.entries import Quantity
from core.importers import cells
from core.importers.cells import dates, sequences
from core.importers.cells.arrays import Parsed, as_texts, read_column, rows_where
from core.importers.cells.stamps import AskOrder, read_days, split_stamps
from core.importers.files import File
from core.importers.grids import open_grids
from core.importers.grids.grid import OVERLONG, Block, Grid
from core.importers.options import DateOrder, Field, Options
from core.importers.plain.headings import candidates, heading_key
from core.importers.reading import naming
from core.importers.tables import quoted
from core.importers.words import tidy, word_key
from core.labels import LabelRow
from core.types import DAY, Refusal

USER, START, OVULATION, DATE, CHANCE = NAMES = (
    "user_id",
    "cycle_start",
    "ovulation_date",
    "date",
    "p_fertile",
)
DATES = (START, OVULATION, DATE)


def read_labels(path: Path, options: Options = Options()) -> list[LabelRow]:  # noqa: B008 (frozen)
    """Every row of a file of labels. One bad row refuses the file, since it would skew a score."""
    if not path.is_file():
        raise Refusal(f"There is no file {path}.")
    with naming(path.name):
        grid = open_grids(File(path.name, path), options.encoding, options.header_row)[0]
        positions = _positions(grid, options)
        order = cache(partial(_date_order, grid, positions, options))
        blocks = grid.blocks(sorted(set(positions.values())))
        return [row for block in blocks for row in _rows(block, positions, order, options.user)]


def _positions(grid: Grid, options: Options) -> dict[str, int]:
    positions: dict[str, int] = {}
    mapped = {tidy(heading): str(field) for field, heading in options.columns.items() if heading}
    for name in NAMES:
        exact = [at for at, each in enumerate(grid.header) if heading_key(each) == word_key(name)]
        chosen = [at for at, each in enumerate(grid.header) if mapped.get(tidy(each)) == name]
        usual = [at for at, each in enumerate(grid.header) if name in candidates(each)]
        if found := chosen or exact or (usual if name in (Field.USER, Field.CYCLE_START) else []):
            positions[name] = found[0]
    if CHANCE not in positions:
        positions.pop(DATE, None)
    needed = [START, OVULATION, *([DATE] if CHANCE in positions else [])]
    missing = [name for name in needed + ([] if options.user else [USER]) if name not in positions]
    if missing:
        raise Refusal(
            f"Labels need the columns {USER}, {START} and {OVULATION}, and chances a {DATE} too. "
            f"It has no {missing[0]} among {quoted(grid.header)}."
        )
    return positions


def _date_order(grid: Grid, positions: dict[str, int], options: Options) -> DateOrder:
    blocks = grid.blocks(sorted({positions[name] for name in DATES if name in positions}))
    columns = (split_stamps(column)[0] for block in blocks for column in block.columns.values())
    texts = (text for column in columns for text in column.unique().to_pylist())
    return options.date_order or sequences.settle_order(set(texts))


def _rows(
    block: Block, positions: dict[str, int], order: AskOrder, user_id: str | None
) -> Iterator[LabelRow]:
    if block.overlong:
        raise Refusal(f"On line {min(block.overlong)}, {OVERLONG}.")

    def column(name: str, otherwise: str = "") -> pa.Array:
        absent = pa.repeat(otherwise, len(block.lines))
        return block.columns[positions[name]] if name in positions else absent

    start, ovulation, date = (read_days(column(name), order) for name in DATES)
    chance = read_column(column(CHANCE), _chance, None)
    ids = as_texts(column(USER, user_id or "")).to_pylist()
    errors = chance.errors | date.errors | ovulation.errors | start.errors
    for row in rows_where(start.given | ovulation.given | chance.given):
        try:
            if row in errors or not start.given[row]:
                raise ValueError(errors.get(row, "the cycle's start is missing"))
            if ovulation.given[row] and ovulation.values[row] < start.values[row]:
                raise ValueError("ovulation comes before the cycle's start")
            if chance.given[row] and not date.given[row]:
                raise ValueError("the chance has no date")
            first = dates.EPOCH + int(start.values[row]) * DAY
            days = _date(ovulation, row), _date(date, row)
            p_fertile = float(chance.values[row]) if chance.given[row] else None
            yield LabelRow(_user_id(ids[row]), first, *days, p_fertile)
        except ValueError as error:
            raise Refusal(f"On line {block.lines[row]}, {error}.") from None


def _date(column: Parsed, row: int) -> dt.date | None:
    return dates.EPOCH + int(column.values[row]) * DAY if column.given[row] else None


def _user_id(text: str) -> str:
    try:
        return cells.user_id(text)
    except ValueError as error:
        raise ValueError(f"the user's id {error}") from None


def _chance(text: str) -> float:
    try:
        return cells.amount(text, Quantity("", 0, 1))
    except ValueError:
        raise ValueError("is not a chance between 0 and 1") from None
