"""Where things are: what ships with the program, and the default stores."""

from pathlib import Path
from typing import Literal

from platformdirs import user_data_path


def shipped(folder: Literal["assets", "data"]) -> Path:
    """A read-only folder, which a wheel holds inside this package and a checkout beside it."""
    package = Path(__file__).resolve().parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def default_store() -> Path:
    """Returns the store that commands use when none is named."""
    return user_data_path("cyclescope", appauthor=False) / "store.duckdb"


def demo_store() -> Path:
    """Returns the store of simulated users."""
    return default_store().with_name("demo.duckdb")
