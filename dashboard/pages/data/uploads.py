"""Uploaded files, from their preview to their import. They belong to the server, so a closed tab loses nothing."""

import secrets
import shutil
import threading
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from core.importers.options import Options
from core.importers.report import Report
from core.services.analysis.users import analysis_of
from core.services.background.jobs import Job
from core.services.imports.importing import import_files
from core.services.imports.mappings import save_mapping
from core.types import Progress, Refusal
from dashboard.components.wording import link, user_link
from dashboard.web.site import Site

IMPORT_JOB, PREVIEW_JOB = "Import", "Preview"
KEPT_SECONDS = 3600  # the files hold names and birth dates that the store never will


@dataclass
class Upload:
    token: str
    paths: list[Path]
    options: Options
    job: Job  # its result is a Report, or the Refusal
    is_confirmed: bool = False
    mapping_name: str = ""
    landing: str = ""  # where her new cycles are

    @property
    def name(self) -> str:
        return self.paths[0].name if len(self.paths) == 1 else f"{len(self.paths)} files"

    @property
    def url(self) -> str:
        return f"/data/import/{self.token}"


class Uploads:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._by_token: dict[str, Upload] = {}
        self._lock = threading.Lock()

    def new_folder(self) -> Path:
        return self._site.store.temp_dir / "uploads" / secrets.token_hex(12)

    def add(self, folder: Path, paths: list[Path], account: str) -> Upload:
        upload = self._by_token[folder.name] = Upload(
            folder.name, paths, Options(), Job(0, PREVIEW_JOB)
        )
        self.preview(upload, upload.options, account)
        self._expire_later(upload)
        return upload

    def find(self, token: str) -> Upload | None:
        return self._by_token.get(token)

    def open_ones(self) -> list[Upload]:
        return [
            each
            for each in list(self._by_token.values())
            if not (each.is_confirmed and each.job.finished)
        ]

    def preview(self, upload: Upload, options: Options, account: str) -> None:
        with self._lock:
            if not upload.is_confirmed:
                upload.job.cancel()
                upload.options = replace(options, dry_run=True)
                upload.job = self._site.jobs.start(
                    PREVIEW_JOB, partial(self._read, upload, upload.options, account)
                )

    def confirm(self, upload: Upload, account: str) -> None:
        """Only what was previewed, and only once."""
        with self._lock:
            if not upload.is_confirmed and isinstance(upload.job.result, Report):
                upload.job = self._site.jobs.start(
                    IMPORT_JOB, partial(self._import, upload, account)
                )
                upload.is_confirmed = True

    def discard(self, upload: Upload) -> None:
        upload.job.cancel()
        upload.job.wait()
        self._by_token.pop(upload.token, None)
        self._delete_files(upload)

    def _read(
        self, upload: Upload, options: Options, account: str, progress: Progress
    ) -> Report | Refusal:
        try:
            return import_files(self._site.store, upload.paths, options, account, progress)
        except Refusal as refusal:
            return refusal.with_traceback(None)

    def _import(self, upload: Upload, account: str, progress: Progress) -> Report:
        store = self._site.store
        try:
            report = import_files(
                store, upload.paths, replace(upload.options, dry_run=False), account, progress
            )
        finally:
            self._delete_files(upload)
        if upload.mapping_name:
            save_mapping(store, upload.mapping_name, upload.options.columns)
        self._site.refresh()
        upload.landing = self._landing(report)
        return report

    def _landing(self, report: Report) -> str:
        """New users have the last keys, so the queue in order of user goes on from the first of them to the others."""
        if not report.sample:
            return "/users"
        analysis = analysis_of(self._site.store, report.sample.user_id)
        if not analysis.cycles:
            return user_link(report.sample.user_id)
        start = analysis.cycles[analysis.index(report.sample.first_date)].cycle.start
        return link("/review", user=report.sample.user_id, start=start, order="user")

    def _delete_files(self, upload: Upload) -> None:
        shutil.rmtree(self._site.store.temp_dir / "uploads" / upload.token, ignore_errors=True)

    def _expire_later(self, upload: Upload) -> None:
        def expire() -> None:
            (self.discard if upload.job.finished else self._expire_later)(upload)

        timer = threading.Timer(KEPT_SECONDS, expire)
        timer.daemon = True
        timer.start()
