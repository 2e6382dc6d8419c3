"""The demo store: simulated users, who arrive by the same importer as real ones."""

import csv
import datetime as dt
import secrets
from collections.abc import Sequence
from pathlib import Path

from core.goals import Goal
from core.services.access.accounts import hash_password
from core.services.analysis.refresh import refresh
from core.services.imports.importing import import_files
from core.services.models.label_sets import keep_truth
from core.services.upkeep.demo_patients import PATIENTS, entry_rows, simulate_patient
from core.simulate import Settings, SimulatedUser, Timing, simulate_user
from core.simulate.files import write_files
from core.store.accounts import Account, save_account
from core.store.database import Store
from core.store.records import users
from core.types import Progress, Refusal, Role

DEMO_ACCOUNT = "demo"
USERS = 60
SEED = 1
OTHERS_GOALS = (Goal.OBSERVE, Goal.CONCEIVE, Goal.OBSERVE, Goal.AVOID)  # in turn

# By user number, what a small cohort might lack: very short and long cycles, and a pregnancy.
RARE = {
    7: [
        Timing(24, 11),
        Timing(22, 10),
        Timing(23, 11),
        Timing(22, 10),
        Timing(25, 12),
        Timing(23, 11),
    ],
    14: [Timing(41, 28), Timing(111, 97), Timing(52, None), Timing(38, 25), Timing(45, 32)],
    21: [Timing(29, 16), Timing(28, 14), Timing(30, 17), Timing(95, 15, pregnant=True)],
}


def prepare_demo(store: Store, progress: Progress) -> None:
    """Builds the demo, or finishes a build that was cut short. The server makes the forecasts."""
    if store.is_demo:
        return
    if store.setting("demo") is None and users(store):
        raise Refusal(
            f"{store.path} is not a demo store, and simulated users never mix with others. "
            "Use `serve`."
        )
    today = store.today()  # which a build that was cut short has already stopped
    with store.write():
        store.set_setting("demo", "building")
        store.set_setting("demo_date", today.isoformat())
    people = _simulate(today, progress)
    files = write_files(people, store.temp_dir / "demo", as_parquet=True)
    files += _write_clinical_files(people, store.temp_dir / "demo")
    import_files(store, files, account=DEMO_ACCOUNT, progress=progress)
    keep_truth(store, people)
    refresh(store, progress, forecasts=False)
    store.set_setting("demo", "true")


def _simulate(today: dt.date, progress: Progress) -> list[SimulatedUser]:
    settings, people = Settings(last_date=today, ended_within_days=2), []
    for number in range(1, USERS + 1):
        progress("Simulating users", number, USERS)
        if number in PATIENTS:
            people.append(simulate_patient(number, SEED, today))
        else:
            people.append(simulate_user(number, SEED, settings, RARE.get(number)))
    return people


def _write_clinical_files(people: Sequence[SimulatedUser], folder: Path) -> list[Path]:
    """Writes what a clinic would add: everyone's goal and tags, and some tests and drugs."""
    goals: list[tuple] = [("user_id", "goal", "tags")]
    entries: list[tuple] = [("user_id", "date", "kind", "value", "end_date")]
    for number, her in enumerate(people, 1):
        if patient := PATIENTS.get(number):
            goals.append((her.user.user_id, patient.goal, patient.tags))
            entries += entry_rows(patient, her)
        else:
            goals.append((her.user.user_id, OTHERS_GOALS[number % len(OTHERS_GOALS)], ""))
    tables = {folder / "goals.csv": goals, folder / "clinic.csv": entries}
    for path, rows in tables.items():
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    return list(tables)


def renew_demo_password(store: Store) -> str:
    """Gives the demo's account a new random password, and returns it."""
    password = "-".join(secrets.token_hex(2) for _ in range(4))
    save_account(store, Account(DEMO_ACCOUNT, Role.ADMIN, password_hash=hash_password(password)))
    return password
