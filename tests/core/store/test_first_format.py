"""A store as the first release wrote it. Never write it anew: add a migration until it opens again."""

import lzma
from pathlib import Path

import pytest

from core.services.access.accounts import check_password
from core.services.analysis.refresh import refresh
from core.services.analysis.users import analysis_of
from core.store.database import Store
from core.store.erasure import erased_among
from tests.factories import on
from tests.harness import PASSWORD

COLUMNS = "SELECT table_name, column_name, data_type FROM duckdb_columns() WHERE NOT internal ORDER BY 1, column_index"


@pytest.fixture
def first(tmp_path):
    path = tmp_path / "first.duckdb"
    path.write_bytes(lzma.decompress(Path(__file__).with_name("format-1.duckdb.xz").read_bytes()))
    with Store(path) as store:
        yield store


def test_it_has_the_tables_of_a_new_store(first, store):
    assert first.read().execute(COLUMNS).fetchall() == store.read().execute(COLUMNS).fetchall()


def test_its_decisions_accounts_and_erasures_hold(first):
    refresh(first, forecasts=False)
    cycles = analysis_of(first, "kept").cycles
    assert [each.cycle.start for each in cycles] == [on(1), on(29), on(57)]
    assert (cycles[0].status, cycles[0].ovulation_date) == ("approved", on(14))
    assert check_password(first, "reviewer", PASSWORD)
    assert erased_among(first, ["kept", "gone"]) == {"gone"}
