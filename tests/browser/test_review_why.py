"""The explanation beside the curve."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.workbench import build, cycle, press, ready, spot
from tests.factories import ring, warmed
from tests.harness import assert_accessible

CURVE_HEIGHT = "document.querySelector('#cycle-chart .js-plotly-plot')._fullLayout.yaxis._length"


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    users = {"feverish": (warmed(ring(noise=0.15), 36, 36, 2), (1, 29, 57))}
    return serve(build(tmp_path_factory.mktemp("why") / "store.duckdb", users))


def test_a_lane_and_a_morning_have_an_explanation_with_an_address(visit, server):
    page = cycle(visit, server, "feverish", 29, role="viewer", size=(1366, 768))
    body, nights = page.locator("#review-why-body"), page.locator("[data-night]")
    lane = page.locator("[data-lane='forecast.combined']").bounding_box()
    page.mouse.click(spot(page, 48)[0], lane["y"] + 6)
    expect(body).to_contain_text("As of noon on day 20")
    expect(body).to_contain_text("Ovulation probably came on day 15")
    expect(nights).to_have_count(20)
    assert page.evaluate(CURVE_HEIGHT) >= 0.55 * 768

    body.get_by_role("button", name="Bayesian").click()
    expect(page.locator("#why-nights")).to_contain_text("left out")
    dot = page.locator("[data-night='17'] .target").bounding_box()
    assert dot["x"] + dot["width"] / 2 == pytest.approx(spot(page, 45, 3 / 24)[0], abs=1)
    page.locator("[data-night='17']").click()
    expect(page.locator("#why-without")).to_contain_text("Night 17")
    expect(page).to_have_url(re.compile("#morning=20&why=forecast.bayesian&without=17$"))
    assert_accessible(page)

    page.reload()
    expect(page.locator("#why-without")).to_contain_text("Night 17")
    page.go_back()
    expect(body).to_contain_text("It is the mean of")
    press(page, ",")
    expect(nights).to_have_count(19)
    page.go_back()
    expect(page.locator("#review-queue")).to_be_attached()
    expect(body).to_be_hidden()
    expect(nights).to_have_count(0)


def test_it_follows_decisions_and_cycles_and_asks_nothing_while_closed(visit, server):
    page, asked = cycle(visit, server, "feverish", 29), []
    page.on("request", lambda request: asked.append(request.url))
    body = page.locator("#review-why-body")
    page.mouse.click(*spot(page, 41))
    press(page, "o")
    assert not any(url.endswith("/why") for url in asked)
    press(page, "y")
    expect(body).to_contain_text("A reviewer’s decision stands instead: day 13.")
    press(page, "z")
    expect(body).to_contain_text("Night 13")
    press(page, "u")
    expect(body).not_to_contain_text("stands instead")
    press(page, "[")
    expect(body).to_contain_text("With no history")
    expect(body).not_to_contain_text("Night 13")
    page.go_back()
    ready(page)
    expect(body).to_contain_text("Her history alone")
