"""Serving a store, or the demo."""

import sys
import threading
import webbrowser
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from core.paths import default_store, demo_store
from core.services import Store
from core.services.access.accounts import IDLE_MINUTES, add_account, has_admin
from core.services.upkeep import SERVER_MEMORY_MB, store_exists
from core.types import Refusal, Role
from dashboard.cli.account import ask_password
from dashboard.cli.common import StoreOption, open_store, operator, progress_bar, say
from dashboard.web.address import Address

app = typer.Typer()

HOST, PORT = "127.0.0.1", 8050

HostOption = Annotated[str, typer.Option(help="The address to listen on.")]
PortOption = Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")]
NoBrowserOption = Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")]
InsecureOption = Annotated[
    bool, typer.Option("--insecure-http", help="Let other machines connect without TLS.")
]


@app.command()
def serve(
    store: StoreOption = None,
    host: HostOption = HOST,
    port: PortOption = PORT,
    no_browser: NoBrowserOption = False,
    public_url: Annotated[
        str | None, typer.Option(help="The https:// address of a TLS proxy in front.")
    ] = None,
    proxy: Annotated[str, typer.Option(help="The IP address that the proxy connects from.")] = HOST,
    idle_minutes: Annotated[
        int, typer.Option(min=1, help="How long a sign-in may lie unused.")
    ] = IDLE_MINUTES,
    insecure_http: InsecureOption = False,
    create: Annotated[
        bool, typer.Option("--create", help="Start an empty store if there is none.")
    ] = False,
) -> None:
    """Serve a store to the browser."""
    from dashboard.web.server import run

    address = Address(host, port, public_url, proxy, insecure_http)
    path = store or default_store()
    if not create and not store_exists(path):
        _offer_empty_store(path)
    with _open(path, create=True) as opened:
        advice = "" if has_admin(opened) else _make_first_admin(opened)
        run(opened, address, partial(_announce, advice, no_browser), idle_minutes)


@app.command()
def demo(
    store: StoreOption = None,
    host: HostOption = HOST,
    port: PortOption = PORT,
    no_browser: NoBrowserOption = False,
    insecure_http: InsecureOption = False,
) -> None:
    """Serve simulated users, from a store of their own."""
    from core.services.upkeep.demo import DEMO_ACCOUNT, prepare_demo, renew_demo_password
    from dashboard.web.server import run

    address = Address(host, port, insecure_http=insecure_http)
    with _open(store or demo_store(), create=True) as opened:
        with progress_bar() as progress:
            prepare_demo(opened, progress)
        password = renew_demo_password(opened)
        advice = f"Sign in as {DEMO_ACCOUNT} with the password {password} (new at every start)"
        run(opened, address, partial(_announce, advice, no_browser))


def serve_by_default(
    context: typer.Context,
    store: StoreOption = None,
    host: HostOption = HOST,
    port: PortOption = PORT,
    no_browser: NoBrowserOption = False,
    insecure_http: InsecureOption = False,
) -> None:
    """Serves the store, or the demo where there is none, when no command is given."""
    if context.invoked_subcommand is None:
        command = serve if store or store_exists(default_store()) else demo
        command(store, host, port, no_browser, insecure_http=insecure_http)
    elif (store, host, port, no_browser, insecure_http) != (None, HOST, PORT, False, False):
        raise typer.BadParameter(
            f"Options go after the command: cyclescope {context.invoked_subcommand} --store PATH"
        )


def _open(path: Path | None, create: bool = False) -> Store:
    return open_store(path, create, "Or use it at {url}", SERVER_MEMORY_MB)


def _offer_empty_store(path: Path) -> None:
    """Never unasked: a mistyped path or a disk that is away must not pass for an empty clinic."""
    if not sys.stdin.isatty():
        raise Refusal(
            f"There is no store at {path}. To start with an empty store there, add --create."
        )
    question = f"There is no store at {path}. Start with an empty store there?"
    typer.confirm(question, default=True, abort=True, err=True)


def _make_first_admin(store: Store) -> str:
    """Asks, if someone is there to answer. Otherwise returns how to do it."""
    if not sys.stdin.isatty():
        command = f'cyclescope account add NAME --role admin --store "{store.path}"'
        return f"This store has no admin yet. To make one, stop the server and run:\n  {command}"
    say("This store has no admin yet. Make the first one.")
    account = add_account(
        store, typer.prompt("Name", err=True), Role.ADMIN, ask_password(), operator()
    )
    return f"Sign in as {account.name}."


def _announce(advice: str, no_browser: bool, url: str, warning: str) -> None:
    lines = [f"Cyclescope is at {url}", warning, advice, "Press Ctrl+C to stop."]
    say("\n".join(filter(None, lines)))
    if not no_browser and sys.stderr.isatty():
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
