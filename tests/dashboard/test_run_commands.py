"""Freezing, and runs of training, from the command line."""

import csv

import pytest
from typer.testing import CliRunner

from core.types import Refusal
from dashboard.cli import build
from tests.factories import diary
from tests.importing import load


def test_a_run_is_trained_on_a_frozen_set_shown_and_compared(store):
    for number in range(5):
        load(store, diary(warmer=number / 50), user=f"U{number}")
    store.close()
    app = build()

    def run(line):
        arguments = [*line.split(), "--store", str(store.path)]
        return CliRunner().invoke(app, arguments, catch_exceptions=False)

    def table(line):
        return list(csv.DictReader(run(line).stdout.splitlines()))

    content_hash = run("freeze paper").stdout.strip()
    assert run("frozen list").stdout.startswith(f"paper\t{content_hash}\t")
    toy = "--network lstm --without history --size small --start fresh --epochs 1"
    assert run(f"train --frozen paper --name toy {toy}").exit_code == 0
    assert f"the frozen set paper ({content_hash})" in run("model show toy").stderr
    assert [row["epoch"] for row in table("model show toy")] == ["0", "1"]
    assert [row["part"] for row in table("model split toy")].count("held_out") == 1
    compared = table("model compare shipped toy --frozen paper")
    assert {row["model"] for row in compared} == {"combined", "lstm"}
    assert "Left out" not in run("evaluate --frozen paper").stdout
    assert "Left out: 4 users" in run("evaluate").stdout
    with pytest.raises(Refusal, match="--yes"):
        run("frozen delete paper")
    assert run("frozen delete paper --yes").exit_code == 0 and not run("frozen list").stdout
