"""The workbench's JSON routes, and what its charts hold, without a browser."""

from dataclasses import replace

import pytest

from core.models.interface import SeenDisturbance
from core.review.loading import advance
from core.services.analysis import users
from core.services.analysis.failures import AnalysisFailed, Stage
from core.services.analysis.refresh import refresh
from core.services.analysis.users import analysis_of
from core.store.access import Event, search_access
from core.types import Action, Decision, DisturbanceKind, Source
from dashboard.figures.curves import Unit, scale_for
from dashboard.figures.cycle import ChartData, ChartOptions, cycle_chart
from dashboard.pages.review import markup, view
from dashboard.pages.review.place import Place
from dashboard.web.app import create_site
from tests.factories import act, add_user, analysed, menstruation, on, ring, warmed
from tests.harness import client_for
from tests.importing import load

READINGS = ring(noise=0.15)
BY_USER = {"order": "user"}


@pytest.fixture
def client(store):
    for name, starts in {"A": (1, 29, 57), "B": (1, 29)}.items():
        add_user(store, name, READINGS, menstruation(*starts))
    refresh(store, forecasts=False)
    return client_for(create_site(store), "reviewer")


def look(client, go="here", **query):
    return client.post("/review/look", json={"go": go, "query": query}).json


def shown(answer):
    return answer["query"]["user"], answer["query"]["start"]


def approve(client, first, following):
    request = {
        "query": first["query"],
        "command": {"do": "decide", "action": "approve"},
        "seen": first["cycle"]["seen"],
        "following": following["following"],
        "in_hand": [following["chart"]["key"]],
    }
    return client.post("/review/decide", json=request).json


def test_an_approval_swaps_to_what_was_drawn_ahead_and_a_repeat_does_nothing(client, store):
    first = look(client, **BY_USER)
    ahead = client.post("/review/ahead", json={"query": first["query"]}).json
    second = approve(client, first, ahead)
    assert shown(second) == ("A", str(on(29)))
    assert second["cycle"]["chart"] == {"key": ahead["chart"]["key"], "drawing": None}
    again = approve(client, first, ahead)
    assert again["conflict"]
    assert not again["outcome"]
    assert len(analysis_of(store, "A").record.decisions) == 1


@pytest.mark.parametrize(
    ("user", "day", "action", "expected"),
    [("A", 29, Action.APPROVE, ("A", 57)), ("B", 1, Action.SECOND_LOOK, ("B", 1))],
)
def test_what_was_drawn_ahead_gives_way_to_a_colleagues_work(
    client, store, user, day, action, expected
):
    first = look(client, **BY_USER)
    ahead = client.post("/review/ahead", json={"query": first["query"]}).json
    act(store, user, action, on(day), account="other", reason="Why?")
    assert shown(approve(client, first, ahead)) == (expected[0], str(on(expected[1])))


@pytest.mark.parametrize(("imported", "is_drawn_anew"), [("A", True), ("B", False)])
def test_what_was_drawn_ahead_outlasts_only_others_imports(client, store, imported, is_drawn_anew):
    first = look(client, **BY_USER)
    ahead = client.post("/review/ahead", json={"query": first["query"]}).json
    load(store, f"date,kind\n{on(60)},alcohol\n", user=imported)  # in the chart's margin
    second = approve(client, first, ahead)
    assert shown(second) == ("A", str(on(29)))
    assert bool(second["cycle"]["chart"]["drawing"]) is is_drawn_anew


def test_the_user_who_comes_next_is_logged_only_if_she_is_shown(client, store):
    def opened():
        return {each.user_id for each in search_access(store, event=Event.OPEN_USER)}

    last_of_a = look(client, user="A", start=str(on(57)), **BY_USER)
    ahead = client.post("/review/ahead", json={"query": last_of_a["query"]}).json
    act(store, "A", Action.SET_OVULATION, on(57), account="other", new_date=on(58))
    refused = approve(client, last_of_a, ahead)
    assert refused["conflict"]
    assert opened() == {"A"}
    assert shown(approve(client, refused, ahead)) == ("B", str(on(1)))
    assert opened() == {"A", "B"}


@pytest.mark.parametrize("day", [1, 29])
def test_undoing_a_merge_returns_to_the_cycle_that_she_had(client, day):
    def carry_out(view, **command):
        request = {"query": view["query"], "command": command, "seen": view["cycle"]["seen"]}
        return client.post("/review/decide", json=request).json

    hers = look(client, user="A", start=str(on(day)), **BY_USER)
    merged = carry_out(hers, do="decide", action="remove_start", date=str(on(29)))
    assert shown(merged) == ("A", str(on(1)))
    assert shown(carry_out(merged, do="undo_step", step=merged["undo"]["step"])) == shown(hers)


