"""A table as CSV and as LaTeX. In both, text stays text."""

import csv
import io
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from core.importers.cells import FORMULA

Cell = str | float | None
Rows = Sequence[Sequence[Cell]]  # the first holds the headings

CSV_DECIMALS = 5
# After the end of a row, LaTeX would also read [ and * as options of that.
LATEX_ESCAPES = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "&%$#_{}"},
        **{sign: f"{{{sign}}}" for sign in "[]*"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "°": r"\textdegree{}",
        "−": "$-$",
        "–": "--",
        "’": "'",
    }
)


@dataclass(frozen=True)
class StudyTable:
    """One table of a study, for print and as plain values."""

    name: str  # of its files
    caption: str
    printed: Sequence[Sequence[str]]  # the first row holds the headings
    values: Rows
    text_columns: int = 1  # the others are set flush right
    intervals_below: bool = False  # side by side, they would shrink a wide table past reading


def as_csv(table: StudyTable) -> str:
    """The table's values. An unknown number is an empty cell."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_csv_cell, row) for row in table.values)
    return text.getvalue()


def latex_text(text: str) -> str:
    """Text that LaTeX prints as it is, on one line."""
    one_line = " ".join(text.split())
    unjoined = re.split(r"(?<=-)(?=-)", one_line)  # two hyphens would be set as a dash
    return "{}".join(part.translate(LATEX_ESCAPES) for part in unjoined)


def as_latex(table: StudyTable, caption: str) -> str:
    """The printed table. It needs the packages booktabs and adjustbox."""
    headings, *rows = [_latex_row(table, row) for row in table.printed]
    alignment = "l" * table.text_columns + "r" * (len(table.printed[0]) - table.text_columns)
    lines = [
        r"% Needs \usepackage{booktabs, adjustbox}",
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{latex_text(caption)}}}",
        rf"\label{{tab:{table.name}}}",
        r"\smallskip",
        r"\begin{adjustbox}{max width=\linewidth, max totalheight=0.8\textheight}",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        headings,
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{adjustbox}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _latex_row(table: StudyTable, cells: Sequence[str]) -> str:
    lines = [cells]
    if table.intervals_below:
        names, figures = cells[: table.text_columns], cells[table.text_columns :]
        parted = [cell.partition(" (") for cell in figures]
        intervals = [f"({rest}" if rest else "" for _, _, rest in parted]
        lines = [[*names, *(value for value, _, _ in parted)]]
        if any(intervals):
            lines.append([""] * len(names) + intervals)
    return "\n".join(" & ".join(map(latex_text, line)) + r" \\" for line in lines)


def _csv_cell(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return f"'{cell}" if re.match(FORMULA, cell) else cell
    if isinstance(cell, float):
        return None if math.isnan(cell) else round(float(cell), CSV_DECIMALS)
    return cell
