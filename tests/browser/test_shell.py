"""What every page relies on: moving about, forms, dialogs, jobs and the red banner."""

import datetime as dt
import threading

import pytest
from dash import Input, Output, html
from playwright.sync_api import expect

from core.services.background.jobs import JobKind
from core.store.database import Store
from core.types import Refusal, Role
from dashboard.components.basics import link, page, page_header, redraw_after
from dashboard.components.forms import Filters, Form, button, submit_button
from dashboard.components.grid import column, grid, link_column
from dashboard.web.actions import Ask, Done, FieldRefusal
from dashboard.web.app import create_site
from dashboard.web.document import frame
from tests.harness import ThreadServer, assert_accessible, click_twice

SAVE, COUNT, DELETE = Form("save"), Form("count"), Form("delete")
SEARCH = Filters("search")


def add_trial_page(site, received):
    """A page with each kind of control, whose handlers note what they are sent."""

    @site.page("/trial", Role.VIEWER, "Trial")
    def layout(query):
        fields = [
            SAVE.text("name", "Name"),
            SAVE.date("day", "Day"),
            SAVE.select("unit", "Unit", {"c": "Celsius", "f": "Fahrenheit"}),
            SAVE.checkbox("sure", "Sure"),
            SAVE.checkbox("unsure", "Unsure"),
        ]
        size = SEARCH.select("size", "Size", {"": "Any", "s": "Small"}, query.get("size", ""))
        columns = [link_column("name", "Page", "href"), column("size", "Bytes", numeric=True)]
        return page(
            page_header(
                "Trial", f"Size {query.get('size', 'any')}, {len(site.jobs.recent())} jobs"
            ),
            SAVE.layout(*fields, submit_button("Save", how="plainly"), row=True, seen=7),
            html.Div(COUNT.button("Count", number=len(received))),
            html.Div([DELETE.button("Delete", item="zoë"), button("Ask", id="ask")]),
            SEARCH.layout("/trial", size),
            link("To the account", "/account"),
            grid("pages", columns, [{"name": "Tokens", "href": "/admin/tokens", "size": 1}]),
            redraw_after(JobKind.BACKUP),
        )

    @site.action(SAVE, Role.VIEWER)
    def save(values):
        if not values["name"]:
            raise FieldRefusal("name", "Type a name.")
        if values["name"] == "refused":
            raise Refusal("That name is taken.")
        if values["name"] == "broken":
            raise ValueError
        received.append(values.to_dict())
        return Done("Saved.")

    @site.action(COUNT, Role.VIEWER)
    def count(values):
        received.append(values["number"])
        return Done("Counted.")

    @site.action(DELETE, Role.VIEWER)
    def delete(values):
        if not values.confirmed:
            return Ask("Delete her?", DELETE.text("reason", "Reason"), "Delete her")
        received.append((values["item"], values["reason"]))
        return Done("Deleted.")

    @site.callback(Role.VIEWER, Output("ask", "children"), Input("ask", "n_clicks"))
    def ask(_clicks):
        raise Refusal("Not now.")

    site.dash.layout = frame(site.actions)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("shell") / "store.duckdb") as store:
        site, received = create_site(store), []
        add_trial_page(site, received)
        with ThreadServer(site) as server:
            server.received = received
            yield server


@pytest.fixture
def trial(server, visit):
    server.received.clear()
    return visit(server, "/trial")