def test_the_queue_passes_over_a_user_whose_analysis_fails(client, monkeypatch):
    def failing(store, user_id):
        if user_id == "A":
            raise AnalysisFailed(Stage.ANALYSIS, "a test")
        return users.analysis_of(store, user_id)

    monkeypatch.setattr(view, "analysis_of", failing)
    assert shown(look(client, **BY_USER)) == ("B", str(on(1)))
    assert "analysis failed" in look(client, user="A")["html"]["empty"]


def test_the_queue_chooses_the_cycles_on_which_a_scorer_differs(client, store):
    act(store, "A", Action.SET_OVULATION, on(29), new_date=on(38))
    answer = look(client, differs_from="bayesian", by_days="3")
    assert shown(answer) == ("A", str(on(29)))
    assert "1 cycle<" in answer["html"]["progress"]
    assert look(client, differs_from="bayesian", by_days="9")["cycle"] is None


@pytest.mark.parametrize(
    "command",
    [{"do": "nothing"}, {"do": "accept", "suggestion": -1}, {"do": "decide", "action": "undo"}],
)
def test_a_command_that_makes_no_sense_is_refused(client, command):
    query = {"user": "A", "start": str(on(1))}
    assert (
        client.post("/review/decide", json={"query": query, "command": command}).status_code == 422
    )


def test_replaced_readings_and_entries_stay_in_the_chart(client, store):
    days = "".join(f"{on(day)} 06:00,36.{day}\n" for day in range(1, 9))
    load(store, "timestamp,temperature\n" + days, user="C")
    load(store, "timestamp,temperature\n" + days.replace("36.3", "36.9"), user="C")
    for word in ("dry", "watery"):
        load(store, f"date,kind,value\n{on(1)},menstruation,\n{on(5)},mucus,{word}\n", user="C")
    drawing = look(client, user="C", forecasts="no")["cycle"]["chart"]["drawing"]
    [older] = [trace for trace in drawing["data"] if trace.get("name") == "Replaced"]
    assert "36.3" in older["text"][0]
    [lane] = [lane for lane in drawing["lanes"] if lane["name"] == "Replaced"]
    assert "was dry, now watery" in lane["glyphs"][0]["title"]


def test_every_fertile_morning_gives_its_reason(client):
    drawing = look(client, user="A", start=str(on(29)), lanes="all")["cycle"]["chart"]["drawing"]
    said = [morning["says"]["avoid"] for lane in drawing["lanes"] for morning in lane["mornings"]]
    assert {verdict for verdict, _ in said} == {"Free", "Fertile"}
    assert all(detail[-1].isalpha() for verdict, detail in said if verdict == "Fertile")
    [by_mucus] = [
        lane for lane in drawing["lanes"] if lane["mornings"] and "Sympto" in lane["name"]
    ]
    assert by_mucus["mornings"][9]["says"]["avoid"] == ["Fertile", "no mucus logged"]


def test_a_marked_step_does_not_move_the_nightly_values_of_later_cycles():
    analysis = analysed(warmed(READINGS, 35, 99, 0.3), entries=menstruation(1, 29, 57))
    step = Decision(Action.DISTURBANCE, on(35), subject=DisturbanceKind.SENSOR_STEP, id=1)
    options = ChartOptions(scale_for(analysis.record.nights[Source.CORE], Unit.CELSIUS), 3, True)

    def nightly(shown, index):
        chart = cycle_chart(shown.record, shown.cycles[index], ChartData(READINGS), options)
        return next(trace["y"] for trace in chart.data if trace.get("name") == "Nightly value")

    marked = advance(analysis, [step])
    assert nightly(marked, 1) != nightly(analysis, 1)
    assert nightly(marked, 2) == nightly(analysis, 2)


def test_both_rises_and_an_unmarked_step_are_in_the_chart_and_the_verdict():
    analysis = analysed(READINGS, entries=menstruation(1, 29, 57))
    reviewed = analysis.cycles[0]
    estimates = reviewed.results.estimates
    step = SeenDisturbance(DisturbanceKind.SENSOR_STEP, 6, 6, 0.25, 0.9)
    estimate = replace(estimates.recommended, day=15, rival_day=8, disturbances=(step,))
    estimates = replace(estimates, by_model={**estimates.by_model, "bayesian": estimate})
    reviewed = replace(reviewed, results=replace(reviewed.results, estimates=estimates))
    scale = scale_for(analysis.record.nights[Source.CORE], Unit.FAHRENHEIT)
    chart = cycle_chart(
        analysis.record, reviewed, ChartData(READINGS), ChartOptions(scale, 3, True)
    )
    captions = {caption.text for caption in chart.captions}
    assert {"ovulation", "or day 8?", "sensor step +0.45\N{NO-BREAK SPACE}°F"} <= captions
    assert {"Corrected", "Other rise"} <= {trace.get("name") for trace in chart.data}
    html = markup.cycle(replace(analysis, cycles=(reviewed,) * 2), 0, Place(), True, None)
    assert "or 8" in html["summary"]
    assert "Two rises are plausible" in html["notices"]
