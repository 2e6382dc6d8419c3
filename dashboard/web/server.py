"""Running the dashboard: one process, since DuckDB lets no second one in.

The server is Cheroot, because it hands over a request before reading its body. So the guard can
refuse an upload unread.
"""

import ctypes
import gc
import logging
import platform
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib import import_module
from urllib.parse import unquote
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from cheroot import wsgi
from werkzeug.exceptions import Forbidden
from werkzeug.middleware.proxy_fix import ProxyFix

from core.errors import explain_fault
from core.services import Store
from core.services.access.accounts import IDLE_MINUTES
from core.types import Refusal
from dashboard.web.address import Address
from dashboard.web.app import create_site
from dashboard.web.sessions import Sessions

THREADS = 32  # an upload, a download or a connection opened ahead of need each holds one
OPEN_CONNECTIONS = 400  # a browser keeps six
SILENCE_SECONDS = 75  # after which a connection is closed
MAX_HEADER_BYTES = 2**18
SMALL_BODY_BYTES = 2**16
WRITE_BYTES = 2**18

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8  # from malloc.h
MALLOC_SETTINGS = {
    M_ARENA_MAX: 2,  # glibc would give every thread a heap that stays at its largest
    # It would also hand each freed array back, and fetching its pages again takes longer than the
    # arithmetic on them.
    M_MMAP_THRESHOLD: 16 * 2**20,
    M_TRIM_THRESHOLD: 32 * 2**20,
}
# A request gives up the interpreter at every query. By default it then waits 5 ms for a busy job
# to hand it back.
SWITCH_SECONDS = 0.0005
SLOW_IMPORTS = (
    "statsmodels.nonparametric.smoothers_lowess",
    "pyarrow.dataset",
    "core.models.networks.layers",
)


class _Gateway(wsgi.Gateway_10):
    """Passes one request from Cheroot to the app."""

    def get_environ(self) -> WSGIEnvironment:  # type: ignore[override]
        environ = super().get_environ()
        # Cheroot leaves %2F as it is, and a user's id may hold a slash or a per cent sign.
        environ["PATH_INFO"] = unquote(environ["REQUEST_URI"].partition("?")[0], "latin-1")
        environ["REMOTE_ADDR"] = environ["REMOTE_ADDR"].removeprefix("::ffff:")
        # To Werkzeug this key says, even when false, that it need not notice a body cut short.
        if not environ["wsgi.input_terminated"]:
            del environ["wsgi.input_terminated"]
        return environ

    def respond(self) -> None:
        # To keep a connection open, Cheroot would read all of a refused body into memory.
        body_bytes = int(self.env.get("CONTENT_LENGTH") or 0)
        if self.req.chunked_read or body_bytes > SMALL_BODY_BYTES:
            self.req.close_connection = True
        super().respond()

    def write(self, chunk: bytes) -> None:
        # Cheroot copies all that is still unsent after each partial send.
        for start in range(0, len(chunk), WRITE_BYTES):
            super().write(chunk[start : start + WRITE_BYTES])


class _Server(wsgi.Server):
    keep_alive_conn_limit = OPEN_CONNECTIONS
    max_request_header_size = MAX_HEADER_BYTES

    def __init__(self, address: Address, app: WSGIApplication) -> None:
        super().__init__(
            (address.host, address.port),
            app,
            numthreads=THREADS,
            server_name="Cyclescope",
            request_queue_size=OPEN_CONNECTIONS,
            timeout=SILENCE_SECONDS,
        )
        self.gateway = _Gateway

    def error_log(self, msg: str = "", level: int = logging.INFO, traceback: bool = False) -> None:
        """Logs where an answer broke off, without the message, which may quote health data."""
        error = sys.exception()
        if traceback and error and not isinstance(error, ConnectionError):
            explain_fault("An answer", error)


def run(
    store: Store,
    address: Address,
    ready: Callable[[str, str], None],
    idle_minutes: int = IDLE_MINUTES,
) -> None:
    """Serves until interrupted. Once it can answer, `ready` is given the URL and any warning."""
    _tune_process()
    tempfile.tempdir = str(store.temp_dir)  # Werkzeug spools uploads there
    site = create_site(store, address.names, bool(address.public_url), Sessions(idle_minutes))
    server = _Server(address, _behind_proxy(site.dash.server, address))
    try:
        server.prepare()
    except OSError:
        raise Refusal(
            f"Cannot listen on {address.host}, port {address.port}: it is in use, or is not this "
            "machine's. Choose another --port or --host."
        ) from None
    try:
        port = server.socket.getsockname()[1]
        store.files.server_url.write_text(address.url(port))
        gc.freeze()  # full collections would walk every imported module amid a request
        site.refresh()
        ready(address.url(port), address.exposure(port))
        threading.Thread(target=_warm_up, daemon=True).start()
        with suppress(KeyboardInterrupt):
            server.serve()
    finally:
        site.jobs.stop()
        server.stop()
        site.jobs.stop()  # those that the last requests started


def _behind_proxy(app: WSGIApplication, address: Address) -> WSGIApplication:
    """Believes the proxy, and only it, about who is asking."""
    if not address.public_url:
        return app
    forwarded = ProxyFix(app, x_for=1, x_proto=0)
    refused = Forbidden(f"Use {address.public_url}. If this is its proxy, see --proxy.")

    def answer(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        peer = environ["REMOTE_ADDR"]
        if not address.admits(peer):
            return refused(environ, start_response)
        environ["wsgi.url_scheme"] = "https"
        return (forwarded if peer == address.proxy else app)(environ, start_response)

    return answer


def _warm_up() -> None:
    """Loads the slow libraries while the first person signs in, and not in her first cycle."""
    for name in SLOW_IMPORTS:
        import_module(name)
    gc.freeze()


def _tune_process() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    sys.setswitchinterval(SWITCH_SECONDS)
    if platform.libc_ver()[0] == "glibc":
        for setting, value in MALLOC_SETTINGS.items():
            ctypes.CDLL(None).mallopt(setting, value)
