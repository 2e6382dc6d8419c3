from core.store.database import Store
from core.types import Action
from tests.factories import act, diary, on
from tests.harness import cyclescope
from tests.importing import load, rows


def test_it_shows_the_effects_and_then_offers_to_undo_decisions(tmp_path):
    path = tmp_path / "store.duckdb"
    with Store(path) as store:
        load(store, diary(), user="A")
        load(store, diary(periods=(1, 29, 45, 57)), user="A")
        act(store, "A", Action.REMOVE_START, on(57))

    declined = cyclescope("take-back", 2, "--store", path, stdin="n\n", check=False)
    assert declined.returncode == 1
    assert "Removes 4 entries" in declined.stderr
    assert "1 decision rested on it" in declined.stderr
    assert "Undid 1 decision" in cyclescope("take-back", 2, "--store", path, stdin="y\ny\n").stderr
    with Store(path) as store:
        assert rows(store, "cycles", "cycle_start") == [str(on(day)) for day in (1, 29, 57)]
