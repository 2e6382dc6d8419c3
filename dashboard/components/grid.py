"""Long tables that sort and scroll, on AG Grid. Short ones are `basics.table`."""

from collections.abc import Mapping, Sequence
from typing import Any

import orjson
from dash import html
from dash_ag_grid import AgGrid

from dashboard.components.basics import savable

ROW_HEIGHT_PX = 32


def column(field: str, heading: str, numeric: bool = False, **options: Any) -> dict[str, Any]:
    """Returns a column that shows each row's `field` as text. `options` are AG Grid's."""
    alignment = {"type": "rightAligned"} if numeric else {}
    return {"field": field, "headerName": heading, **alignment, **options}


def link_column(field: str, heading: str, href_field: str, **options: Any) -> dict[str, Any]:
    """Returns a column whose text leads to the page at each row's `href_field`."""
    link: dict[str, Any] = {
        "cellRenderer": "PageLink",
        "cellRendererParams": {"hrefField": href_field},
    }
    return column(field, heading, **link, **options)


def grid(
    element_id: str,
    columns: Sequence[Mapping[str, Any]],
    rows: Sequence[Mapping[str, Any] | tuple] | None = None,
    height: str | None = None,
    options: Mapping[str, Any] | None = None,
    **props: Any,
) -> html.Div:
    """Returns a grid as tall as its rows, or one of a CSS `height` that scrolls."""
    settings = {
        "rowHeight": ROW_HEIGHT_PX,
        "headerHeight": ROW_HEIGHT_PX,
        "domLayout": "normal" if height else "autoHeight",
        "enableCellTextSelection": True,
        "ensureDomOrder": True,
        "animateRows": False,
        **(options or {}),
    }
    if rows is not None:
        # Written out here, or Dash would look through every cell for components.
        props["rowData"] = orjson.Fragment(orjson.dumps(rows, option=orjson.OPT_SERIALIZE_NUMPY))
    whole = AgGrid(
        id=element_id,
        columnDefs=list(columns),
        defaultColDef={"flex": 1, "minWidth": 100, "suppressMovable": True},
        dashGridOptions=settings,
        className="data-grid",
        style={"height": height},
        **props,
    )
    return savable(whole, "grid", data_target=element_id)
