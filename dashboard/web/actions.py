"""What a form or a button sends, and the answers that it can get."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypedDict

from dash import set_props
from werkzeug.datastructures import MultiDict

from core.types import Refusal
from dashboard.components.forms import Form

CONFIRMED = "confirmed"


class Values(MultiDict[str, str]):
    """The text of each field by name, as it stood on the screen. A missing field reads as ""."""

    def __getitem__(self, name: str) -> str:
        return super().__getitem__(name) if name in self else ""

    @property
    def confirmed(self) -> bool:
        """Whether these come from the button of an `Ask`."""
        return CONFIRMED in self


class FieldRefusal(Refusal):
    """A refusal that is shown beside the field that caused it, and not in the red banner."""

    def __init__(self, field_name: str, message: str) -> None:
        super().__init__(message)
        self.field_name = field_name


@contextmanager
def beside(field_name: str) -> Iterator[None]:
    """Has any refusal in its block shown beside a field."""
    try:
        yield
    except Refusal as refusal:
        raise FieldRefusal(field_name, str(refusal)) from refusal


@dataclass(frozen=True)
class Done:
    """The action worked: shows the message, and draws the page again or goes to another."""

    message: str = ""
    go: str | None = None  # the address of the page to show next
    download: str | None = None  # the address of a file to save; the page stays as it is
    redraw: bool = True  # False where the handler has updated the page with `dash.set_props`


@dataclass(frozen=True)
class Ask:
    """Opens a dialog whose button sends the action again, with `values.confirmed` true."""

    title: str
    body: Any  # text or components, which may include fields of the action's Form
    button: str
    danger: bool = True
    values: Mapping[str, str] = field(default_factory=dict)  # sent along with the first ones


Handler = Callable[[Values], Done | Ask]


class ActionResult(TypedDict, total=False):
    """What assets/shell-forms.js is told about an action."""

    message: str
    go: str | None
    download: str | None
    redraw: bool
    refusal: str
    field: str


def carry_out(name: str, handler: Handler, sent: list[list[str]]) -> ActionResult:
    """Calls an action's handler with the pairs of name and text that the browser sent."""
    values = Values([(str(key), str(text)) for key, text in sent])
    try:
        outcome = handler(values)
    except FieldRefusal as refusal:
        return ActionResult(refusal=str(refusal), field=refusal.field_name)
    except Refusal as refusal:
        return ActionResult(refusal=str(refusal))
    if isinstance(outcome, Ask):
        _open_dialog(name, outcome, values)
        return ActionResult()
    set_props("dialog", {"opened": False})
    return ActionResult(
        message=outcome.message,
        go=outcome.go,
        download=outcome.download,
        redraw=outcome.redraw and not outcome.download,
    )


def _open_dialog(name: str, question: Ask, values: Values) -> None:
    carried = {**values.to_dict(flat=False), **question.values, CONFIRMED: "yes"}
    form = Form(name).dialog(question.body, question.button, question.danger, carried)
    set_props("dialog", {"opened": True, "title": question.title, "children": form})
