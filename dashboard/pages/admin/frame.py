"""What the admin tabs share."""

from typing import Any

from dash import ctx, html
from dash.exceptions import PreventUpdate

from core.types import Refusal, Role
from dashboard.components.basics import field, page, page_header, select, tabs

TABS = {
    "/admin": "Accounts",
    "/admin/tokens": "API tokens",
    "/admin/access": "Access log",
    "/admin/backups": "Backups",
}


def frame(path: str, *children: Any) -> html.Div:
    return page(page_header("Admin"), tabs("Admin", TABS, path), *children)


def role_choice(element_id: str, roles: list[Role]) -> html.Label:
    return field(
        "Role",
        select({role.value: role.capitalize() for role in roles}, roles[0].value, id=element_id),
    )


def chosen_role(value: object) -> Role:
    if value not in list(Role):
        raise Refusal("Choose a role.")
    return Role(str(value))


def row_button(kind: str, label: str, *arguments: str, tone: str = "", **props: Any) -> html.Button:
    """One of many with one callback, which gets the arguments from `pressed`. They hold no spaces."""
    key = (
        " ".join(arguments).encode().hex()
    )  # Dash loses the value of a trigger whose id is not ASCII
    return html.Button(label, id={kind: key}, className=f"button small {tone}", **props)


def pressed(kind: str) -> list[str]:
    if not isinstance(ctx.triggered_id, dict) or not ctx.triggered[0]["value"]:
        raise PreventUpdate  # Dash also calls when the buttons are drawn again
    return bytes.fromhex(ctx.triggered_id[kind]).decode().split()
