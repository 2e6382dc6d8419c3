"""The contact sheet: two dozen unremarkable cycles, to approve in one step."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from dash import html
from pydantic import BaseModel

from core.review.analysis import ReviewedCycle
from core.review.decisions import Conflict, Seen
from core.review.priority import is_unremarkable
from core.services.analysis.users import analysis_of, readings_of
from core.services.review.colleagues import set_ticked, unticked
from core.services.review.decisions import decide_together, undo, undoable
from core.services.review.queue import Claims
from core.types import DAY, Action, Decision, Refusal, Role
from dashboard.components.wording import count, link
from dashboard.figures.thumbnail import HEIGHT, NEIGHBOUR_DAYS, WIDTH, Thumbnail, thumbnail
from dashboard.pages.review.markup import macros
from dashboard.pages.review.messages import LogId, Query, UndoOffer
from dashboard.pages.review.mounting import json_route, mount_point, mount_script
from dashboard.pages.review.place import TO_REVIEW, Place
from dashboard.web.site import Site, current_account

REASON = "On a contact sheet."
CHANGED = (
    "One of those cycles changed after you opened the sheet, so none was approved. Look again."
)


class SeenTile(BaseModel):
    """A cycle as a sheet showed it."""

    user: str
    start: dt.date
    state: str
    was_unticked: bool = False  # when the sheet was drawn


class ApproveSheet(BaseModel):
    """Approves the ticked tiles."""

    query: Query
    following: Query  # the next sheet's
    tiles: list[SeenTile]


class UndoSheet(BaseModel):
    """Undoes the sheet that the Undo button names."""

    step: LogId


class Tick(BaseModel):
    """Ticks or unticks one tile, for everyone."""

    user: str
    start: dt.date
    ticked: bool


class SheetView(BaseModel):
    """One contact sheet."""

    query: Query
    following: Query
    html: str
    conflict: str = ""


@dataclass(frozen=True)
class Tile:
    """One cycle on a sheet."""

    user_id: str
    reviewed: ReviewedCycle
    picture: Thumbnail
    unticked_by: str | None


class Sheets:
    """Draws, approves and undoes sheets for the account of the current request."""

    def __init__(self, site: Site, claims: Claims) -> None:
        self._site, self._store, self._claims = site, site.store, claims
        # By account, the step that approved her last sheet, and that sheet.
        self._last: dict[str, tuple[int, Place]] = {}

    def view(self, place: Place, saved: str = "") -> SheetView:
        """The sheet that begins at a place."""
        account = current_account()
        may_decide = account.may(Role.REVIEWER)
        chosen = place.filter.resolved(self._store)
        items = self._claims.sheet(chosen, account.name, place.at, claim=may_decide)
        tiles: list[Tile] = []
        for user_id, hers in groupby(items, lambda item: item.user_id):
            tiles += self._tiles(user_id, [item.start for item in hers])
        following = place.placed(items[-1].position if items else None).query
        links = {
            "queue": link("/review", **place.placed(None).query),
            "next": link("/review/sheet", **following),
            "first": link("/review/sheet", **place.placed(None).query),
        }
        page = macros("sheet.html").sheet(
            tiles,
            links,
            is_filtered=place.filter != TO_REVIEW,
            part_way=place.at is not None,
            may_decide=may_decide,
            saved=saved,
            undo=self._undo_offer(),
            size=(WIDTH, HEIGHT),
        )
        return SheetView(query=place.query, following=following, html=page)

    def approve(self, asked: ApproveSheet) -> SheetView:
        """Approves all of the tiles or none, and goes on to the next sheet."""
        name, place = current_account().name, Place.parse(asked.query)
        following = Place.parse(asked.following)
        drafts: dict[str, list[tuple[Decision, Seen]]] = defaultdict(list)
        try:
            for tile in asked.tiles:
                self._check_still_ticked(tile)
                approval = Decision(Action.APPROVE, tile.start, reason=REASON)
                drafts[tile.user].append((approval, {tile.start: tile.state}))
            step = decide_together(self._store, name, drafts)
        except Conflict:
            return self.view(place).model_copy(update={"conflict": CHANGED})
        logged = [each for hers in step.values() for each in hers]
        if logged:
            self._last[name] = (logged[0].step, place)
        return self.view(following, f"Approved {count(len(asked.tiles), 'cycle')}.")

    def undo(self, asked: UndoSheet) -> SheetView:
        """Undoes her last sheet, and shows it again."""
        name = current_account().name
        if name not in self._last or self._last[name][0] != asked.step:
            raise Refusal("That is no longer your last sheet. Undo it from the workbench.")
        step, place = self._last[name]
        undone = undo(self._store, name, step)
        return self.view(place, f"Undid {count(sum(map(len, undone.values())), 'approval')}.")

    def _check_still_ticked(self, tile: SeenTile) -> None:
        """A colleague may have unticked it on her own sheet since this one was drawn."""
        key = analysis_of(self._store, tile.user).record.user.key
        if not tile.was_unticked and (key, tile.start) in unticked(self._store, [key]):
            raise Conflict

    def _undo_offer(self) -> UndoOffer | None:
        name = current_account().name
        if name not in self._last:
            return None
        step, _ = self._last[name]
        left = sum(map(len, undoable(self._store, name, step).values()))
        return UndoOffer(step=step, label=count(left, "approval")) if left else None

    def _tiles(self, user_id: str, starts: list[dt.date]) -> Iterator[Tile]:
        try:
            analysis = analysis_of(self._store, user_id)
        except Refusal:
            return  # she is gone, or her analysis failed
        # The queue's rows may lag behind an import, so the analysis has the last word.
        cycles = [each for each in analysis.cycles if each.cycle.start in starts]
        cycles = [each for each in cycles if is_unremarkable(each)]
        if not cycles:
            return
        user, margin = analysis.record.user, (NEIGHBOUR_DAYS + 1) * DAY
        self._site.opened(user)
        days = (cycles[0].cycle.start - margin, cycles[-1].cycle.last_day + margin)
        by_source = {each.source: each for each in readings_of(self._store, user, days)}
        unticked_by = unticked(self._store, [user.key])
        for reviewed in cycles:
            picture = thumbnail(reviewed, by_source[reviewed.results.estimates.source])
            yield Tile(
                user_id, reviewed, picture, unticked_by.get((user.key, reviewed.cycle.start))
            )


def register(site: Site, claims: Claims) -> None:
    """Adds /review/sheet and its routes."""
    sheets = Sheets(site, claims)

    @site.page("/review/sheet", Role.VIEWER, "Contact sheet")
    def layout(query: Mapping[str, str]) -> html.Div:
        return mount_point("sheet", sheets.view(Place.parse(query)))

    mount_script(site, "review.sheet", "sheet")
    json_route(site, "/review/sheet/approve", Role.REVIEWER, ApproveSheet)(sheets.approve)
    json_route(site, "/review/sheet/undo", Role.REVIEWER, UndoSheet)(sheets.undo)

    @json_route(site, "/review/sheet/tick", Role.REVIEWER, Tick)
    def tick(asked: Tick) -> Tick:
        set_ticked(site.store, current_account().name, asked.user, asked.start, asked.ticked)
        return asked
