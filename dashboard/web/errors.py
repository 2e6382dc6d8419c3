"""Every failure gets an answer that its caller can show: a page, or JSON for scripts."""

from flask import (
    Flask,
    Response,
    jsonify,
    make_response,
    redirect,
    render_template,
    request,
    url_for,
)
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, SecurityError

from core.errors import explain_fault
from core.types import Refusal
from dashboard.web.guard import CALLBACK_PATH

TITLES = {
    403: "Not allowed",
    404: "Nothing here",
    422: "That cannot be done",
    500: "Something went wrong",
}


def handle_errors(server: Flask) -> None:
    server.register_error_handler(Refusal, _refused)
    server.register_error_handler(HTTPException, _denied)
    server.register_error_handler(Exception, _failed)


def _wants_page() -> bool:
    if request.path.startswith(("/api/", "/_", "/jobs")):
        return False
    return request.method in ("GET", "HEAD") or "text/html" in request.headers.get("Accept", "")


def _answer(status: int, message: str) -> Response:
    if _wants_page():
        title = TITLES.get(status, TITLES[422])
        return make_response(render_template("error.html", title=title, message=message), status)
    return make_response(jsonify(error=message), status)


def _refused(refusal: Refusal) -> Response:
    if request.path != CALLBACK_PATH:
        return _answer(422, str(refusal))
    # To Dash this is a callback that changed nothing; shell.js shows the message.
    response = jsonify(multi=True, response={}, error=str(refusal))
    response.headers["X-Refused"] = "true"
    return response


def _denied(error: HTTPException) -> ResponseReturnValue:
    if isinstance(error, SecurityError):
        return Response(
            "This server does not answer to that name. See --public-url.\n",
            400,
            mimetype="text/plain",
        )
    if error.code == 401 and request.path.startswith("/api/"):
        return _answer(401, "Send a valid token as 'Authorization: Bearer TOKEN'."), {
            "WWW-Authenticate": "Bearer"
        }
    if error.code == 401 and _wants_page():
        back = (
            request.environ.get("REQUEST_URI")
            if request.method == "GET" and request.path != "/"
            else None
        )
        return redirect(url_for("GET /login", next=back))
    messages = {
        401: "You are signed out.",
        404: "There is no page at this address.",
        413: f"That is more than the {(request.max_content_length or 0) / 2**20:,.0f} MB that can be sent here.",
    }
    return _answer(error.code or 500, messages.get(error.code or 500, error.description or ""))


def _failed(error: Exception) -> Response:
    return _answer(500, explain_fault(request.endpoint or "A request", error))
