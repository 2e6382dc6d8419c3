"""The files of an import: those that were named, and those inside its folders and zips."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from core.types import Refusal

GIGABYTE = 10**9
MAX_BYTES = 16 * GIGABYTE
MAX_UNPACKED_BYTES = 40 * GIGABYTE
MAX_FILES = 50_000
MAX_ROWS = 1_000_000_000

SUFFIXES = {
    ".csv",
    ".tsv",
    ".txt",
    ".xlsx",
    ".xls",
    ".ods",
    ".parquet",
    ".xml",
    ".json",
    ".cluedata",
}


@dataclass(frozen=True)
class File:
    """One file of an import."""

    name: str  # for the report alone: it is often a person's name, so it is never stored
    path: Path
    inside: Path | None = None  # its folder or zip

    def head(self, size: int) -> bytes:
        """Its first bytes."""
        with self.path.open("rb") as stream:
            return stream.read(size)


def gather(paths: Sequence[Path], scratch: Path) -> tuple[list[File], list[str]]:
    """The files to look at, unpacked into `scratch` if need be, and the names of the others."""
    found = [file for path in paths for file in _listed(path)]
    check_limit(sum(file.path.stat().st_size for file in found), MAX_BYTES, "bytes")
    zips = {file: members for file in found if (members := _members(file)) is not None}
    packed = [member for members in zips.values() for member in members]
    check_limit(len(found) + len(packed), MAX_FILES, "files")
    check_limit(
        sum(member.file_size for member in packed), MAX_UNPACKED_BYTES, "bytes once unpacked"
    )
    files: list[File] = []
    passed_over = []
    for file in found:
        if file in zips:
            files += _unpacked(
                file, [member for member in zips[file] if _is_wanted(member.filename)], scratch
            )
            passed_over += [
                member.filename for member in zips[file] if not _is_wanted(member.filename)
            ]
        elif file.inside is None or _is_wanted(file.name):
            files.append(file)
        else:
            passed_over.append(file.name)
    return files, passed_over


def check_limit(amount: int, limit: int, what: str) -> None:
    """Refuses an import that has more of something than the manual allows."""
    if amount > limit:
        raise Refusal(
            f"One import takes at most {limit:,} {what}, and this has {amount:,}. "
            "Import it in parts."
        )


def _listed(path: Path) -> list[File]:
    if path.is_dir():
        return [
            File(str(file.relative_to(path)), file, path)
            for file in sorted(path.rglob("*"))
            if file.is_file()
        ]
    if not path.is_file():
        raise Refusal(f"There is no file or folder {path}.")
    return [File(path.name, path)]


def _is_wanted(name: str) -> bool:
    path = PurePosixPath(name)
    return path.suffix.lower() in SUFFIXES and not path.name.startswith((".", "~$"))


def is_zip(file: File) -> bool:
    """Whether a file is a zip, which a workbook is too."""
    return file.head(4) in (b"PK\x03\x04", b"PK\x05\x06")


def _members(file: File) -> list[zipfile.ZipInfo] | None:
    """None unless it is a zip of files. A workbook is a zip too."""
    if not is_zip(file):
        return None
    try:
        with zipfile.ZipFile(file.path) as archive:
            if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                return None
            return [member for member in archive.infolist() if not member.is_dir()]
    except zipfile.BadZipFile:
        raise Refusal(f"{file.name} is damaged or was cut short, and cannot be unpacked.") from None


def _unpacked(file: File, members: list[zipfile.ZipInfo], scratch: Path) -> Iterator[File]:
    """Members get names of our own, so that none can point outside `scratch`."""
    try:
        with zipfile.ZipFile(file.path) as archive:
            for member in members:
                with (
                    archive.open(member) as source,
                    tempfile.NamedTemporaryFile(dir=scratch, delete=False) as target,
                ):
                    shutil.copyfileobj(source, target)
                yield File(member.filename, Path(target.name), file.path)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise Refusal(
            f"{file.name} cannot be unpacked: it is damaged or has a password. "
            "Unpack it yourself, and import the folder."
        ) from error
