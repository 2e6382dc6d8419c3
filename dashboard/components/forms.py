"""Forms and buttons. assets/shell-forms.js sends them to the handler of their `site.action`."""

import json
from collections.abc import Mapping
from typing import Any, Literal

import dash_mantine_components as dmc
from dash import html

from dashboard.components.basics import attributes

Look = Literal["primary", "plain", "quiet", "danger", "destructive"]

LOOKS: dict[Look, dict[str, Any]] = {
    "primary": {"variant": "filled"},
    "plain": {"variant": "default"},
    "quiet": {"variant": "subtle"},
    "danger": {"variant": "default", "c": "red"},
    "destructive": {"variant": "filled", "color": "red"},
}


def button(label: Any, look: Look = "plain", small: bool = False, **props: Any) -> dmc.Button:
    """Returns a button that does nothing until a callback or a script listens to it."""
    return dmc.Button(label, size="compact-xs" if small else "xs", **LOOKS[look], **props)


def submit_button(label: str, look: Look = "primary", **values: str) -> dmc.Button:
    """Returns a button that submits its form, and adds `values` to those of the fields."""
    sent = attributes(data_values=json.dumps(values))
    return button(label, look, buttonProps={"type": "submit"}, **sent)


def _chosen(options: Mapping[str, str], value: str) -> str:
    return value if value in options else next(iter(options), "")


class Fields:
    """Makes labelled fields. Each gets the id `<name of the form>-<name of the field>`."""

    def __init__(self, name: str) -> None:
        self.name = name

    def text(self, name: str, label: str, value: str = "", **props: Any) -> dmc.TextInput:
        """Returns a field for one line of text, or for a number that the handler parses."""
        props.setdefault("autoComplete", "off")
        return dmc.TextInput(value=value, **self._named(name, label, props))

    def password(self, name: str, label: str, new: bool = True) -> dmc.TextInput:
        """Returns a field for a password: a new one, unless `new` is false."""
        purpose = "new-password" if new else "current-password"
        return self.text(name, label, autoComplete=purpose, inputProps={"type": "password"})

    def date(self, name: str, label: str, value: str = "", **props: Any) -> dmc.TextInput:
        """Returns the browser's own date field, whose value is an ISO date or empty."""
        return self.text(name, label, value, inputProps={"type": "date"}, **props)

    def select(
        self, name: str, label: str, options: Mapping[str, str], value: str = "", **props: Any
    ) -> dmc.Select:
        """Returns a choice among `options`, which are labels by value. It starts on the first."""
        data: Any = [{"value": option, "label": text} for option, text in options.items()]
        chosen = _chosen(options, value)
        named = self._named(name, label, props)
        return dmc.Select(data=data, value=chosen, allowDeselect=False, **named)

    def checkbox(self, name: str, label: Any, checked: bool = False, **props: Any) -> dmc.Checkbox:
        """Returns a box whose value is "yes" when it is ticked, and missing when it is not."""
        props.setdefault("value", "yes")
        named = self._named(name, label, props)
        on_input = {"input": {"name": named.pop("name")}}  # Checkbox itself takes no name
        return dmc.Checkbox(checked=checked, attributes=on_input, **named)

    def _named(self, name: str, label: Any, props: dict[str, Any]) -> dict[str, Any]:
        return {"id": f"{self.name}-{name}", "name": name, "label": label, **props}


class Form(Fields):
    """The fields and buttons of one action. Enter submits, and a double click sends once."""

    def layout(
        self, *children: Any, submit: str | None = None, row: bool = False, **values: Any
    ) -> html.Form:
        """Returns the form, with its fields stacked or in a row.

        `values` are sent along with the fields: they say what the author was shown.
        """
        last = html.Div(submit_button(submit), className="submit") if submit else None
        return self._form([*children, last], "fields" if row else "stack", values)

    def button(
        self,
        label: Any,
        look: Look = "plain",
        small: bool = False,
        props: Mapping[str, Any] | None = None,
        **values: Any,
    ) -> dmc.Button:
        """Returns a button that sends `values` by itself, as in a row of a table."""
        return button(label, look, small, **self._sends(values), **(props or {}))

    def dialog(self, body: Any, label: str, danger: bool, values: Mapping[str, Any]) -> html.Form:
        """Returns the content of the dialog that an `Ask` opens."""
        cancel = button("Cancel", **attributes(data_closes_dialog=True))
        confirm = submit_button(label, "destructive" if danger else "primary")
        buttons = html.Div([cancel, confirm], className="row end dialog-buttons")
        return self._form([html.Div(body, className="stack"), buttons], "stack", values)

    def _form(self, children: list[Any], class_name: str, values: Mapping[str, Any]) -> html.Form:
        return html.Form(children, className=class_name, **self._sends(values))

    def _sends(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return attributes(data_action=self.name, data_values=json.dumps(values, default=str))


class Filters(Fields):
    """Fields whose values are the page's query, so that they survive reload and Back."""

    def select(
        self, name: str, label: str, options: Mapping[str, str], value: str = "", **props: Any
    ) -> dmc.Select:
        """Returns a choice that applies as soon as it is made."""
        shown = _chosen(options, value)
        element_id = {"filter": name, "shown": list(options).index(shown) if options else 0}
        return super().select(name, label, options, value, id=element_id, **props)

    def layout(
        self, path: str, *children: Any, submit: str | None = None, **kept: Any
    ) -> html.Form:
        """Returns a row of fields that leads to `path`. `kept` stay in the query beside them."""
        last = html.Div(submit_button(submit, "plain"), className="submit") if submit else None
        data = attributes(data_filters=path, data_values=json.dumps(kept, default=str))
        return html.Form([*children, last], id=self.name, className="fields", role="search", **data)
