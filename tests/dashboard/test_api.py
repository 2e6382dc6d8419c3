import io

import pytest

from core.services.access.tokens import add_token
from core.store.records import users
from core.types import Role
from dashboard.web.app import create_site
from tests.factories import add_user, menstruation
from tests.harness import add_accounts


@pytest.fixture
def client(store):
    add_accounts(store)
    for user_id in "AB":
        add_user(store, user_id, entries=menstruation(1))
    client = create_site(store).dash.server.test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = (
        f"Bearer {add_token(store, 'sync', 'admin', Role.ADMIN, 'test')}"
    )
    return client


def test_a_filter_is_applied_and_a_misspelt_one_exports_nobody(client):
    assert client.get("/api/export/entries.csv?user=B").text.splitlines()[1:] == [
        "B,2025-03-01,menstruation"
    ]
    refused = client.get("/api/export/entries.csv?user_id=B")
    assert (refused.status_code, "user_id" in refused.json["error"]) == (422, True)


def test_a_misspelt_dry_run_stores_nothing(client, store):
    file = (io.BytesIO(b"date,temp\n2025-03-01,36.5\n"), "diary.csv")
    assert (
        client.post("/api/import", data={"file": file, "user": "C", "dry-run": "true"}).status_code
        == 422
    )
    assert len(users(store)) == 2
