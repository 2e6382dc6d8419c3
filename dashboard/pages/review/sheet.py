"""The contact sheet: two dozen unremarkable cycles, to approve in one step."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from dash import Input, Output, dcc, html
from pydantic import BaseModel

from core.review.analysis import ReviewedCycle
from core.review.decisions import Conflict, Seen
from core.services.analysis.users import analysis_of, readings_of
from core.services.review.decisions import decide_together, undo
from core.services.review.queue import Claims
from core.types import DAY, Action, Decision, Role
from dashboard.components.wording import count, link
from dashboard.figures.thumbnail import HEIGHT, NEIGHBOUR_DAYS, WIDTH, Thumbnail, thumbnail
from dashboard.pages.review.commands import TO_REVIEW, Place, parsed
from dashboard.pages.review.panels import macros
from dashboard.pages.review.view import Viewer
from dashboard.web.site import Query, Site, current_account

REASON = "On a contact sheet."


@dataclass(frozen=True)
class Tile:
    user_id: str
    reviewed: ReviewedCycle
    picture: Thumbnail


class SheetCommand(BaseModel):
    query: dict[str, str]
    following: dict[str, str]  # the query of the next sheet
    approve: list[tuple[str, dt.date, str]] = []  # user, start, and the state that was shown
    undo: int | None = None


def register(site: Site, claims: Claims) -> None:
    @site.page("/review/sheet", Role.VIEWER, "Contact sheet")
    def layout(query: Query) -> html.Div:
        view = sheet(Viewer(site, claims, current_account()), Place.parse(query))
        return html.Div(
            [html.Div(id="sheet"), dcc.Store(id="sheet-view", data=view), dcc.Store(id="sheet-do")]
        )

    @site.callback(Role.REVIEWER, Output("sheet-view", "data"), Input("sheet-do", "data"))
    def do(data: object) -> dict:
        command, viewer = parsed(SheetCommand, data), Viewer(site, claims, current_account())
        place = Place.parse(command.query)
        if command.undo:
            undone = undo(site.store, viewer.account.name, command.undo)
            return sheet(
                viewer,
                place.placed(None),
                f"Undid {count(sum(map(len, undone.values())), 'approval')}.",
            )
        drafts: dict[str, list[tuple[Decision, Seen]]] = defaultdict(list)
        for user_id, start, state in command.approve:
            drafts[user_id].append((Decision(Action.APPROVE, start, reason=REASON), {start: state}))
        try:
            logged = [
                each
                for made in decide_together(site.store, viewer.account.name, drafts).values()
                for each in made
            ]
        except Conflict:
            conflict = "One of those cycles changed after you opened the sheet, so none was approved. Look again."
            return sheet(viewer, place) | {"conflict": conflict}
        after = Place.parse(command.following)
        return sheet(
            viewer,
            after,
            f"Approved {count(len(logged), 'cycle')}.",
            logged[0].step if logged else None,
        )

    site.clientside("sheet.paint", Input("sheet-view", "data"), prevent_initial_call=False)


def sheet(viewer: Viewer, place: Place, saved: str = "", step: int | None = None) -> dict:
    items = viewer.claims.sheet(
        place.filter, viewer.account.name, place.at, claim=viewer.may_decide
    )
    tiles = [
        tile
        for user_id, hers in groupby(items, lambda item: item.user_id)
        for tile in _tiles(viewer, user_id, [item.start for item in hers])
    ]
    following = place.placed(items[-1].position if items else None).query
    links = {
        "queue": link("/review", **place.placed(None).query),
        "next": link("/review/sheet", **following),
        "first": link("/review/sheet", **place.placed(None).query),
    }
    page = macros("sheet.html").sheet(
        tiles,
        links,
        place.filter != TO_REVIEW,
        place.at is not None,
        viewer.may_decide,
        saved,
        step,
        WIDTH,
        HEIGHT,
    )
    return {"query": place.query, "following": following, "html": page}


def _tiles(viewer: Viewer, user_id: str, starts: list[dt.date]) -> Iterator[Tile]:
    analysis = analysis_of(viewer.store, user_id)
    record, margin = analysis.record, (NEIGHBOUR_DAYS + 1) * DAY
    # The queue's rows may lag behind an import, so the analysis has the last word.
    cycles = [each for each in analysis.cycles if each.cycle.start in starts and each.unremarkable]
    if cycles:
        viewer.site.opened(record.user)
        days = (cycles[0].cycle.start - margin, cycles[-1].cycle.last_day + margin)
        by_source = {each.source: each for each in readings_of(viewer.store, record.user, days)}
        for reviewed in cycles:
            yield Tile(
                user_id, reviewed, thumbnail(reviewed, by_source[reviewed.results.estimates.source])
            )
