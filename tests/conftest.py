import pytest
from hypothesis import HealthCheck, settings

from core.store.database import Store

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "store.duckdb") as store:
        yield store
