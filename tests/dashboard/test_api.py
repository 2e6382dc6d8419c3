import io
import re

import pytest

from core.services.access.tokens import add_token
from core.store import damage
from core.store.database import Store
from core.store.records import users
from core.types import Role
from dashboard.api.parameters import in_api_words
from dashboard.web.app import create_site
from tests.factories import add_user, menstruation
from tests.harness import add_accounts


@pytest.fixture
def client(store):
    add_accounts(store)
    for user_id in "AB":
        add_user(store, user_id, entries=menstruation(1))
    site = create_site(store)
    client = site.dash.server.test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = (
        f"Bearer {add_token(store, 'sync', 'admin', Role.ADMIN, 'test')}"
    )
    yield client
    site.jobs.stop()


def test_a_filter_is_applied_and_a_misspelt_one_exports_nobody(client):
    [row] = client.get("/api/export/entries.csv?user=B&status=").text.splitlines()[1:]
    assert row.startswith("B,2025-03-01,menstruation")
    refused = client.get("/api/export/entries.csv?user_id=B")
    assert (refused.status_code, "user_id" in refused.json["error"]) == (422, True)


def test_a_misspelt_dry_run_stores_nothing(client, store):
    file = (io.BytesIO(b"date,temp\n2025-03-01,36.5\n"), "diary.csv")
    assert (
        client.post("/api/import", data={"file": file, "user": "C", "dry-run": "true"}).status_code
        == 422
    )
    assert len(users(store)) == 2


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ("user=", "user"),
        ("user=%20", "user"),
        ("of_user=", "of_user"),
        ("user=A&user=B", "user"),
        ("user=A&of_user=B", "of_user"),
        ("min_density=0,8", "min_density"),
        ("usable=perhaps", "usable"),
        ("status=done", "status"),
    ],
)
def test_a_doubtful_parameter_is_refused_by_name(client, query, named):
    refused = client.get(f"/api/export/entries.csv?{query}")
    assert refused.status_code == 422 and f"“{named}”" in refused.json["error"]


def send(client, text, **fields):
    file = (io.BytesIO(text.encode()), "diary.csv")
    return client.post("/api/import", data={"file": file, **fields}).json


def test_following_each_refusal_imports_the_file(client):
    text = "Qa;Qb\n03/04/2025;36,5\n04/03/2025;36,6\n"
    fields = {}
    for name, value in [
        ("column", ["date=Qa", "temperature=Qb"]),
        ("user", "C"),
        ("date_order", "dmy"),
    ]:
        error = send(client, text, **fields)["error"]
        assert name in error and "--" not in error
        fields[name] = value
    assert send(client, text, **fields)["counts"]["readings"]["new"] == 2


def test_the_document_describes_the_real_routes(client):
    document = client.get("/api/openapi.json").json
    described = {(method, path) for path, calls in document["paths"].items() for method in calls}
    served = {
        (method.lower(), re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", rule.rule))
        for rule in client.application.url_map.iter_rules()
        for method in rule.methods - {"HEAD"}
        if rule.rule.startswith("/api/") and rule.rule != "/api/may-upload"
    }
    assert described == served
    assert set(re.findall(r"#/components/schemas/(\w+)", str(document))) <= set(
        document["components"]["schemas"]
    )

    forecast = document["paths"]["/api/users/{user_id}/forecast"]["get"]
    promised = forecast["responses"]["200"]["content"]["application/json"]["schema"]
    assert set(promised["properties"]) == set(client.get("/api/users/A/forecast").json)
    taken = client.get("/api/export/users?unknown=1").json["error"]
    for parameter in document["paths"]["/api/export/{table}"]["get"]["parameters"][1:]:
        assert parameter["name"] in taken


def test_a_bad_block_met_by_the_server_is_named_and_stops_its_writing(tmp_path, monkeypatch):
    monkeypatch.setattr(damage, "READ_WHOLE_BYTES", 0)
    with Store(tmp_path / "store.duckdb") as store, store.write() as cursor:
        add_accounts(store)
        bearer = {"Authorization": f"Bearer {add_token(store, 'a', 'admin', Role.ADMIN, 'test')}"}
        cursor.execute("INSERT INTO erased SELECT md5(i::VARCHAR) FROM range(100000) AS n(i)")
    with store.path.open("rb+") as file:
        file.seek(store.path.stat().st_size * 7 // 10)
        file.write(b"damage")
    before = store.path.read_bytes()
    with Store(store.path) as store:
        client = create_site(store).dash.server.test_client()
        for answer in (
            client.post("/api/backup", headers=bearer),
            client.get("/api/export/users", headers=bearer),
        ):
            assert f"{store.path} is damaged" in answer.json["error"]
    assert store.path.read_bytes() == before


@pytest.mark.parametrize(
    ("hint", "for_the_api"),
    [
        ("(--overrule)", "(overrule=true)"),
        ("(--user)", "(the parameter user)"),
        ("(--date-order dmy or mdy)", "(date_order=dmy or mdy)"),
        (
            "(--column 'time=Time (h)' or --column date=A)",
            "(column=time=Time (h) or column=date=A)",
        ),
    ],
)
def test_a_hint_names_parameters_and_not_options(hint, for_the_api):
    assert in_api_words(f"a--user.csv: Say so {hint}.") == f"a--user.csv: Say so {for_the_api}."


def test_a_mapping_is_saved_and_labels_are_imported(client):
    mapping = {"column": ["date=Qa", "temperature=Qb"], "save_mapping": "ours"}
    assert (
        "no menstruation"
        in send(client, "Qa,Qb\n2025-03-01,36.5\n", user="C", **mapping)["notes"][0]
    )
    again = send(client, "Qa,Qb\n2025-03-02,36.5\n", user="C")
    assert again["counts"]["readings"]["new"] == 1 and "mapping “ours”" in again["notes"][-1]
    labels = "user_id,cycle_start,ovulation_date\nA,2025-03-01,2025-03-14\n"
    assert send(client, labels, labels="scan")["counts"]["labels"]["new"] == 1
