"""Files written in a test, imported into a real store, and read back through the export."""

import csv
import io
import itertools
import zipfile
from xml.sax.saxutils import escape

from core.importers.options import Options
from core.paths import shipped
from core.services.exports import Export, export
from core.services.imports.importing import import_files
from core.store.queue import CycleFilter

EXAMPLES = shipped("data") / "examples"
_numbers = itertools.count()


def written(store, content, name=None):
    path = store.path.with_name(name or f"file{next(_numbers)}.csv")
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def load(store, *files, **options):
    """Each file is a path, or its text or bytes."""
    paths = [written(store, file) if isinstance(file, str | bytes) else file for file in files]
    return import_files(store, paths, Options(**options))


def exported(store, table, corrected=False, parquet=False, **chosen):
    return b"".join(export(store, Export(table, CycleFilter(**chosen), corrected, parquet), "test"))


def rows(store, table, *columns, **options):
    """Each row as the text of these columns, joined by spaces."""
    reader = csv.DictReader(io.StringIO(exported(store, table, **options).decode(), newline=""))
    return [" ".join(row[column] for column in columns) for row in reader]


def readings(store, *more):
    return rows(store, "readings", "timestamp", "temperature", *more)


def entries(store):
    return rows(store, "entries", "date", "kind")


def counted(report, table="readings"):
    return {str(outcome): count for outcome, count in report.counts[table].items() if count}


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def workbook(**sheets):
    """A cell is text, a number, or a pair of a number and "date" or "time"."""
    main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        number, style = value if isinstance(value, tuple) else (value, None)
        return f'<c s="{[None, "date", "time"].index(style)}"><v>{number}</v></c>'

    def relationships(*targets):
        lines = [
            f'<Relationship Id="r{n}" Type="{relations}/{kind}" Target="{to}"/>'
            for n, (kind, to) in enumerate(targets)
        ]
        package = "http://schemas.openxmlformats.org/package/2006/relationships"
        return f'<Relationships xmlns="{package}">{"".join(lines)}</Relationships>'

    names = "".join(
        f'<sheet name="{name}" sheetId="{n + 1}" r:id="r{n}"/>' for n, name in enumerate(sheets)
    )
    styles = "".join(f'<xf numFmtId="{number}"/>' for number in (0, 14, 20))
    members = {
        "[Content_Types].xml": "<Types/>",
        "_rels/.rels": relationships(("officeDocument", "xl/workbook.xml")),
        "xl/workbook.xml": f'<workbook {main} xmlns:r="{relations}">'
        f"<sheets>{names}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": relationships(
            *(("worksheet", f"worksheets/{name}.xml") for name in sheets)
        ),
        "xl/styles.xml": f"<styleSheet {main}><cellXfs>{styles}</cellXfs></styleSheet>",
    }
    for name, table in sheets.items():
        data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in table)
        members[f"xl/worksheets/{name}.xml"] = (
            f"<worksheet {main}><sheetData>{data}</sheetData></worksheet>"
        )
    return zipped(members)
