"""A study's material as files: vector figures, tables, their captions, and the methods."""

import datetime as dt
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from core.services import Store
from core.services.access import Event, log_access
from core.services.publication import StudyData, gather
from core.services.publication.examples import ExampleKind
from core.services.upkeep.drafts import write_whole
from core.types import Progress, no_progress
from dashboard.components.wording import day
from dashboard.publication import tables
from dashboard.publication.formats import as_csv, as_latex, latex_text
from dashboard.publication.methods import methods

SIMULATED = "All data are simulated."
CAPTIONS = "captions.md"
CAPTIONED = re.compile(r"^\*\*(?:Figure|Table) `([\w-]+)`", re.MULTILINE)


@dataclass
class StudyReport:
    """The files of one report, by name."""

    source: str  # completes "From …"
    methods: str
    left_out: list[str]  # what the data do not allow, in sentences
    user_ids: list[str]  # whose curves it shows
    files: dict[str, bytes] = field(default_factory=dict)


def study_report(store: Store, progress: Progress = no_progress) -> StudyReport:
    """Makes every file of a store's report."""
    from dashboard.publication import figures  # matplotlib is slow to import

    study = gather(store, progress)
    source = _source(store)
    shown = [each.analysis.record.user.user_id for each in study.examples.best.values()]
    report = StudyReport(source, methods(study, source), list(_left_out(study)), shown)
    warning = f" {SIMULATED}" if study.is_simulated else ""
    captions = [f"# Captions\n\nFrom {source}.{warning}", *report.left_out]
    progress("Drawing", 0, 0)
    for name, caption, drawn in figures.drawn(store, study):
        report.files |= {f"{name}.{form}": content for form, content in drawn.items()}
        captions.append(f"**Figure `{name}`.** {caption}{warning}")
    for table in tables.all_tables(study):
        report.files[f"{table.name}.csv"] = as_csv(table).encode()
        report.files[f"{table.name}.tex"] = as_latex(table, table.caption + warning).encode()
        captions.append(f"**Table `{table.name}`.** {table.caption}{warning}")
    report.files["methods.md"] = f"{report.methods}\n".encode()
    report.files["methods.tex"] = f"{latex_text(report.methods)}\n".encode()
    report.files[CAPTIONS] = ("\n\n".join(captions) + "\n").encode()
    return report


def write_report(store: Store, report: StudyReport, folder: Path) -> None:
    """Writes a report's files. Those that only an older report in the folder had are removed."""
    old_captions = folder / CAPTIONS
    if old_captions.is_file():
        names = CAPTIONED.findall(old_captions.read_text("utf-8", errors="replace"))
        older = {f"{name}.{form}" for name in names for form in ("pdf", "svg", "csv", "tex")}
        for name in older - report.files.keys():
            (folder / name).unlink(missing_ok=True)
    for name, content in report.files.items():
        write_whole(store, folder / name, [content])


def log_report(store: Store, account: str, report: StudyReport) -> None:
    """Logs that a report leaves the store, with the users whose curves it shows."""
    log_access(store, account, Event.EXPORT, "Study report", report.user_ids)


def _source(store: Store) -> str:
    if frozen := store.frozen:
        return f"the frozen set {frozen.citation} of {day(frozen.made_at.date())}"
    return f"the store as it was on {day(dt.date.today())}"


def _left_out(study: StudyData) -> Iterator[str]:
    if missing := [kind for kind in ExampleKind if kind not in study.examples.best]:
        yield f"The data hold no example for: {', '.join(missing).replace('-', ' ')}."
    if study.why_no_scores:
        yield f"No model scores. {study.why_no_scores}"
    if not study.agreements:
        yield "No table of agreement: no two scorers label the same cycle."
