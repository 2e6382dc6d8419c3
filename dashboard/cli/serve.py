"""Serving a store, or the demo."""

import sys
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from core.paths import default_store, demo_store
from core.services import Store
from core.services.access.accounts import IDLE_MINUTES, add_account, has_admin
from core.services.upkeep import SERVER_MEMORY_MB
from core.types import Role
from dashboard.cli.account import ask_password
from dashboard.cli.common import StoreOption, open_store, operator, progress_bar, say

app = typer.Typer()

HOST, PORT = "127.0.0.1", 8050

HostOption = Annotated[str, typer.Option(help="The address to listen on.")]
PortOption = Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")]
NoBrowserOption = Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")]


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
) -> None:
    """Serve a store to the browser."""
    from dashboard.web.server import Address, run

    address = Address(host, port, public_url, proxy)
    with _open(store) as opened:
        advice = "" if has_admin(opened) else _make_first_admin(opened)
        run(opened, address, lambda url: _announce(url, advice, no_browser), idle_minutes)


@app.command()
def demo(
    store: StoreOption = None,
    host: HostOption = HOST,
    port: PortOption = PORT,
    no_browser: NoBrowserOption = False,
) -> None:
    """Serve simulated users, from a store of their own."""
    from core.services.upkeep.demo import DEMO_ACCOUNT, prepare_demo, renew_demo_password
    from dashboard.web.server import Address, run

    with _open(store or demo_store(), create=True) as opened:
        with progress_bar() as progress:
            prepare_demo(opened, progress)
        advice = f"Sign in as {DEMO_ACCOUNT} with the password {renew_demo_password(opened)} (new at every start)"
        run(opened, Address(host, port), lambda url: _announce(url, advice, no_browser))


def serve_by_default(
    context: typer.Context,
    store: StoreOption = None,
    host: HostOption = HOST,
    port: PortOption = PORT,
    no_browser: NoBrowserOption = False,
) -> None:
    if context.invoked_subcommand is None:
        (serve if store or default_store().exists() else demo)(store, host, port, no_browser)
    elif (store, host, port, no_browser) != (None, HOST, PORT, False):
        raise typer.BadParameter(
            f"Options go after the command: cyclescope {context.invoked_subcommand} --store PATH"
        )


def _open(path: Path | None, create: bool = False) -> Store:
    return open_store(path, create, "Or use it at {url}", SERVER_MEMORY_MB)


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


def _announce(url: str, advice: str, no_browser: bool) -> None:
    say("\n".join(filter(None, [f"Cyclescope is at {url}", advice, "Press Ctrl+C to stop."])))
    if not no_browser and sys.stderr.isatty():
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
