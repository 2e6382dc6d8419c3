"""One view of the workbench: the figure, the panels, and what the browser must send back with a decision."""

from collections.abc import Collection
from dataclasses import dataclass

from core.models.estimates import digest
from core.review.analysis import Analysis
from core.review.decisions import seen_in
from core.services.analysis.cache import cached
from core.services.analysis.forecasts import forecasts_of
from core.services.analysis.users import analysis_of, readings_of
from core.services.models.versions import active_ensemble
from core.services.review.queue import Claims
from core.store.accounts import Account
from core.store.database import Store
from core.store.queue import Item, Position, counts
from core.types import DAY, Role
from dashboard.figures.curves import scale_for, temperature_traces
from dashboard.figures.cycle import cycle_figure, window
from dashboard.pages.review import panels
from dashboard.pages.review.commands import Place
from dashboard.web.site import Site

MAX_POINTS = 120_000  # over a year of readings; past it, a cycle is drawn as its envelope


@dataclass(frozen=True)
class Viewer:
    site: Site
    claims: Claims
    account: Account
    in_hand: Collection[str] = ()  # the keys of the charts that the browser already has

    @property
    def store(self) -> Store:
        return self.site.store

    @property
    def may_decide(self) -> bool:
        return self.account.may(Role.REVIEWER)

    def show(self, place: Place) -> dict:
        """The cycle that the place names, or else the first in its queue."""
        if place.user is None:
            return self.step(place.placed(None))
        if (
            place.at is None and place.start and place.filter.order == "user"
        ):  # a link into her cycles, by date
            place = place.placed(
                Position(0, analysis_of(self.store, place.user).record.user.key, place.start)
            )
        return self._view(place, self.claims.upcoming(place.filter, self.account.name, place.at))

    def resume(self, place: Place) -> dict:
        """Where she left off, unless someone else has that cycle now."""
        if place.user and place.start:
            key = analysis_of(self.store, place.user).record.user.key
            if self.claims.holder(self.account.name, (key, place.start)):
                return self.step(place)
        return self.show(place)

    def step(self, place: Place, backwards: bool = False) -> dict:
        queued = self.claims.upcoming(place.filter, self.account.name, place.at, backwards)
        queued = [
            item for item in queued if (item.user_id, item.start) != (place.user, place.start)
        ]
        if self.may_decide:
            queued = self.claims.take(self.account.name, queued)
        if backwards:
            return self.show(place.on_item(queued[0]) if queued and place.at else place)
        if not queued:
            return self._view(place.on(None, None), [])
        return self._view(place.on_item(queued[0]), queued[1:])

    def chart(self, place: Place) -> dict | None:
        """For the browser to draw before it is needed."""
        analysis = analysis_of(self.store, place.user or "")
        return (
            self._chart(analysis, analysis.index(place.start), place)
            if analysis.cycles and place.start
            else None
        )

    def fixtures(self) -> dict[str, str]:
        return panels.fixtures(self.may_decide, active_ensemble(self.store).training_note())

    def _view(self, place: Place, queued: list[Item]) -> dict:
        tally = counts(self.store, place.filter, self.account.name)
        analysis = None if place.user is None else analysis_of(self.store, place.user)
        if analysis is None or not analysis.cycles:
            html = panels.queue(place, queued, tally) | panels.empty(place, tally, self.account)
            return {"query": place.query, "html": html, "next": None}
        user, index = analysis.record.user, analysis.index(place.start) if place.start else 0
        cycle = analysis.cycles[index].cycle
        place = place.on(user.user_id, cycle.start)
        queued = [item for item in queued if item.key != (user.key, cycle.start)]
        holder = self.claims.holder(self.account.name, (user.key, cycle.start))
        if self.may_decide and not holder:
            self.claims.claim(self.account.name, [(user.key, cycle.start)], queued)
        self.site.opened(user)
        return {
            "query": place.query,
            "next": place.on_item(queued[0]).query if queued else None,
            "chart": self._chart(analysis, index, place),
            "html": panels.queue(place, queued, tally)
            | panels.cycle(analysis, index, place, self.may_decide, holder),
            "cycle": {
                "start": cycle.start,
                "days": cycle.days,
                "open": cycle.open,
                "status": analysis.cycles[index].status,
            },
            "seen": {str(start): state for start, state in seen_in(analysis).items()},
        }

    def _chart(self, analysis: Analysis, index: int, place: Place) -> dict:
        record, reviewed, ensemble = (
            analysis.record,
            analysis.cycles[index],
            active_ensemble(self.store),
        )
        source = (
            place.source
            if place.source and place.source in record.nights
            else reviewed.results.estimates.source
        )
        scale = scale_for(record.nights[source], place.unit)

        first, last = window(reviewed)

        def curves() -> list[dict]:
            readings = readings_of(self.store, record.user, (first, last + DAY))
            found = [each for each in readings if each.source is source]
            return (
                temperature_traces(found[0], scale, place.span, MAX_POINTS)
                if found
                else [{"x": [], "y": []}]
            )

        def draw() -> dict:
            traces = cached(
                self.store, ("curves", record.user.key, first, last, scale, place.span), curves
            )
            forecasts = (
                forecasts_of(self.store, analysis, [index], ensemble)[0]
                if place.forecasts
                else None
            )
            return cycle_figure(record, reviewed, traces, scale, forecasts)

        verdict = (
            reviewed.ovulation_date,
            reviewed.label,
            reviewed.anovulatory,
            reviewed.suggestions,
        )
        cycle = (
            record.user.key,
            record.cycles,
            record.fevers,
            reviewed.results.estimates.key,
            verdict,
        )
        key = digest(
            self.store.generation, cycle, scale, place.span, place.forecasts, ensemble.version
        )
        return {
            "key": key,
            "figure": None if key in self.in_hand else cached(self.store, ("chart", key), draw),
        }
