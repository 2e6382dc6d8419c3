"""Every route, page, action and callback, walked by a blind reader who is an admin.

The lists come from the app, so whatever is added later is walked too.
"""

import json
import re
from dataclasses import replace

import pytest

from core.entries import Entry, EntryKind
from core.services.access import TokenRole
from core.services.access.tokens import add_token
from core.services.analysis.refresh import refresh
from core.services.rounds.reading import hand_in
from core.store.database import Store
from core.types import Action
from dashboard.web.app import create_site
from dashboard.web.guard import CALLBACK_PATH
from tests import factories
from tests.dashboard.test_guard import callbacks, name_and_path, routes
from tests.factories import add_user, on
from tests.harness import act, client_for, page_text
from tests.rounds import USERS, answer, begin, fill

REFUSED = "You are a reader in a blind round"
OPEN_PAGES = {"GET /account", "GET /reading"}
OPEN_ACTIONS = {"password", "landing", "hand-in", "close-round"}
# Besides these, only program files and the empty document that every page is drawn into.
OPEN_ROUTES = {
    "GET /",
    "GET /_dash-layout",
    "GET /_dash-dependencies",
    "POST /_dash-update-component",
    "GET /jobs",
    "GET /login",
    "POST /login",
    "POST /logout",
    "POST /reading/look",
    "POST /reading/answer",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("blinding") / "store.duckdb") as store:
        fill(store)
        begin(store)
        yield create_site(store)


@pytest.fixture(scope="module")
def reader(site):
    return client_for(site, "admin")


def test_routes_refuse_her_and_her_tokens(site, reader, monkeypatch):
    views, rules = site.dash.server.view_functions, site.guard.routes
    documents = {name_and_path(*endpoint.split())[0] for endpoint in site.pages}
    for endpoint in views:
        is_data = endpoint in rules and not rules[endpoint].static
        text = "reached" if is_data else "program"
        monkeypatch.setitem(views, endpoint, lambda text=text, **variables: text)
    secrets = [add_token(site.store, role, "admin", role, "test") for role in TokenRole]
    reached = set()
    for name, method, path in routes(site):
        for secret in secrets:
            response = reader.open(
                path, method=method, headers={"Authorization": f"Bearer {secret}"}
            )
            if response.text == "reached":
                reached.add(name)
    assert reached == OPEN_ROUTES | documents
    refused = reader.get("/api/export/cycles", headers={"Authorization": f"Bearer {secrets[-1]}"})
    assert refused.status_code == 403 and REFUSED in refused.json["error"]


def document(client, path):
    """A page's document, without its mark in the top bar and Dash's random id."""
    return re.sub(r' aria-current=page|"end_id":"[^"]*"', "", client.get(path).text)


def test_pages_say_why_and_their_documents_hold_nothing(site, reader, monkeypatch):
    empty = document(reader, "/account")
    for endpoint, page in site.pages.items():
        probe = replace(page, layout=lambda query, **variables: "reached")
        monkeypatch.setitem(site.pages, endpoint, probe)
        name, path = name_and_path(*endpoint.split())
        text = page_text(reader, path)
        assert ("reached" in text) == (name in OPEN_PAGES) != (REFUSED in text), name
        assert document(reader, path) == empty, name


def test_actions_and_callbacks_refuse_her(site, reader, monkeypatch):
    monkeypatch.setattr("dashboard.web.site.carry_out", lambda *sent: {"message": "reached"})
    assert {name for name in site.actions if "reached" in act(reader, name).text} == OPEN_ACTIONS
    for name, body in callbacks(site, reader):
        if name != "shell.route":
            assert REFUSED in reader.post(CALLBACK_PATH, json=body).text, name


def all_that_she_gets(reader):
    """Every answer that is open to her, without what differs from one request to the next."""
    answers = [reader.get(path).text for path in ("/jobs", "/_dash-layout", "/_dash-dependencies")]
    for path in "/reading", "/account":
        screen = json.loads(page_text(reader, path))["response"]["page"]["children"]
        answers.append(json.dumps(screen["props"]["children"]))
    for number in range(1, 5):
        place = {"round": "pilot", "number": number}
        answers.append(reader.post("/reading/look", json=place).text)
        answers.append(reader.post("/reading/answer", json=place | {"answer": None}).text)
    answers += [act(reader, name, round="pilot").text for name in ("hand-in", "close-round")]
    return answers


def test_what_is_open_to_her_does_not_depend_on_anything_withheld(site, reader, monkeypatch):
    monkeypatch.setattr("dashboard.pages.rounds.reading.digest", lambda *inputs: "key")
    store, before = site.store, all_that_she_gets(reader)
    whole = " ".join(before).lower()
    assert "smoothed" in whole
    for word in "bayesian", "fertile", "lh test", "cover line", "suggested", USERS[0]:
        assert word not in whole

    answer(store, "reviewer", 11, 12, 13, "anovulatory")
    hand_in(store, begin(store, name="other", readers=["reviewer", "judge"]), "judge")
    act(client_for(site, "reviewer"), "hand-in", round="pilot", confirmed="yes")
    for user_id in USERS:
        kinds = EntryKind.OVULATION_SEEN, EntryKind.LH_POSITIVE, EntryKind.INTERCOURSE
        add_user(store, user_id, entries=[Entry(on(40), kind) for kind in kinds])
        factories.act(store, user_id, Action.FEVER, on(16), end_date=on(19))
        factories.act(store, user_id, Action.MOVE_START, on(29), new_date=on(31))
        factories.act(store, user_id, Action.SET_OVULATION, on(1), new_date=on(9))
    refresh(store)
    assert all_that_she_gets(reader) == before

    act(reader, "close-round", round="pilot", confirmed="yes")
    assert "Day 11" in page_text(reader, "/rounds/pilot")
