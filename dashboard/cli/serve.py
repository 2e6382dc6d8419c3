"""Serving a store."""

from typing import Annotated

import typer

from dashboard.cli.common import StoreOption, open_store, say

app = typer.Typer()


@app.command()
def serve(
    store: StoreOption = None,
    host: str = "127.0.0.1",
    port: int = 8050,
    no_browser: Annotated[bool, typer.Option("--no-browser")] = False,
) -> None:
    """Serve a store to the browser."""
    from waitress import create_server

    from dashboard.app import create_site

    with open_store(store) as opened:
        site = create_site(opened)
        server = create_server(site.dash.server, host=host, port=port, threads=8)
        site.refresh()
        say(f"Cyclescope is at http://{host}:{server.effective_port}")
        server.run()


def serve_by_default(context: typer.Context, store: StoreOption = None) -> None:
    if context.invoked_subcommand is None:
        serve(store)
