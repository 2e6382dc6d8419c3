"""Every failure gets an answer that its caller can show: a page, or JSON for scripts."""

from dataclasses import dataclass
from http import HTTPStatus

from flask import Flask, Response, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, SecurityError

from core.errors import explain_fault
from core.types import Refusal

BYTES_PER_MB = 2**20
SCRIPTS_PATHS = ("/api/", "/_", "/jobs")

TITLES: dict[int, str] = {
    HTTPStatus.FORBIDDEN: "Not allowed",
    HTTPStatus.NOT_FOUND: "Nothing here",
    HTTPStatus.INTERNAL_SERVER_ERROR: "Something went wrong",
}


@dataclass(frozen=True)
class ShownError:
    """An error, in words that are safe to show."""

    status: int
    message: str

    @property
    def title(self) -> str:
        """The heading of a page that shows this error."""
        return TITLES.get(self.status, "That cannot be done")


def describe(error: Exception) -> ShownError:
    """Says what went wrong with the current request, and logs an error that nobody expected."""
    if isinstance(error, Refusal):
        return ShownError(HTTPStatus.UNPROCESSABLE_ENTITY, str(error))
    if not isinstance(error, HTTPException) or error.code is None:
        message = explain_fault(request.endpoint or "A request", error)
        return ShownError(HTTPStatus.INTERNAL_SERVER_ERROR, message)
    limit_mb = (request.max_content_length or 0) / BYTES_PER_MB
    messages: dict[int, str] = {
        HTTPStatus.UNAUTHORIZED: "You are signed out.",
        HTTPStatus.NOT_FOUND: "There is no page at this address.",
        HTTPStatus.REQUEST_ENTITY_TOO_LARGE: (
            f"That is more than the {limit_mb:,.0f} MB that can be sent here."
        ),
    }
    return ShownError(error.code, messages.get(error.code, error.description or ""))


def handle_errors(server: Flask) -> None:
    """Makes the server answer every error in the form that its caller expects."""
    server.register_error_handler(SecurityError, _unknown_host)
    server.register_error_handler(HTTPStatus.UNAUTHORIZED, _not_signed_in)
    server.register_error_handler(Exception, _answer)


def _wants_page() -> bool:
    accepted = request.headers.get("Accept", "")
    if request.path.startswith(SCRIPTS_PATHS) or accepted == "application/json":
        return False
    return request.method in ("GET", "HEAD") or "text/html" in accepted


def _answer(error: Exception) -> ResponseReturnValue:
    shown = describe(error)
    if _wants_page():
        page = render_template("error.html", title=shown.title, message=shown.message)
        return page, shown.status
    return jsonify(error=shown.message), shown.status


def _unknown_host(_error: Exception) -> Response:
    message = "This server does not answer to that name. See --public-url.\n"
    return Response(message, HTTPStatus.BAD_REQUEST, mimetype="text/plain")


def _not_signed_in(error: Exception) -> ResponseReturnValue:
    if request.path.startswith("/api/"):
        body = jsonify(error="Send a valid token as 'Authorization: Bearer TOKEN'.")
        return body, HTTPStatus.UNAUTHORIZED, {"WWW-Authenticate": "Bearer"}
    if not _wants_page():
        return _answer(error)
    can_return = request.method == "GET" and request.path != "/"
    back = request.environ.get("REQUEST_URI") if can_return else None
    return redirect(url_for("GET /login", next=back))
