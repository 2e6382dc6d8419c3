"""What the tabs of /data share."""

from typing import Any

from dash import html

from dashboard.components.basics import page, page_header, tabs

IMPORT, EXPORT, FROZEN = "/data", "/data/export", "/data/frozen"
TABS = {IMPORT: "Import", EXPORT: "Export", FROZEN: "Frozen sets"}


def frame(path: str, *children: Any) -> html.Div:
    """Returns the page with the tab at this path open."""
    content = page(page_header("Data"), tabs("Data", TABS, path), *children)
    return html.Div(content, className="data")
