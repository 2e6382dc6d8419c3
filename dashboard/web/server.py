"""Running the dashboard under waitress: one process, since DuckDB lets no second one in."""

import ctypes
import gc
import logging
import platform
import signal
import socket
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from urllib.parse import urlsplit

from waitress import create_server

from core.importers.files import MAX_BYTES
from core.services import Store
from core.services.access.accounts import IDLE_MINUTES
from core.types import Refusal
from dashboard.web.app import create_site
from dashboard.web.sessions import Sessions

THREADS = 12
M_ARENA_MAX = -8  # from malloc.h
# A request gives up the interpreter at every query, and by default waits 5 ms each time for a busy job to hand it back.
SWITCH_SECONDS = 0.0005


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    public_url: str | None = None  # where a TLS proxy serves it
    proxy: str = "127.0.0.1"  # the one peer whose X-Forwarded-For is believed

    def __post_init__(self) -> None:
        parts = urlsplit(self.public_url or "https://localhost")
        if parts.scheme != "https" or not parts.hostname or parts.path.strip("/"):
            raise Refusal(
                "--public-url is https:// and a host name, such as https://cycles.clinic.example"
            )

    @property
    def name(self) -> str:
        """The host as a browser on this machine writes it."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"[{host}]" if ":" in host else host

    @property
    def names(self) -> list[str]:
        return [self.host.lower(), urlsplit(self.public_url or "").hostname or self.host]

    def listen(self) -> socket.socket:
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            return socket.create_server((self.host, self.port), family=family)
        except OSError as error:
            raise Refusal(
                f"Cannot listen: {error.strerror}. Choose another --port or --host."
            ) from None


def run(
    store: Store, address: Address, ready: Callable[[str], None], idle_minutes: int = IDLE_MINUTES
) -> None:
    """Serves until interrupted. `ready` is given the URL once requests can be made."""
    listener = address.listen()
    _tune_process()
    site = create_site(store, address.names, bool(address.public_url), Sessions(idle_minutes))
    server = create_server(site.dash.server, sockets=[listener], **_settings(address))
    url = (address.public_url or f"http://{address.name}:{listener.getsockname()[1]}").rstrip("/")
    store.files.server_url.write_text(url)
    gc.freeze()  # full collections would otherwise walk every imported module in the middle of a request
    try:
        site.refresh()
        ready(url)
        threading.Thread(target=_warm_up, daemon=True).start()
        server.run()
    finally:
        site.jobs.stop()


def _warm_up() -> None:
    """Loads the slow libraries while the first person signs in, and not in her first cycle or correction."""
    for name in (
        "statsmodels.nonparametric.smoothers_lowess",
        "pyarrow.dataset",
        "core.models.networks.layers",
    ):
        import_module(name)
    gc.freeze()


def _settings(address: Address) -> dict:
    proxied = {
        "url_scheme": "https",
        "trusted_proxy": address.proxy,
        "trusted_proxy_headers": "x-forwarded-for",
    }
    return {
        "threads": THREADS,
        "connection_limit": 400,  # a browser keeps six open
        "ident": "Cyclescope",
        "max_request_body_size": MAX_BYTES,
        "outbuf_overflow": 32
        * 2**20,  # pages and scripts need no disk, so they load when it is full
        **(proxied if address.public_url else {}),
    }


def _tune_process() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("waitress").setLevel(logging.CRITICAL)  # it logs paths, and those name users
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.setswitchinterval(SWITCH_SECONDS)
    if (
        platform.libc_ver()[0] == "glibc"
    ):  # which would give every thread a heap that stays at its largest
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 2)
