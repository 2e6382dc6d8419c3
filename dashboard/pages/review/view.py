"""The views of the workbench, as one account moves through its queue."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from core.review.analysis import Analysis
from core.review.decisions import seen_in
from core.services import Store
from core.services.access import Account
from core.services.analysis.failures import AnalysisFailed
from core.services.analysis.users import analysis_of
from core.services.review.colleagues import mark_read, questions, unread_answers
from core.services.review.queue import Claims, Counts, Item, Position, counts
from core.types import Refusal, Role, User
from dashboard.pages.review import markup
from dashboard.pages.review.charts import chart_of
from dashboard.pages.review.messages import Ahead, Following, ShownCycle, View
from dashboard.pages.review.place import Place
from dashboard.web.site import Site


@dataclass(frozen=True)
class Workbench:
    """One account's workbench, for the length of a request."""

    site: Site
    claims: Claims
    account: Account
    in_hand: Collection[str] = ()  # the keys of the charts that the browser already has

    @property
    def store(self) -> Store:
        """The store under review."""
        return self.site.store

    @property
    def may_decide(self) -> bool:
        """Whether the account may do more than look."""
        return self.account.may(Role.REVIEWER)

    def show(self, place: Place, with_queue: bool = True) -> View:
        """The cycle that the place names, or else the first in its queue.

        A browser that stays where it is needs no queue, since it asks for it once it has painted.
        """
        if place.user is None:
            return self.step(place.placed(None))
        try:
            analysis = analysis_of(self.store, place.user)
        except AnalysisFailed as failure:
            return self._vacant(place, str(failure))
        if place.at is None and place.start and place.filter.order == "user":
            # A link into her cycles, from which the queue goes on by date.
            place = place.placed(Position(0, analysis.record.user.key, place.start))
        if not analysis.cycles:
            return self._vacant(place)
        view = self._cycle(place, analysis)
        return self._with_queue(view) if with_queue else view

    def resume(self, place: Place) -> View:
        """Where she left off, unless someone else has that cycle now or it cannot be shown."""
        analysis = self._reviewable(place.user or "")
        if not analysis or not place.start:
            return self.step(place)
        if self.claims.holder(self.account.name, (analysis.record.user.key, place.start)):
            return self.step(place)
        return self.show(place)

    def step(self, place: Place, backwards: bool = False) -> View:
        """The next free cycle in the queue, or the one before."""
        queued = self._upcoming(place, backwards)
        if backwards and not (queued and place.at):
            return self.show(place)
        while queued:
            if self.may_decide:
                queued = self.claims.take(self.account.name, queued)
            if queued and (analysis := self._reviewable(queued[0].user_id)):
                view = self._cycle(place.on_item(queued[0]), analysis)
                return self._with_queue(view, None if backwards else queued[1:])
            queued = queued[1:]
        return self._vacant(place.on(None, None))

    def still_next(self, place: Place, following: Following | None) -> User | None:
        """Whose cycle was drawn ahead, if it is unchanged, free and still the one to show."""
        if not following:
            return None
        there = Place.parse(following.query)
        analysis = self._reviewable(there.user or "")
        is_here = (there.user, there.start) == (place.user, place.start)
        if not analysis or not there.start or is_here:
            return None
        name, key = self.account.name, (analysis.record.user.key, there.start)
        reviewed = analysis.cycles[analysis.index(there.start)]
        asked = self.claims.new_questions(place.filter, name)
        is_unchanged = (reviewed.cycle.start, reviewed.state) == (there.start, following.state)
        is_due = not asked or asked[0].key == key
        is_free = not self.claims.holder(name, key)
        return analysis.record.user if is_unchanged and is_due and is_free else None

    def step_to(self, place: Place, following: Following | None) -> View:
        """Like `step`, but quick if the cycle that was drawn ahead is still the one to show.

        The view then comes without the queue, which the browser asks for once it has painted.
        """
        if following and (user := self.still_next(place, following)):
            there = Place.parse(following.query)
            if there.start and self.claims.try_claim(self.account.name, (user.key, there.start)):
                return self._cycle(there, analysis_of(self.store, user.user_id))
        return self.step(place)

    def ahead(self, place: Place) -> Ahead:
        """The queue beyond a view, with the chart of the cycle that comes next."""
        queued = self._upcoming(place)
        name = self.account.name
        asked = questions(self.store, name) if self.may_decide else []
        html = markup.queue(place, queued, self._counts(place))
        html |= markup.inbox(place, asked, unread_answers(self.store, name))
        analysis = self._reviewable(queued[0].user_id) if queued else None
        if not analysis:
            return Ahead(html=html)
        self.claims.promise(name, queued[0].key)
        there, index = place.on_item(queued[0]), analysis.index(queued[0].start)
        return Ahead(
            html=html,
            following=Following(query=there.query, state=analysis.cycles[index].state),
            chart=chart_of(self.store, analysis, index, there, self.in_hand),
        )

    def read_answers(self, place: Place) -> None:
        """Notes that she has been shown the answers to her questions on this cycle."""
        analysis = self._reviewable(place.user or "")
        if not analysis or not place.start:
            return
        index = analysis.index(place.start)
        if not any(each.account == self.account.name for each in analysis.record.decisions):
            return
        for answer in unread_answers(self.store, self.account.name):
            if answer.user_id == place.user and analysis.index(answer.middle_day) == index:
                mark_read(self.store, answer)

    def _upcoming(self, place: Place, backwards: bool = False) -> list[Item]:
        chosen = place.filter.resolved(self.store)
        queued = self.claims.upcoming(chosen, self.account.name, place.at, backwards)
        return [item for item in queued if (item.user_id, item.start) != (place.user, place.start)]

    def _counts(self, place: Place) -> Counts:
        return counts(self.store, place.filter.resolved(self.store), self.account.name)

    def _reviewable(self, user_id: str) -> Analysis | None:
        """Her analysis, unless she is gone, has no cycle, or it failed: the queue goes on."""
        with suppress(Refusal):
            analysis = analysis_of(self.store, user_id)
            return analysis if analysis.cycles else None
        return None

    def _with_queue(self, view: View, queued: list[Item] | None = None) -> View:
        place = Place.parse(view.query)
        queued = self._upcoming(place) if queued is None else queued
        if queued:
            self.claims.promise(self.account.name, queued[0].key)
        view.html |= markup.queue(place, queued, self._counts(place))
        return view

    def _vacant(self, place: Place, problem: str = "") -> View:
        tally = self._counts(place)
        self.claims.claim(self.account.name, [], [])
        html = markup.queue(place, self._upcoming(place) if place.user else [], tally)
        html |= markup.empty(place, tally, self.account.may(Role.ADMIN), problem)
        return View(query=place.query, html=html)

    def _cycle(self, place: Place, analysis: Analysis) -> View:
        user, name = analysis.record.user, self.account.name
        index = analysis.index(place.start) if place.start else 0
        reviewed, cycle = analysis.cycles[index], analysis.cycles[index].cycle
        place, key = place.on(user.user_id, cycle.start), (user.key, cycle.start)
        holder = self.claims.holder(name, key)
        if self.may_decide:
            self.claims.claim(name, [] if holder else [key], [])
        if reviewed.verdict.question:
            self.claims.note_question_shown(name, key)
        self.site.opened(user)
        shown = ShownCycle(
            start=cycle.start,
            days=cycle.days,
            open=cycle.open,
            status=reviewed.status,
            chart=chart_of(self.store, analysis, index, place, self.in_hand),
            seen=dict(seen_in(analysis)),
        )
        html = markup.cycle(analysis, index, place, self.may_decide, holder)
        return View(query=place.query, html=html, cycle=shown)
