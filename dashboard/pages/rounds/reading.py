"""/reading: the workbench of a blind reader. assets/review/reading.js is its script."""

import datetime as dt
from typing import Any

from dash import html
from flask import request
from pydantic import BaseModel, Field

from core.models.estimates import digest
from core.review.rounds import ReaderAnswer, SampledCycle
from core.services.analysis.failures import AnalysisFailed
from core.services.analysis.users import readings_of
from core.services.rounds.planning import find_round
from core.services.rounds.reading import (
    Assignment,
    assignment_in,
    blinded_record,
    give_answer,
    hand_in,
    rounds_to_read,
)
from core.signal.loess import DEFAULT_SPAN_DAYS, MAX_SPAN_DAYS, MIN_SPAN_DAYS
from core.types import DAY, Role
from dashboard.components.basics import GRAPH_CONFIG, empty_state, link, page, page_header
from dashboard.components.forms import Form
from dashboard.components.wording import count
from dashboard.figures.blind_cycle import blind_chart, blind_window, fullest_source
from dashboard.figures.curves import Unit, scale_for
from dashboard.pages.review.markup import macros
from dashboard.pages.review.messages import Chart
from dashboard.pages.review.mounting import json_route, mount_point, mount_script
from dashboard.pages.review.place import parsed
from dashboard.pages.review.workbench import CHART_CONFIG
from dashboard.pages.rounds.words import ROUNDS, answer_words, round_link
from dashboard.web.actions import Ask, Done, Values
from dashboard.web.blinding import READING_PATH
from dashboard.web.site import Query, Site, current_account

HAND_IN = Form("hand-in")
LISTED_BEFORE, LISTED_AFTER = 6, 14  # cycles around the one in view


class ReadingPlace(BaseModel):
    """Which cycle a reader asks for, and how she likes it drawn."""

    round: str
    number: int = 0  # if it names no cycle, the first that she has yet to answer
    unit: Unit = Unit.CELSIUS
    span: float = Field(default=DEFAULT_SPAN_DAYS, ge=MIN_SPAN_DAYS, le=MAX_SPAN_DAYS)
    in_hand: list[str] = []  # the keys of the charts that the browser already has


class Answering(ReadingPlace):
    """Her answer for that cycle. None takes back the one that she gave."""

    answer: ReaderAnswer | None


class BlindCycle(BaseModel):
    """A cycle as a reader gets it."""

    start: dt.date
    days: int
    open: bool = False
    chart: Chart


class ReadingView(BaseModel):
    """One view of a reader's workbench. Cycles go by their numbers, and 0 is none."""

    place: ReadingPlace
    html: dict[str, str]  # by the name of the element that it fills
    cycle: BlindCycle | None
    day: int | None  # that she answered
    previous: int
    next: int
    following: int  # comes up after an answer
    last_answered: int


class ReadingOpening(BaseModel):
    """What the page's layout hands to the script."""

    frame: str  # HTML
    config: dict[str, Any]  # Plotly's
    view: ReadingView


def register(site: Site) -> None:
    """Adds the page, its routes and its action."""
    store = site.store

    @site.page(READING_PATH, Role.VIEWER, "Reading")
    def layout(query: Query) -> html.Div:
        account = current_account()
        rounds = rounds_to_read(store, account.name)
        if not rounds:
            onward = link("See the rounds", ROUNDS, className="button")
            return page(
                page_header("Blind reading"),
                empty_state(
                    "You have nothing to read", "No open round waits for your answers.", onward
                ),
            )
        unit = request.cookies.get("unit") or Unit.CELSIUS
        asked = {"round": rounds[0].name, "number": query.get("cycle") or 0, "unit": unit}
        opening = ReadingOpening(
            frame=macros("reading.html").frame(rounds[0].name, account.may(Role.ADMIN)),
            config=GRAPH_CONFIG | CHART_CONFIG,
            view=_view(site, parsed(ReadingPlace, asked)),
        )
        return mount_point("reading", opening)

    mount_script(site, "review.reading", "reading")

    @json_route(site, f"{READING_PATH}/look", Role.VIEWER, ReadingPlace)
    def look(asked: ReadingPlace) -> ReadingView:
        return _view(site, asked)

    @json_route(site, f"{READING_PATH}/answer", Role.REVIEWER, Answering)
    def answer(asked: Answering) -> ReadingView:
        give_answer(store, asked.round, current_account().name, asked.number, asked.answer)
        return _view(site, asked, moves_on=asked.answer is not None)

    # A reader who has been demoted can no longer answer, but must be able to leave.
    @site.action(HAND_IN, Role.VIEWER)
    def finish(values: Values) -> Done | Ask:
        read, reader = find_round(store, values["round"]), current_account().name
        if not values.confirmed:
            return _question(assignment_in(store, read.name, reader))
        hand_in(store, read, reader)
        return Done("Your answers are handed in.", go=round_link(read.name))


def _question(assignment: Assignment) -> Ask:
    body = "Your answers become final, and you can see the models and the other readers again."
    left = len(assignment.sample) - len(assignment.answers)
    if left:
        body += f" You have not answered {count(left, 'cycle')}, and cannot do so afterwards."
    return Ask("Hand in your answers?", body, "Hand in", danger=bool(left))


def _view(site: Site, place: ReadingPlace, moves_on: bool = False) -> ReadingView:
    assignment = assignment_in(site.store, place.round, current_account().name)
    named = None if moves_on else assignment.sampled(place.number)
    sampled = named or assignment.unanswered_after(place.number)
    number = sampled.number if sampled else 0
    numbers = [each.number for each in assignment.sample]
    before = [each for each in numbers if not sampled or each < number]
    after = numbers[len(before) + 1 :]
    listed = [*before[-LISTED_BEFORE:], *filter(None, [number]), *after[:LISTED_AFTER]]
    cycle = _cycle(site, sampled, place) if sampled else None
    own = assignment.answers.get(number)
    said = {each: answer_words(answer) for each, answer in assignment.answers.items()}
    following, parts = assignment.unanswered_after(number), macros("reading.html")
    return ReadingView(
        place=ReadingPlace(round=place.round, number=number, unit=place.unit, span=place.span),
        html={
            "progress": parts.progress(place.round, len(said), len(numbers)),
            "queue": parts.queue(listed, number, said),
            "header": parts.header(number, cycle),
            "summary": parts.summary(said.get(number)),
            "empty": parts.empty(place.round, number),
        },
        cycle=cycle,
        day=own.day if own else None,
        previous=before[-1] if before else 0,
        next=after[0] if after else 0,
        following=following.number if following else 0,
        last_answered=next(reversed(said), 0),
    )


def _cycle(site: Site, sampled: SampledCycle, place: ReadingPlace) -> BlindCycle | None:
    store, cycle = site.store, sampled.cycle
    try:
        record = blinded_record(store, sampled)
    except AnalysisFailed:
        return None
    site.opened(record.user)
    key = digest(store.generation, record.user.key, cycle, record.entries, place.unit, place.span)
    drawing = None
    if key not in place.in_hand:
        shown = blind_window(cycle)
        readings = readings_of(store, record.user, (shown.start, shown.last_day + DAY))
        scale = scale_for(record.nights[fullest_source(record, cycle)], place.unit)
        drawing = blind_chart(record, cycle, readings, scale, place.span)
    return BlindCycle(start=cycle.start, days=cycle.days, chart=Chart(key=key, drawing=drawing))
