"""What the admin tabs share."""

from collections.abc import Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import html

from core.types import Role
from dashboard.components.basics import page, page_header, tabs
from dashboard.components.forms import Form
from dashboard.web.actions import FieldRefusal, Values

TABS = {
    "/admin": "Accounts",
    "/admin/tokens": "API tokens",
    "/admin/access": "Access log",
    "/admin/backups": "Backups",
    "/admin/failures": "Failures",
}


def frame(path: str, *children: Any) -> html.Div:
    """Returns the admin page whose tab is at `path`."""
    whole = page(page_header("Admin"), tabs("Admin", TABS, path), *children)
    return html.Div(whole, className="stacks-rows")


def role_field(form: Form, roles: Sequence[Role]) -> dmc.Select:
    """Returns a choice of roles, which starts on the first."""
    return form.select("role", "Role", {role.value: role.capitalize() for role in roles})


def chosen_role(values: Values) -> Role:
    """Returns the role that a form or a button sent."""
    if values["role"] not in list(Role):
        raise FieldRefusal("role", "Choose a role.")
    return Role(values["role"])
