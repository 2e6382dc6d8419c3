import pytest
from playwright.sync_api import expect

from core.services.models.references import keep_truth
from core.simulate import Settings, Timing, simulate_user
from core.store.database import Store
from tests.factories import add_user
from tests.harness import assert_accessible

TIMINGS = [Timing(28, 14), Timing(31, 18), Timing(27, 14), Timing(28, 15)]


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "store.duckdb"
    users = [simulate_user(number, 1, Settings(error_rate=0), TIMINGS) for number in range(7)]
    with Store(path) as store:
        for one in users:
            add_user(store, one.user.user_id, one.readings, one.entries)
        keep_truth(store, users)
    return serve(path)


def test_a_viewer_compares_the_models_without_asking_and_reaches_the_worst_cycle(server, visit):
    page = visit(server, "/models?group=nonsense", role="viewer", size=(1280, 720))
    expect(page.get_by_text("Scored against the simulator’s truth")).to_be_visible()
    expect(page.get_by_text("Trained on simulated cycles only").first).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(2)
    expect(page.get_by_role("button", name="Train on this store")).to_have_count(0)
    assert_accessible(page)

    page.get_by_role("link", name="Algorithm").click()
    page.get_by_role("link", name="Conv-LSTM").click()
    page.reload()
    expect(page.get_by_role("heading", name="Calibration: Conv-LSTM")).to_be_visible()
    expect(page.get_by_role("link", name="Bayesian")).to_have_count(0)

    worst = page.locator("section", has_text="Worst cycles").get_by_role("link").first
    user_id = worst.inner_text()
    worst.click()
    expect(page.locator("#cycle-chart")).to_be_visible()
    assert f"user={user_id}" in page.url


def test_an_admin_trains_a_version_and_makes_it_active(server, visit):
    page = visit(server, "/models")
    page.get_by_role("button", name="Train on this store").click()
    expect(page.get_by_text("that neither saw")).to_be_visible(timeout=90_000)
    expect(
        page.locator(".version", has=page.get_by_role("heading", name="Shipped"))
    ).to_contain_text("Active")
    page.get_by_role("button", name="Make active").click()
    expect(page.get_by_text("Left out: 6 users")).to_be_visible()
    expect(page.locator(".page-header")).to_contain_text("users of this store")
