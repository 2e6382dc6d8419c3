import pytest
from playwright.sync_api import expect

from core.services.models.label_sets import keep_truth
from core.simulate import Settings, Timing, simulate_user
from core.store.database import Store
from tests.core.services.test_models import add_timid_version
from tests.factories import add_user
from tests.harness import assert_accessible

TIMINGS = [Timing(28, 14), Timing(31, 18), Timing(27, 14), Timing(29, 16), Timing(28, 15)]
TRAINING_PATIENCE_MS = 180_000


@pytest.fixture(scope="module")
def users():
    return [simulate_user(number, 1, Settings(error_rate=0), TIMINGS) for number in range(7)]


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory, users):
    path = tmp_path_factory.mktemp("models") / "store.duckdb"
    with Store(path) as store:
        for one in users:
            add_user(store, one.user.user_id, one.readings, one.entries)
        keep_truth(store, users)
        add_timid_version(store)
    return serve(path)


def choose(page, label, option):
    page.get_by_role("textbox", name=label).click()
    page.get_by_role("option", name=option).click()


def test_a_viewer_reads_the_answer_and_reaches_the_worst_cycle(server, visit):
    page = visit(server, "/models?group=nonsense", role="viewer", size=(1024, 720))
    expect(page.get_by_text("forecasts best, with a Brier score")).to_be_visible(timeout=90_000)
    expect(page.get_by_text("Scored against the labels by truth")).to_be_visible()
    expect(page.get_by_text("Bland–Altman plot")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(7)
    expect(page.get_by_role("button", name="Train on this store")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 1024
    assert_accessible(page)

    choose(page, "Against", "Algorithm")
    expect(page.get_by_text("This shows agreement with a model")).to_be_visible()
    choose(page, "Highlight", "Conv-LSTM")
    expect(page.get_by_role("heading", name="Worst cycles: Conv-LSTM")).to_be_visible()
    page.reload()
    worst = page.locator("section", has_text="Worst cycles: Conv-LSTM").get_by_role("link").first
    user_id = worst.inner_text()
    expect(page.get_by_role("cell", name="Bayesian")).to_have_count(0)
    worst.click()
    expect(page.locator("#cycle-chart")).to_be_visible()
    assert f"user={user_id}" in page.url


def test_a_model_can_be_the_reference(server, visit):
    page = visit(server, "/models", role="viewer")
    expect(page.get_by_text("forecasts best, with a Brier score")).to_be_visible(timeout=90_000)
    choose(page, "Against", "Model: LSTM")
    expect(page.get_by_text("Scored against the model lstm")).to_be_visible(timeout=90_000)
    expect(page.get_by_role("cell", name="Combined")).to_have_count(0)
    choose(page, "Against", "truth")
    expect(page.get_by_text("Scored against the labels by truth")).to_be_visible()
    worst = page.locator("section", has_text="Worst cycles:")
    expect(worst.get_by_role("link").first).to_be_visible()


def test_an_admin_uploads_labels_and_sees_them_compared(server, visit, users):
    cycle, user_id = users[0].truth.cycles[1], users[0].user.user_id
    text = (
        "user_id,cycle_start,ovulation_date\n"
        f"{user_id},{cycle.start},{cycle.ovulation_date}\n"
        f"stranger,{cycle.start},\n"
    )
    page = visit(server, "/models")
    expect(page.get_by_text("Bland–Altman plot")).to_be_visible(timeout=90_000)
    page.get_by_label("Scorer’s name").fill("Our clinic")
    file = {"name": "ours.csv", "mimeType": "text/csv", "buffer": text.encode()}
    page.locator("#labels-file input").set_input_files(file)
    expect(page.get_by_role("button", name="ours.csv")).to_be_visible()
    page.get_by_role("button", name="Import labels").click()
    expect(page.get_by_text("1 match a cycle, and 1 are unmatched")).to_be_visible()
    expect(page.get_by_role("textbox", name="Second scorer")).to_have_value("Our clinic")
    expect(page.get_by_text("Both label 1 cycle of 1 user")).to_be_visible()


def test_an_admin_is_asked_before_free_days_are_lost(server, visit):
    page = visit(server, "/models")
    timid = page.locator(".version", has=page.get_by_role("heading", name="timid"))
    timid.get_by_role("button", name="Compare with the active one").click()
    timid.get_by_role("button", name="Make active").click(timeout=90_000)
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("Free days of Combined")
    dialog.get_by_role("button", name="Accept and make active").click()
    expect(timid.get_by_text("Active", exact=True)).to_be_visible()
    expect(page.get_by_text("timid, calls no day free")).to_be_visible()


def test_an_admin_trains_a_version_with_its_progress_in_view(server, visit):
    page = visit(server, "/models")
    page.get_by_role("button", name="Train on this store").click()
    expect(page.get_by_role("button", name="Stop training")).to_be_in_viewport()
    waiting = page.get_by_text("waits to be made active")
    expect(waiting).to_be_in_viewport(timeout=TRAINING_PATIENCE_MS)
    expect(page.locator(".version").first).to_contain_text("that neither saw")
    expect(page.get_by_text("Left out: 6 users")).to_be_visible(timeout=90_000)


def test_an_admin_runs_an_experiment_and_compares_it(server, visit):
    page = visit(server, "/models/experiments")
    page.get_by_role("textbox", name="Name").fill("small-lstm")
    choose(page, "Size", "Small")
    for label in "Transformer", "Conv-LSTM", "Conv-Transformer", "Earlier cycles":
        page.get_by_label(label, exact=True).uncheck()
    page.get_by_role("button", name="Start the run").click()
    expect(page.get_by_text("choose a fresh start")).to_be_visible()
    choose(page, "Start from", "Fresh")
    page.get_by_role("button", name="Start the run").click()
    expect(page.get_by_text("small-lstm is trained")).to_be_visible(timeout=TRAINING_PATIENCE_MS)
    run = page.locator("section", has=page.get_by_role("heading", name="small-lstm"))
    expect(run).to_contain_text("curve, person, lh")
    expect(run.locator(".js-plotly-plot")).to_be_visible()
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_text("to small-lstm, on the same")).to_be_visible(timeout=90_000)
    assert_accessible(page)
