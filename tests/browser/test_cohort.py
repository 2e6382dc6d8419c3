"""Cleaning in bulk, the funnel's limits, the report's button, and saving charts and tables."""

import csv
import zipfile

import pytest
from playwright.sync_api import expect

from core.services.analysis.refresh import refresh
from core.store.database import Store
from tests.factories import add_user, menstruation, ring
from tests.harness import assert_accessible

HOSTILE = "=1+1"


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    path = tmp_path_factory.mktemp("cohort") / "store.duckdb"
    with Store(path) as store:
        add_user(store, "late", ring([28] * 5), menstruation(1, 29, 64, 85, 113))
        add_user(store, HOSTILE, ring([28] * 5), menstruation(1, 29, 85, 113))
        refresh(store, forecasts=False)
    return serve(path)


def saved(page, holder):
    holder.hover()
    with page.expect_download() as download:
        holder.locator("[data-saves]").click()
    return download.value.path().read_text("utf-8-sig")


def card(page, title):
    return page.locator("section.card").filter(has=page.get_by_role("heading", name=title))


def test_a_batch_is_previewed_accepted_checked_and_undone(server, visit):
    page = visit(server, "/cohort/clean")
    page.fill("#batch-preview-confidence", "90")
    page.keyboard.press("Enter")
    expect(page.get_by_text("A confidence lies from 0 to 1")).to_be_visible()
    page.fill("#batch-preview-confidence", "0,9")
    page.keyboard.press("Enter")
    expect(page.locator("#batch-summary")).to_contain_text("2 suggestions in 3 cycles of 2 users")
    expect(page.get_by_alt_text("After")).to_have_count(2)
    assert_accessible(page)
    page.get_by_role("button", name="Accept all 2").click()
    expect(page.get_by_text("Accepted 2 suggestions as batch 1.")).to_be_visible()

    page.get_by_role("link", name="Check a sample").click()
    page.get_by_label("Wrong").first.check()
    page.get_by_role("button", name="Save 2 checks").click()
    expect(page.locator(".notice.info")).to_have_text("Error rate: 1 of 2 wrong: 50.0%.")
    page.get_by_role("link", name="All batches").click()
    page.get_by_role("button", name="Undo", exact=True).click()
    page.get_by_role("button", name="Undo the batch").click()
    expect(page.get_by_text("Undid 1 decision.")).to_be_visible()


def test_limits_are_set_and_charts_and_tables_saved(server, visit):
    page = visit(server, "/cohort")
    page.get_by_role("button", name="Set limits").click()
    page.fill("#funnel-limits-longest", "400")
    page.keyboard.press("Enter")
    expect(page.get_by_text("The lengths lie from 4 to 150 days")).to_be_visible()
    page.fill("#funnel-limits-longest", "45")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Under 10 or over 45 days 1")).to_be_visible()
    assert "over 45 days" in saved(page, card(page, "Inclusion").locator(".savable"))
    table = saved(page, card(page, "Suggestions").locator(".savable"))
    assert next(csv.DictReader(table.splitlines()))["Suggestion"] == "Misplaced start"

    page.goto("/users")
    expect(page.get_by_role("link", name=HOSTILE)).to_be_visible()
    rows = csv.reader(saved(page, page.locator(".savable")).splitlines()[1:])
    assert {row[0] for row in rows} == {"late", f"'{HOSTILE}"}
    page.goto("/users/late")
    expect(page.locator("#timeline .scatterlayer path").first).to_be_attached()
    timeline = saved(page, page.locator(".savable:has(#timeline)"))
    assert timeline.startswith("<svg")
    assert "late: temperature and cycles" in timeline
    assert "Smoothed" in timeline


def test_the_report_is_written_and_downloaded(server, visit):
    page = visit(server, "/cohort/report")
    page.get_by_role("button", name="Write the report").click()
    expect(page.locator("#report-methods")).to_contain_text("of 2 users", timeout=120_000)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the report").click()
    assert zipfile.ZipFile(download.value.path()).read("flow-diagram.pdf").startswith(b"%PDF")
