"""The cycle chart's layout, and the contract that assets/review/plot.js has with Plotly."""

import re

import pytest
from playwright.sync_api import expect

from core.entries import Entry, EntryKind
from tests.browser.workbench import build, cycle, history, press, ready, spot, x_range
from tests.factories import on, ring, warmed

ENTRIES = [
    Entry(on(31), EntryKind.MEDICATION, "letrozole", end_date=on(35)),
    Entry(on(41), EntryKind.LH_NEGATIVE),
    Entry(on(42), EntryKind.LH_POSITIVE),
    Entry(on(43), EntryKind.LH_POSITIVE),
    Entry(on(42), EntryKind.MUCUS, "eggwhite"),
    Entry(on(50), EntryKind.PROGESTERONE, amount=12.5),
]
OVERLAPS = """selector => {
    const boxes = [...document.querySelectorAll(selector)].map((each) => {
        const text = document.createRange();
        text.selectNodeContents(each);
        return [each.textContent, (each.matches("button") ? each : text).getBoundingClientRect()];
    });
    const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
    return boxes.flatMap(([name, a], index) =>
        boxes.slice(0, index).filter(([, b]) => overlap(a, b)).map(([other]) => [name, other]));
}"""


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    feverish = ring(noise=0.15)
    for day in (33, 39, 47, 53):
        feverish = warmed(feverish, day, day + 1, 2)
    users = {
        "logged": (ring(noise=0.15), (1, 29, 57), *ENTRIES),
        "crowded": (feverish, (1, 29, 57), *ENTRIES),
        "stepped": (warmed(ring(noise=0.15), 35, 99, 0.4), (1, 29, 57)),
    }
    return serve(build(tmp_path_factory.mktemp("chart") / "store.duckdb", users))


def test_plotly_puts_its_axes_where_the_adapter_says_also_after_a_zoom(visit, server):
    page = cycle(visit, server, "logged", 29)

    def assert_in_line():
        page.mouse.click(*spot(page, 42))
        expect(page.locator("#review-day")).to_have_text("Day 14, 11 Apr")
        left = page.locator("#review-cursor").bounding_box()["x"]
        assert left == pytest.approx(spot(page, 42, 0)[0], abs=1)
        press(page, "Escape")

    assert_in_line()
    diamond = page.locator("#cycle-chart .xy2 .point").first.bounding_box()
    name = page.locator(".lane-name", has_text="Bayesian").bounding_box()
    assert name["y"] < diamond["y"] + diamond["height"] / 2 < name["y"] + name["height"]
    whole = x_range(page)
    page.mouse.move(*spot(page, 38))
    page.mouse.down()
    page.mouse.move(*spot(page, 47), steps=3)
    page.mouse.up()
    expect(page.locator("#review-unzoom")).to_be_visible()
    assert x_range(page) != whole
    assert_in_line()
    press(page, "0")
    assert x_range(page) == whole


@pytest.mark.parametrize("size", [(1440, 900), (1366, 768), (1024, 768)])
def test_the_curve_has_most_of_the_height_and_nothing_collides(visit, server, size):
    page = cycle(visit, server, "crowded", 29, size=size)
    curve = page.locator("#cycle-chart .draglayer .xy .nsewdrag").bounding_box()
    assert curve["height"] >= 0.55 * size[1]
    assert page.locator(".review-suggestion").count() >= 2
    expect(page.get_by_role("button", name="Excluded")).to_be_in_viewport(ratio=1)
    words = (
        ".lane-caption, .lane-glyph, #review-legend li, #review-tools button, #review-flags button"
    )
    assert page.evaluate(OVERLAPS, words) == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_her_entries_have_a_lane_for_each_topic_and_agreeing_models_are_folded(visit, server):
    page = cycle(visit, server, "logged", 29)
    names = page.locator(".lane-name")
    expect(names).to_contain_text(["Diary", "Signs", "Tests", "Drugs", "Reviewer", "★", "★"])
    expect(names.filter(has_text="Circumstances")).to_have_count(0)
    expect(page.get_by_title("Progesterone: 12.5 ng/mL")).to_contain_text("12.5")
    expect(page.get_by_title("Medication: letrozole, 31 Mar – 4 Apr 2025")).to_be_visible()
    expect(page.locator("#review-legend")).to_contain_text("Nightly value")
    expect(names.filter(has_text="Three over six")).to_have_count(0)
    press(page, "l")
    expect(names.filter(has_text="Three over six")).to_have_count(2)


def test_a_marked_sensor_step_is_drawn_with_its_size_and_the_corrected_curve(visit, server):
    page = cycle(visit, server, "stepped", 29)
    page.mouse.click(*spot(page, 35))
    press(page, "w")
    page.get_by_role("dialog").get_by_label("Kind").select_option("sensor_step")
    page.get_by_role("button", name="Mark", exact=True).click()
    expect(history(page)).to_have_text(["Marked a sensor step, 4 Apr 2025"])
    ready(page)
    expect(page.locator(".lane-caption", has_text="sensor step +0.")).to_have_count(1)
    expect(page.locator("#review-legend")).to_contain_text("Corrected for step")


def test_the_saved_chart_holds_its_title_legend_and_lanes(visit, server):
    page = cycle(visit, server, "logged", 29)
    press(page, "g")
    with page.expect_download() as saving:
        page.get_by_label("Download this chart as SVG").click()
    saved = saving.value.path().read_text()
    for words in ("logged: cycle from 29 Mar 2025", "Nightly value", "★ Bayesian", "menses"):
        assert words in saved
    assert "Counts as fertile" not in saved  # that is for the other goal


def test_a_suggestion_speaks_in_her_unit(visit, server):
    page = cycle(visit, server, "crowded", 29)
    reason = page.locator(".review-suggestion p", has_text="above her usual level").first
    celsius = float(re.search(r"([\d.]+)\s°C", reason.inner_text())[1])
    page.locator("#review-unit").click()
    expect(reason).to_contain_text(f"up to {celsius * 1.8:.1f} °F above")
