"""Saving uploaded files, for the page and for the API."""

import re
from collections.abc import Sequence
from pathlib import Path

from werkzeug.datastructures import FileStorage

from core.types import Refusal

NAME_CHARACTERS = 60


def save_uploads(files: Sequence[FileStorage], folder: Path) -> list[Path]:
    """Saves uploads under `folder`, and returns the paths to import.

    Files whose names show that they came in a folder are put in one.
    """
    if not files:
        raise Refusal("No file was sent.")
    paths = []
    for number, file in enumerate(files):
        *parents, name = map(_harmless, (file.filename or "").split("/"))
        path = folder / "folders" / parents[0] / name if parents else folder / str(number) / name
        if path.exists():
            path = path.with_stem(f"{path.stem} ({number})")
        path.parent.mkdir(parents=True, exist_ok=True)
        file.save(path)
        paths.append(path.parent if parents else path)
    return list(dict.fromkeys(paths))


def _harmless(name: str) -> str:
    plain = re.sub(r"[^\w .,()~$-]", "_", name)
    return plain[-NAME_CHARACTERS:].rstrip(". ") or "file"
