from playwright.sync_api import expect

from core.paths import default_store
from core.store.accounts import find_account
from core.store.database import Store
from tests.harness import PASSWORD, assert_accessible, click_twice
from tests.importing import EXAMPLES


def upload(page, name, content):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose files").click()
    buffer = content.encode() if isinstance(content, str) else content
    chooser.value.set_files({"name": name, "mimeType": "text/csv", "buffer": buffer})


def choose(page, label, option):
    page.get_by_role("textbox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def exported(page, table):
    return page.request.get(f"/data/export/{table}.csv").text().splitlines()[1:]


def test_a_foreign_diary_is_mapped_previewed_and_imported(tmp_path, serve, visit):
    page = visit(serve(tmp_path / "store.duckdb"), "/data", size=(1280, 720))
    expect(page.get_by_text("Nothing has been imported yet")).to_be_visible()
    assert_accessible(page)

    diary = (EXAMPLES / "diary.csv").read_text("utf-8")
    for old, new in {
        "Datum": "Dzień",
        "Basaltemperatur (°C)": "Pomiar",
        "36,29": "<b>kalt</b>",
        "stark": "obfite",
    }.items():
        diary = diary.replace(old, new)
    upload(page, "Anna Berg.csv", diary.encode("cp1250"))
    expect(page.get_by_text("was recognised among")).to_be_visible()
    choose(page, "Encoding", "Central European")
    press(page, "Continue")
    choose(page, "Dzień", "Date")
    choose(page, "Pomiar", "Date")
    press(page, "Continue")
    expect(page.get_by_text("Only one column can be")).to_be_visible()
    choose(page, "Pomiar", "Temperature")
    page.get_by_label("Save this mapping").fill("Praxis")
    press(page, "Continue")
    expect(page.get_by_text("It has no column of user ids")).to_be_visible()
    page.get_by_label("User id, if the file has none").fill("P-17")
    page.keyboard.press("Enter")
    choose(page, "“obfite” means", "Yes")
    press(page, "Continue")

    expect(page.get_by_text("2 cycles")).to_be_visible()
    page.reload()
    expect(page.locator("#sample-chart .point").first).to_be_visible()
    expect(page.get_by_text("“<b>kalt</b>” is not a temperature")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the list").click()
    assert "Anna Berg.csv,10,unreadable" in download.value.path().read_text("utf-8")
    assert exported(page, "users") == []
    assert_accessible(page)
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")
    page.set_viewport_size({"width": 1280, "height": 720})

    click_twice(page.get_by_role("button", name="Import", exact=True), 50)
    page.get_by_role("link", name="Review the new cycles").click()
    expect(page.locator("#cycle-chart")).to_be_visible()
    assert "user=P-17" in page.url
    assert not list(tmp_path.rglob("Anna*"))

    page.goto("/data")
    expect(page.get_by_role("button", name="Take back")).to_have_count(1)
    upload(page, "again.csv", diary.encode("cp1250"))
    page.get_by_label("User id, if the file has none").fill("P-18")
    press(page, "Continue")
    expect(page.get_by_text("By the saved mapping Praxis")).to_be_visible()
    press(page, "Discard")
    press(page, "Forget")
    expect(page.get_by_text("Saved mappings")).to_be_hidden()
    assert not list(tmp_path.rglob("again.csv"))


def test_an_import_is_of_the_preview_on_the_screen(tmp_path, serve, visit):
    server = serve(tmp_path / "store.duckdb")
    first = visit(server, "/data")
    upload(first, "drip.csv", (EXAMPLES / "drip.csv").read_bytes())
    first.get_by_label("User id, if the file has none").fill("typo")
    press(first, "Continue")
    expect(first.get_by_text("Preview of drip.csv")).to_be_visible()
    first.get_by_label("User id, if the file has none").fill("A")
    press(first, "Import")
    expect(first.get_by_text("so it was read again")).to_be_visible()

    second = visit(server, "/data")
    second.goto(first.url)
    second.get_by_label("User id, if the file has none").fill("B")
    press(second, "Read again")
    expect(second.get_by_text("B", exact=True)).to_be_visible()

    press(first, "Import")
    expect(first.get_by_text("Stored as import 1")).to_be_visible()
    press(second, "Import")
    expect(second.get_by_text("imported in another tab")).to_be_visible()
    assert [line.split(",")[0] for line in exported(first, "users")] == ["A"]


def test_the_demo_offers_a_store_of_its_own(tmp_path, monkeypatch, serve, visit):
    for name in ("XDG_DATA_HOME", "HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    assert default_store().is_relative_to(tmp_path)
    with Store(tmp_path / "demo.duckdb") as demo:
        demo.set_setting("demo", "true")
    page = visit(serve(demo.path), "/data")
    page.get_by_label("Your account name").fill("ines")
    page.get_by_label("Password").fill(PASSWORD)
    assert_accessible(page)
    expect(page.locator("#drop-zone")).to_be_hidden()
    press(page, "Create the store")
    expect(page.get_by_text("Your store is at")).to_be_visible()
    with Store(default_store()) as real:
        assert (find_account(real, "ines").role, real.is_demo) == ("admin", False)
