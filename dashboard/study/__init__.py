"""The Python API, which users import as `cyclescope`."""

from os import PathLike
from pathlib import Path

from core.types import Refusal
from dashboard.study.study import Study

__all__ = ["Study", "open"]


def open(
    where: str | PathLike[str],
    *,
    token: str | None = None,
    frozen: str | None = None,
    create: bool = False,
) -> Study:
    """Opens a store's file, or connects to the server at a URL with one of its tokens.

    A file is held until the study is closed. `create` makes an empty store if there is none.
    With `frozen`, every table, score and figure is of that frozen set.
    """
    # Imported here, so that a model that imports cyclescope does not load the dashboard.
    if isinstance(where, str) and where.lower().startswith(("http://", "https://")):
        from dashboard.study.remote import ServerConnection

        return Study(ServerConnection(where, token), frozen)
    if token is not None:
        raise Refusal("A token goes with a server's URL, which begins with https:// or http://.")
    from dashboard.study.local import FileConnection

    return Study(FileConnection(Path(where).expanduser(), create), frozen)
