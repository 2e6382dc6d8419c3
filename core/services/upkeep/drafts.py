"""Writing a file of health data whole or not at all, with no half-written copy left astray."""

import json
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from core.store.database import Store
from core.store.files import publish

DRAFTS_ELSEWHERE = "drafts_elsewhere"  # a setting: the folders of drafts on other disks


@contextmanager
def drafted(store: Store, target: Path) -> Iterator[Path]:
    """Gives a path to write, which becomes `target` if all goes well.

    It lies in the store's scratch folder, which the next start empties. For a target on another
    disk it lies beside the target, since the store's disk may have no room. The store notes that
    beforehand, so that what a kill leaves there can be named.
    """
    target = target.resolve()
    name = f".unfinished-{secrets.token_hex(8)}"
    folder = store.temp_dir / name
    with ExitStack() as afterwards:
        if not _moves_between(folder, target.with_name(name)):
            folder = target.with_name(name)
            _note(store, folder)
        folder.mkdir(mode=0o700)
        afterwards.callback(shutil.rmtree, folder, ignore_errors=True)
        yield folder / "draft"
        publish(folder / "draft", target)


def write_whole(store: Store, target: Path, pieces: Iterable[bytes]) -> None:
    """Writes a file whole or not at all, so that half a table never passes for the table."""
    if target.exists() and not target.is_file():  # a pipe or a device
        with target.open("wb") as stream:
            stream.writelines(pieces)
        return
    with drafted(store, target) as draft, draft.open("wb") as stream:
        stream.writelines(pieces)


def drafts_left(store: Store) -> list[Path]:
    """Returns the drafts on other disks that are still there, or whose disk is away."""
    noted = map(Path, json.loads(store.setting(DRAFTS_ELSEWHERE) or "[]"))
    return [folder for folder in noted if folder.exists() or not folder.parent.exists()]


def _note(store: Store, folder: Path) -> None:
    with store.write():
        folders = [*drafts_left(store), folder]
        store.set_setting(DRAFTS_ELSEWHERE, json.dumps([str(each) for each in folders]))


def _moves_between(here: Path, there: Path) -> bool:
    """Tries it with an empty folder: two mounts of one disk look alike, yet allow no move."""
    here.mkdir()
    try:
        here.rename(there)
    except OSError:
        here.rmdir()
        return False
    there.rmdir()
    return True
