"""People and scripts at work on a real server, and the check that all they were told is true."""

import random
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import count

import requests

from core.services.access.accounts import hash_password
from core.services.access.tokens import add_token
from core.services.analysis.refresh import refresh
from core.services.imports.importing import import_files
from core.simulate import simulate_users
from core.simulate.files import write_files
from core.store.accounts import Account, save_account
from core.store.database import Store
from core.types import Role, User
from tests.harness import PASSWORD, add_accounts

ROWS_BY_USER = """
    SELECT user_id, (SELECT count(*) FROM readings r WHERE r.user_key = u.user_key),
                    (SELECT count(*) FROM entries e WHERE e.user_key = u.user_key)
    FROM users u
"""
STRAY_ROWS = """
    (SELECT user_key FROM readings UNION SELECT user_key FROM entries)
    EXCEPT SELECT user_key FROM users
"""


class Refused(Exception):
    pass


@cache
def _bodies(users):
    return list(simulate_users(users, seed=0))


@dataclass
class Ledger:
    """What was sent, and what the server said that it saved. A decision is known by its reason."""

    folder: object
    token: str = ""
    saved: list = field(default_factory=list)
    denied: list = field(default_factory=list)
    sent_imports: list = field(default_factory=list)  # each: the rows that it holds, by user
    saved_imports: list = field(default_factory=list)
    serial: count = field(default_factory=lambda: count(1))

    def open_clinic(self, users, reviewers):
        with Store(self.folder / "store.duckdb") as store:
            self.enrol(store, reviewers)
            import_files(store, self.new_files(users, store.temp_dir / "first"))
            refresh(store, forecasts=False)
        return store.path

    def enrol(self, store, reviewers):
        add_accounts(store)
        password_hash = hash_password(PASSWORD)
        for number in range(reviewers):
            save_account(
                store, Account(f"reviewer-{number}", Role.REVIEWER, password_hash=password_hash)
            )
        self.token = add_token(store, "sync", "admin", Role.ADMIN, "test")

    def new_people(self, users):
        """The same bodies each time, under ids that no import has had."""
        batch = len(self.sent_imports)
        return [
            replace(one, user=User(f"import-{batch}-{one.user.user_id}")) for one in _bodies(users)
        ]

    def new_files(self, users, folder):
        people = self.new_people(users)
        self.sent_imports.append(
            {one.user.user_id: (len(one.readings), len(one.entries)) for one in people}
        )
        return write_files(people, folder, as_parquet=True)

    def post(self, server, path, **options):
        response = requests.post(
            server.url + path, headers={"Authorization": f"Bearer {self.token}"}, **options
        )
        if not response.ok:
            raise Refused(response.text)
        return response

    def sync(self, server, users, folder):
        with ExitStack() as stack:
            files = [
                ("file", stack.enter_context(path.open("rb")))
                for path in self.new_files(users, folder)
            ]
            self.post(server, "/api/import", files=files)
        self.saved_imports.append(self.sent_imports[-1])

    def check(self, path):
        with Store(path) as store:
            reasons = (
                store.read()
                .execute("SELECT reason FROM decisions WHERE reason LIKE '#%'")
                .fetchall()
            )
            rows = {
                user: tuple(counts)
                for user, *counts in store.read().execute(ROWS_BY_USER).fetchall()
            }
            assert not store.read().execute(STRAY_ROWS).fetchall(), "Rows without a user"
        logged = Counter(reason for (reason,) in reasons)
        assert max(logged.values(), default=1) == 1, "A decision was doubled"
        assert set(self.saved) <= set(logged), "An acknowledged decision was lost"
        assert not set(self.denied) & set(logged), "A refused decision was kept"
        for sent in self.sent_imports:
            landed = {user: rows[user] for user in sent if user in rows}
            assert landed == sent or (not landed and sent not in self.saved_imports), (
                "An import is not whole"
            )


class Reviewer:
    """Sends what the review page sends."""

    def __init__(self, server, number, ledger):
        self.url, self.ledger, self.random = server.url, ledger, random.Random(number)
        self.browser, self.seconds, self.in_hand = requests.Session(), [], []
        form = {"username": f"reviewer-{number}", "password": PASSWORD}
        assert (
            self.browser.post(f"{self.url}/login", form, allow_redirects=False).status_code == 302
        )
        self.following = None
        self.look("next", {})

    def _send(self, route, request):
        request = request | {"in_hand": self.in_hand}
        response = self.browser.post(f"{self.url}/review/{route}", json=request)
        if not response.ok:
            raise Refused(response.json()["error"])
        return response.json()

    def look(self, go, query):
        self.view = self._send("look", {"go": go, "query": query})
        self.following = None

    def decide(self, **draft):
        """Whether it was saved; if not, the cycle had changed."""
        reason, began = f"#{next(self.ledger.serial)}", time.perf_counter()
        request = {
            "query": self.view["query"],
            "command": {"do": "decide", **draft},
            "seen": self.view["cycle"]["seen"],
            "reason": reason,
            "following": self.following,
        }
        self.view = self._send("decide", request)
        self.seconds.append(time.perf_counter() - began)
        is_saved = self.view["outcome"] is not None
        (self.ledger.saved if is_saved else self.ledger.denied).append(reason)
        ahead = self._send("ahead", {"query": self.view["query"]})
        self.following = ahead["following"]
        charts = [self.view["cycle"] and self.view["cycle"]["chart"], ahead["chart"]]
        self.in_hand = [chart["key"] for chart in charts if chart]
        return is_saved

    def work(self):
        if not self.view["cycle"]:
            self.look("next", {"status": "all"})
        approve, note = {"action": "approve"}, {"action": "note"}
        dating = {"action": "set_ovulation", "new_date": self.view["cycle"]["start"]}
        self.decide(**self.random.choice([approve, approve, note, dating]))
