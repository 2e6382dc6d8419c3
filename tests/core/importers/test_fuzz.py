"""Damaged copies of good files end in an import or a refusal. FUZZ_ROUNDS makes the run longer."""

import datetime as dt
import os
import random
import re
from contextlib import suppress

from core.types import Refusal
from tests.importing import EXAMPLES, load, workbook, written

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "150"))
SEED = int(os.environ.get("FUZZ_SEED", "1"))
LAYOUTS = [
    "Start;End;Flow\n30.01.2024;02.02.2024;heavy\n27.02.2024;01.03.2024;\n",
    "Woman,Cycle start,Day 1,Day 2\nA,2024-01-30,36.4,36.5\nB,2024-02-27,36.6,\n",
    "Woman,Day,Time,BBT\nA,1,6:30,36.4\nA,2,6:30,36.5\nA,20,7,36.9\nA,1,7,36.4\n",
    "Date,Cycle day,Temp,Mucus,Disturbed\n2024-01-01,28,36.8,dry,no\n2024-01-02,1,36.4,,fever\n",
    "type,date,value\nBBT,2024-01-01T06:00+01:00,97.7\nPeriod,2024-01-01,2\nMood,2024-01-02,ok\n",
    "user_id,date,kind,value,unit,end_date\nA,2024-01-01,progesterone,30,nmol/L,\n"
    "A,2024-01-02,medication,letrozole,,2024-01-06\n",
]
ODD_CELLS = [
    *["", " ", "0", "-1", "1e999", "9" * 30, "²", "٣", "\0", "\n", '"', ";", ",", "é", "null"],
    *[
        "[]",
        "{}",
        "0001-01-01",
        "9999-12-31",
        "2099-12-31 24:00",
        "1971-01-01T00:00+14:00",
        "45000",
    ],
    *["date", "kind", "value", "Day 1", "end_date", "cycle_start", "cycle_day", "time", "user_id"],
]


def damaged(content, rng):
    pieces = re.split(rb'([,;\n"])', content)
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(min(len(pieces), rng.choice([20, len(pieces)])))
        odd = rng.choice(ODD_CELLS).encode()
        pieces[at] = rng.choice([odd, odd, rng.choice(pieces), pieces[at] + odd, rng.randbytes(2)])
    whole = b"".join(pieces)
    return whole if rng.random() < 0.9 else whole[: rng.randrange(len(whole) + 1)]


def test_no_input_ends_in_a_traceback(store):
    rng = random.Random(SEED)
    originals = [path.read_bytes() for path in sorted(EXAMPLES.iterdir())]
    originals += [text.encode() for text in LAYOUTS] * 2
    originals.append(workbook(Diary=[["Date", "BBT"], [(45303, "date"), 36.5]]))
    imported = 0
    for _ in range(ROUNDS):
        path = written(store, damaged(rng.choice(originals), rng), "damaged.csv")
        with suppress(Refusal):
            options = {"timezone": "Europe/Berlin", "day_one": dt.date(2024, 1, 1), "dry_run": True}
            imported += bool(load(store, path, user="A", **options).total())
    assert ROUNDS / 5 < imported < ROUNDS
