"""The one check that every request passes. What has not declared a role is denied."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from flask import Response, abort, current_app, g, request
from flask_login import current_user
from werkzeug.exceptions import SecurityError

from core.services import Store
from core.services.access import Account, TokenRole
from core.services.access.tokens import check_token
from core.services.rounds.reading import is_blind
from core.types import Role
from dashboard.web.address import is_among
from dashboard.web.blinding import withhold_unless_safe

CALLBACK_PATH = "/_dash-update-component"
LOOPBACK = ("localhost", "127.0.0.1", "::1")
MAX_REQUEST_BYTES = 2**20

# Dash and Plotly set styles inline, and Plotly's image download goes through a blob.
POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "font-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'"
)
HEADERS = {
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


@dataclass(frozen=True)
class Rule:
    """Who may use a route, and how."""

    role: Role | None  # None: open to strangers
    by_token: bool = False  # takes a bearer token, and no cookie
    for_export_tokens: bool = False  # they are let in too, though their role is lower
    passive: bool = False  # the page asks by itself, so this does not show that anyone is there
    static: bool = False  # program files, which hold no data and may be cached
    max_bytes: int = MAX_REQUEST_BYTES


def current_account() -> Account:
    """Returns the account that is making this request."""
    return g.account


def require(role: Role | None) -> None:
    """Denies the request unless its account has `role`. Nobody has the role None."""
    if role is None:
        abort(403, "This names no role that may use it, so nobody may.")
    account = current_account()
    if not account.may(role):
        yours = TokenRole.EXPORT if account.by_export_token else account.role
        abort(403, f"This needs the role {role}, and yours is {yours}.")


class Guard:
    """Checks each request before its body is read, and sets each response's headers."""

    def __init__(self, store: Store, hosts: Sequence[str]) -> None:
        self._store = store
        self._hosts = {*LOOPBACK, *hosts}
        self.routes: dict[str, Rule] = {}  # by Flask endpoint
        self.documents: Collection[str] = ()  # endpoints that serve only the empty document
        self.script_hashes: Sequence[str] = ()  # of the inline script that starts Dash

    def check(self) -> None:
        """Lets the current request through, or raises the reason why not."""
        # Flask's TRUSTED_HOSTS cannot hold an IPv6 address.
        if not is_among(urlsplit(f"//{request.host}").hostname or "", self._hosts):
            raise SecurityError
        if request.routing_exception:
            raise request.routing_exception
        rule = self.routes.get(request.endpoint or "") or abort(404)
        request.max_content_length = rule.max_bytes
        if _is_cross_site():
            abort(403, "This request came from another site, so it was refused.")
        if rule.role is None:
            return
        account = self._token_account() if rule.by_token else _session_account(rule)
        g.account = account or abort(401)
        if rule.for_export_tokens and not g.account.may(rule.role):
            if not g.account.by_export_token:
                abort(403, f"This needs a token with the role export or {rule.role}.")
        else:
            require(rule.role)
        if not rule.static:
            g.is_blind = is_blind(self._store, g.account.owner)
            if request.endpoint not in self.documents:  # their pages are checked when drawn
                withhold_unless_safe(request.endpoint or "")

    def protect(self, response: Response) -> Response:
        """Adds the headers that keep a response out of caches and other sites' pages."""
        rule = self.routes.get(request.endpoint or "")
        response.headers.update(HEADERS)
        scripts = " ".join(["script-src 'self'", *self.script_hashes])
        response.headers["Content-Security-Policy"] = f"{POLICY}; {scripts}"
        if not (rule and rule.static and response.status_code in (200, 304)):
            response.headers["Cache-Control"] = "no-store"
        elif "m" in request.args:  # Dash adds the file's time, so a new version has a new address
            response.headers["Cache-Control"] = "max-age=31536000, immutable"
        if current_app.config["SESSION_COOKIE_SECURE"]:
            response.headers["Strict-Transport-Security"] = "max-age=31536000"
        return response

    def _token_account(self) -> Account | None:
        offered = request.authorization
        return check_token(self._store, offered.token) if offered and offered.token else None


def _session_account(rule: Rule) -> Account | None:
    if not current_user.is_authenticated:
        return None
    if not rule.passive:
        current_user.touch()
    return current_user.account


def _is_cross_site() -> bool:
    """Browsers say where a request comes from. Scripts do not, and carry nobody's cookie."""
    if request.method in ("GET", "HEAD"):
        return False
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    return request.origin is not None and request.origin != f"{request.scheme}://{request.host}"
