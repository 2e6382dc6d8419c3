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


def as_csv(table: StudyTable) -> str:
    """The table's values. An unknown number is an empty cell."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_csv_cell, row) for row in table.values)
    return text.getvalue()


def latex_text(text: str) -> str:
    """Text that LaTeX prints as it is, on one line."""
    return " ".join(text.split()).translate(LATEX_ESCAPES)


def as_latex(table: StudyTable, caption: str) -> str:
    """The printed table. It needs the packages booktabs and adjustbox."""
    headings, *rows = [" & ".join(map(latex_text, row)) + r" \\" for row in table.printed]
    alignment = "l" * table.text_columns + "r" * (len(table.printed[0]) - table.text_columns)
    lines = [
        r"% Needs \usepackage{booktabs, adjustbox}",
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{latex_text(caption)}}}",
        rf"\label{{tab:{table.name}}}",
        r"\begin{adjustbox}{max width=\linewidth}",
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


def _csv_cell(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return f"'{cell}" if re.match(FORMULA, cell) else cell
    if isinstance(cell, float):
        return None if math.isnan(cell) else round(float(cell), CSV_DECIMALS)
    return cell
