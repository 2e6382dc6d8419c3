"""Markup, quotes and formulas in an id, a note and a file name, on every screen and export."""

import csv
import io

import pytest
from playwright.sync_api import expect

from core.services.analysis.refresh import refresh
from core.services.exports import TABLES, Export, export
from core.services.imports.importing import import_files
from core.store.database import Store
from core.types import Action
from dashboard.components.wording import link, user_link
from tests.factories import act, on

ID = "=1+1';--\"></script><a href=/x id=live>%{x}{{7*7}}"
NOTE = "@SUM(A1) \"'</textarea></script><img src=/x id=live> %{y} {{7*7}} [a](/x)"
FILE_NAME = "=1+1'<img src=x id=live>.csv"


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("markup")
    mornings = [(ID, f"{on(day + 1)}T06:00", 36.3 if day % 28 < 15 else 36.7) for day in range(84)]
    starts = [(ID, on(day), "menstruation") for day in (1, 29, 57)]
    (folder / "readings.csv").write_bytes(
        as_csv([("user_id", "timestamp", "temperature"), *mornings])
    )
    (folder / "entries.csv").write_bytes(as_csv([("user_id", "date", "kind"), *starts]))
    with Store(folder / "store.duckdb") as store:
        import_files(store, [folder / "readings.csv", folder / "entries.csv"])
        act(store, ID, Action.NOTE, on(1), reason=NOTE)
        act(store, ID, Action.SECOND_LOOK, on(1), reason=NOTE)
        refresh(store)
    return store.path


@pytest.fixture(scope="module")
def exported(path):
    with Store(path) as store:
        return {
            table: b"".join(export(store, Export(table), "admin")).decode("utf-8-sig")
            for table in TABLES
        }


def test_no_exported_cell_is_a_formula(exported):
    cells = {
        cell for text in exported.values() for row in csv.reader(io.StringIO(text)) for cell in row
    }
    assert {cell for cell in cells if ID in cell or NOTE in cell} == {f"'{ID}", f"'{NOTE}"}


def test_every_screen_shows_it_as_text(path, exported, serve, visit):
    page = visit(serve(path), "/account")
    screens = {
        link("/review", user=ID, start=on(1)): [ID, NOTE],
        link("/review/sheet", status="all"): [ID],
        link("/users", q=ID): [ID],
        user_link(ID): [ID],
        link(user_link(ID), view="report"): [ID],
        link("/admin/access", q=ID): [ID],
    }
    for address, texts in screens.items():
        page.goto(address)
        for text in texts:
            expect(page.locator("main")).to_contain_text(text)
        page.wait_for_function("() => !document.querySelector('.dash-graph:not(:has(.main-svg))')")
        assert page.locator("#live, a[*|href='/x']").count() == 0, address

    rows = [
        ("user_id", "date", "kind"),
        *[(ID, on(day), "spotting") for day in range(1, 30)],
        (ID, NOTE, "spotting"),
    ]
    file = {"name": FILE_NAME, "mimeType": "text/csv", "buffer": as_csv(rows)}
    page.goto("/data")
    with page.expect_file_chooser() as chooser:
        page.click("#choose-files")
    chooser.value.set_files(file)
    expect(page.locator("main")).to_contain_text("@SUM(A1)")
    assert page.locator("#live").count() == 0
