"""The dark theme. `assert_accessible` holds each screen's contrast in it."""

import pytest
from playwright.sync_api import expect

from core.entries import Entry, EntryKind
from dashboard.colours import PALETTE
from tests.browser.workbench import build, cycle
from tests.factories import on, ring, warmed

# Every colour that a chart, or a word over it, is painted in.
PAINTED = """selector => {
    const painted = new Set();
    for (const each of document.querySelectorAll(`${selector} [style]`)) {
        if (each.closest(".draglayer, .zoomlayer, .legend > rect, defs")) continue;
        const shown = getComputedStyle(each);
        for (const name of ["fill", "stroke", "color"]) {
            const isSeen = each.style[name].startsWith("rgb") && shown[`${name}Opacity`] !== "0";
            if (isSeen) painted.add(shown[name]);
        }
    }
    return [...painted];
}"""


def rgb(colour):
    return "rgb({}, {}, {})".format(*bytes.fromhex(colour[1:]))


LIGHT = {rgb(colour.light) for colour in PALETTE.values()}
DARK = {rgb(colour.dark) for colour in PALETTE.values()}


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    entries = [Entry(on(42), EntryKind.LH_POSITIVE), Entry(on(42), EntryKind.MUCUS, "eggwhite")]
    users = {"anna": (warmed(ring(noise=0.15), 33, 35, 2), (1, 29, 57), *entries)}
    return serve(build(tmp_path_factory.mktemp("theme") / "store.duckdb", users))


def test_no_two_colours_look_the_same_to_the_repainting():
    assert len(LIGHT) == len(PALETTE)


def test_the_chart_follows_the_system_but_is_saved_and_printed_light(visit, server):
    page = cycle(visit, server, "anna", 29)
    by_day = set(page.evaluate(PAINTED, "#cycle-chart"))
    assert rgb(PALETTE["loess"].light) in by_day
    page.emulate_media(color_scheme="dark")
    expect(page.locator("#review")).to_have_css("background-color", rgb(PALETTE["surface"].dark))
    assert set(page.evaluate(PAINTED, "#cycle-chart")) <= DARK
    with page.expect_download() as saving:
        page.get_by_label("Download this chart as SVG").click()
    saved = saving.value.path().read_text()
    assert rgb(PALETTE["loess"].light) in saved
    assert rgb(PALETTE["loess"].dark) not in saved
    page.emulate_media(media="print")
    assert set(page.evaluate(PAINTED, "#cycle-chart")) == by_day


def test_her_page_is_dark_and_her_letter_stays_on_white_paper(visit, server):
    page = visit(server, "/users/anna")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("#timeline .scatterlayer path").first).to_be_attached()
    assert set(page.evaluate(PAINTED, ".js-plotly-plot svg")) <= DARK
    page.get_by_role("button", name="Report").click()
    expect(page.locator(".paper .scatterlayer path").first).to_be_attached()
    expect(page.locator(".paper")).to_have_css("background-color", "rgb(255, 255, 255)")
    assert set(page.evaluate(PAINTED, ".paper svg")) <= LIGHT
