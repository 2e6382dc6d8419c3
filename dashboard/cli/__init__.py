"""The command line. Each module here that has a Typer named `app` adds its commands."""

import os
import pkgutil
import signal
import sys
from importlib import import_module

import typer

from core.errors import DISK_FULL, is_disk_full
from core.types import Refusal

INTERRUPTED = 130  # the status that shells give Ctrl+C


def build(command: str = "") -> typer.Typer:
    """Gathers the commands of every module here, or only of the one named after `command`.

    `import` then loads `importing` alone, and does not wait for the models to be imported.
    """
    app = typer.Typer(
        help="Review menstrual cycles as temperature curves. "
        "With no command, serves the default store or the demo.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    modules = [module.name for module in pkgutil.iter_modules(__path__)]
    namesakes = [name for name in modules if name in (command, f"{command}ing")]
    for name in namesakes or modules:
        if commands := getattr(import_module(f"{__name__}.{name}"), "app", None):
            app.add_typer(commands)
    app.callback(invoke_without_command=True)(import_module(f"{__name__}.serve").serve_by_default)
    return app


def main() -> None:
    """Runs a command, and turns what it refuses into a message and a failing status."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that drafts are cleared away
    os.umask(0o077)  # stores, exports and temporary files hold health data
    try:
        build(*sys.argv[1:2])(prog_name="cyclescope")
    except Refusal as refusal:
        sys.exit(str(refusal))
    except Exception as error:
        if str(error) == "Query interrupted":  # DuckDB's form of KeyboardInterrupt
            sys.exit(INTERRUPTED)
        if is_disk_full(error):
            sys.exit(DISK_FULL)
        if isinstance(error, OSError):
            sys.exit(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        raise
