"""Uploaded files, from their previews to their import.

They belong to the server, so a closed tab loses nothing. Each reading of an upload is a preview
of its own that never changes, and an import names the preview that was on the screen.
"""

import secrets
import shutil
import threading
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from core.importers.options import Options
from core.importers.report import ImportReport
from core.services.background.jobs import Job, JobKind
from core.services.imports.importing import import_files
from core.services.imports.mappings import saved_mappings
from core.types import Progress, Refusal
from dashboard.components.wording import link
from dashboard.pages.data.frame import IMPORT
from dashboard.web.site import Site

KEPT_SECONDS = 3600  # the files hold names and birth dates that the store never will
KEPT_PREVIEWS = 10
QUICK_SECONDS = 1  # a job this short is waited for, so that a small file shows no progress bar


@dataclass(frozen=True)
class ImportPreview:
    """One reading of an upload, with the answers that were given for it."""

    number: int
    options: Options
    job: Job  # its result is an ImportReport, or the Refusal


@dataclass
class Upload:
    """The files of one drop."""

    folder: Path
    paths: list[Path]
    previews: list[ImportPreview] = field(default_factory=list)
    imported: ImportPreview | None = None  # the confirmed one, with the job that stores it

    @property
    def token(self) -> str:
        """What its address knows it by."""
        return self.folder.name

    @property
    def name(self) -> str:
        """What to call it on the page."""
        return self.paths[0].name if len(self.paths) == 1 else f"{len(self.paths)} files"

    @property
    def latest(self) -> ImportPreview:
        """Its import, or else its newest preview."""
        return self.imported or self.previews[-1]

    def preview(self, number: str) -> ImportPreview | None:
        """The preview of this number, if it is still kept."""
        return next((each for each in self.previews if str(each.number) == number), None)

    def address(self, preview: ImportPreview, file: str = "") -> str:
        """Where one of its previews is shown, or a file that belongs to it."""
        return link(f"{IMPORT}/import/{self.token}{file}", preview=preview.number)


class Uploads:
    """A server's uploads."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._by_token: dict[str, Upload] = {}
        self._lock = threading.RLock()

    def new_folder(self) -> Path:
        """Where to save the files of an upload."""
        return self._site.store.temp_dir / "uploads" / secrets.token_hex(12)

    def add(self, folder: Path, paths: list[Path], account: str) -> Upload:
        """Takes saved files, and begins to read them."""
        upload = Upload(folder, paths)
        self.read(upload, Options(), account)
        self._by_token[upload.token] = upload
        self._expire_later(upload)
        return upload

    def find(self, token: str) -> Upload | None:
        """The upload with this token, unless it has been discarded or has expired."""
        return self._by_token.get(token)

    def unfinished(self) -> list[Upload]:
        """The uploads that wait for a person, or are being imported."""
        uploads = list(self._by_token.values())
        return [each for each in uploads if not (each.imported and each.imported.job.finished)]

    def read(self, upload: Upload, options: Options, account: str) -> ImportPreview:
        """Starts another preview. The saved mappings of now stay with it, for its import too."""
        options = replace(options, dry_run=True, saved_mappings=saved_mappings(self._site.store))
        with self._lock:
            if upload.imported:
                raise Refusal("These files have been imported already, in another tab.")
            job = self._site.jobs.start(
                JobKind.PREVIEW, partial(self._run, upload, options, account)
            )
            number = upload.latest.number + 1 if upload.previews else 1
            preview = ImportPreview(number, options, job)
            upload.previews = [*upload.previews, preview][-KEPT_PREVIEWS:]
        job.wait(QUICK_SECONDS)
        return preview

    def confirm(
        self, upload: Upload, preview: ImportPreview, save_as: str | None, account: str
    ) -> None:
        """Imports what a preview showed. Doing that again does nothing more."""
        with self._lock:
            if upload.imported and upload.imported.number != preview.number:
                raise Refusal("These files have been imported in another tab, with other answers.")
            if not upload.imported:
                options = replace(preview.options, dry_run=False, save_as=save_as)
                work = partial(self._import, upload, options, account)
                job = self._site.jobs.start(JobKind.IMPORT, work)
                upload.imported = ImportPreview(preview.number, options, job)
        upload.imported.job.wait(QUICK_SECONDS)

    def discard(self, upload: Upload) -> None:
        """Stops all work on an upload, and deletes its files."""
        with self._lock:
            self._by_token.pop(upload.token, None)
            jobs = [each.job for each in (*upload.previews, upload.latest)]
        for job in jobs:
            job.cancel()
        for job in jobs:
            job.wait()
        shutil.rmtree(upload.folder, ignore_errors=True)

    def _run(
        self, upload: Upload, options: Options, account: str, progress: Progress
    ) -> ImportReport | Refusal:
        try:
            return import_files(self._site.store, upload.paths, options, account, progress)
        except Refusal as refusal:
            return refusal.with_traceback(None)

    def _import(
        self, upload: Upload, options: Options, account: str, progress: Progress
    ) -> ImportReport | Refusal:
        try:
            result = self._run(upload, options, account, progress)
        finally:
            shutil.rmtree(upload.folder, ignore_errors=True)
        self._site.refresh()
        return result

    def _expire_later(self, upload: Upload) -> None:
        def expire() -> None:
            if upload.latest.job.finished:
                self.discard(upload)
            else:
                self._expire_later(upload)

        timer = threading.Timer(KEPT_SECONDS, expire)
        timer.daemon = True
        timer.start()