def named(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_moving_about_loads_no_document_and_survives_back_and_reload(trial):
    documents = []
    trial.on("load", documents.append)
    trial.get_by_role("textbox", name="Size").click()
    trial.get_by_role("option", name="Small").click()
    expect(trial.get_by_text("Size s,")).to_be_visible()
    trial.get_by_role("link", name="To the account").click()
    expect(trial).to_have_title("Your account · Cyclescope")
    trial.go_back()
    trial.get_by_role("link", name="Tokens").click()
    expect(trial).to_have_title("API tokens · Cyclescope")
    expect(trial.locator(".topbar [aria-current]")).to_have_text("Admin")
    trial.get_by_role("link", name="Backups").click()
    expect(trial).to_have_title("Backups · Cyclescope")
    trial.go_back()
    trial.go_back()
    expect(trial.get_by_text("Size s,")).to_be_visible()
    assert not documents
    trial.reload()
    expect(trial.get_by_role("textbox", name="Size")).to_have_value("Small")


def test_a_double_click_on_each_kind_of_control_acts_once(server, trial):
    assert_accessible(trial)
    status = trial.locator("#status")
    for number, gap_ms in enumerate((0, 300)):
        server.received.clear()
        trial.get_by_label("Name").fill(f"ada {number}")
        trial.get_by_label("Day").fill("2026-03-14")
        trial.get_by_label("Sure", exact=True).check()
        click_twice(named(trial, "Save"), gap_ms)
        expect(status).to_have_text("Saved.")
        click_twice(named(trial, "Count"), gap_ms)
        expect(status).to_have_text("Counted.")
        click_twice(named(trial, "Delete"), gap_ms)
        trial.get_by_label("Reason").fill("asked")
        click_twice(named(trial, "Delete her"), gap_ms)
        expect(status).to_have_text("Deleted.")
        typed = {"name": f"ada {number}", "day": "2026-03-14", "unit": "c", "sure": "yes"}
        saved = typed | {"how": "plainly", "seen": "7"}
        assert server.received == [saved, "1", ("zoë", "asked")]

    named(trial, "Delete").click()
    expect(trial.get_by_label("Reason")).to_have_value("")
    assert_accessible(trial)
    named(trial, "Cancel").click()
    expect(trial.get_by_role("dialog")).to_be_hidden()
    assert len(server.received) == 3


def test_a_message_is_about_the_last_action_only(trial):
    name, banner = trial.get_by_label("Name"), trial.locator("#alarm")
    name.press("Enter")
    expect(name).to_have_accessible_description("Type a name.")
    for text, message in [("refused", "That name is taken."), ("broken", "Something went wrong")]:
        name.fill(text)
        name.press("Enter")
        expect(banner).to_contain_text(message)
        expect(banner).to_be_in_viewport()
        expect(name).to_have_value(text)
    expect(trial.get_by_text("Type a name.")).to_be_hidden()
    name.fill("ada")
    name.press("Enter")
    expect(trial.locator("#status")).to_have_text("Saved.")
    expect(banner).to_be_hidden()
    named(trial, "Ask").click()
    expect(banner).to_contain_text("Not now.")
    expect(trial.locator("#status")).to_be_empty()
    trial.problems.clear()


def test_a_lost_save_is_impossible_to_miss_and_can_be_sent_again(server, trial):
    banner = trial.locator("#alarm")
    trial.get_by_label("Name").fill("ada")
    trial.context.set_offline(True)
    trial.keyboard.press("Enter")
    expect(banner).to_contain_text("The server cannot be reached")
    trial.context.set_offline(False)
    trial.keyboard.press("Enter")
    expect(trial.locator("#status")).to_have_text("Saved.")
    assert len(server.received) == 1

    server.site.sessions.end_all("admin")
    trial.evaluate("cyclescope.watchJobs()")
    expect(banner).to_contain_text("Your sign-in has ended")
    expect(trial.get_by_label("Name")).to_be_hidden()
    again = trial.get_by_role("link", name="Sign in again")
    expect(again).to_have_attribute("href", "/login?next=%2Ftrial")
    trial.problems.clear()


def test_the_end_of_a_job_draws_the_page_again_and_keeps_what_was_typed(server, trial):
    go = threading.Event()
    server.site.jobs.start(JobKind.BACKUP, lambda progress: progress("Copying", 1, 4) or go.wait())
    trial.evaluate("cyclescope.watchJobs()")
    expect(trial.locator("#job-indicator")).to_have_text("Backup: Copying 25%")
    trial.get_by_label("Name").fill("half a na")
    go.set()
    expect(trial.get_by_text("1 jobs")).to_be_visible()
    expect(trial.get_by_label("Name")).to_have_value("half a na")
    expect(trial.get_by_label("Name")).to_be_focused()


def test_a_job_that_ends_while_she_is_away_does_not_keep_her_signed_in(server, trial):
    trial.wait_for_load_state("networkidle")
    trial.clock.set_system_time(dt.datetime.now() + dt.timedelta(minutes=10))
    last_active = [session.active for session in server.site.sessions.of("admin")]
    server.site.jobs.start(JobKind.BACKUP, lambda progress: None).wait()
    for _poll in range(2):  # the second begins after the first has been acted on
        with trial.expect_response("**/jobs"):
            trial.evaluate("cyclescope.watchJobs()")
    assert last_active
    assert [session.active for session in server.site.sessions.of("admin")] == last_active
    trial.mouse.move(300, 300)
    expect(trial.get_by_text(f"{len(server.site.jobs.recent())} jobs")).to_be_visible()
