"""Simulated users as import files, with the truth beside them, written one user at a time."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv, parquet

from core.simulate.truth import SimulatedUser

TEXT, DATE, NUMBER = pa.string(), pa.date32(), pa.float64()
LABEL = pa.dictionary(pa.int8(), TEXT)
READINGS = pa.schema(
    {
        "user_id": LABEL,
        "timestamp": pa.timestamp("s"),
        "temperature": NUMBER,
        "source": LABEL,
        "disturbed": pa.bool_(),
    }
)
ENTRIES = pa.schema({"user_id": TEXT, "date": DATE, "kind": TEXT, "value": TEXT})
USERS = pa.schema({"user_id": TEXT, "age": NUMBER, "height_cm": NUMBER, "weight_kg": NUMBER})
TRUTH = pa.schema({"user_id": TEXT, "cycle_start": DATE, "ovulation_date": DATE})
CSV_OPTIONS = csv.WriteOptions(quoting_style="none", quoting_header="none")


def write_files(
    users: Iterable[SimulatedUser], folder: Path, as_parquet: bool = False
) -> list[Path]:
    """Writes readings, entries and users, whose paths it returns, and truth.csv."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [
        folder / f"{name}.{'parquet' if as_parquet else 'csv'}"
        for name in ("readings", "entries", "users")
    ]
    entries, people, truth = [], [], []
    with _writer(paths[0], READINGS) as readings:
        for one in users:
            readings.write_table(_readings(one))
            user_id = one.user.user_id
            people.append((user_id, one.user.age, one.user.height_cm, one.user.weight_kg))
            entries.append(
                _table(
                    [(user_id, entry.date, entry.kind.value, entry.word) for entry in one.entries],
                    ENTRIES,
                )
            )
            truth += [
                (user_id, cycle.start, cycle.ovulation_date)
                for cycle in one.truth.cycles
                if cycle.settled
            ]
    _write(paths[1], pa.concat_tables(entries).combine_chunks())
    _write(paths[2], _table(people, USERS))
    _write(folder / "truth.csv", _table(truth, TRUTH))
    return paths


def _writer(path: Path, schema: pa.Schema) -> csv.CSVWriter | parquet.ParquetWriter:
    if path.suffix == ".csv":
        return csv.CSVWriter(str(path), schema, write_options=CSV_OPTIONS)
    deltas = {"timestamp": "DELTA_BINARY_PACKED"} if "timestamp" in schema.names else {}
    return parquet.ParquetWriter(
        path,
        schema,
        use_dictionary=[name for name in schema.names if name not in deltas],
        column_encoding=deltas,
    )


def _write(path: Path, table: pa.Table) -> None:
    with _writer(path, table.schema) as writer:
        writer.write_table(table)


def _table(rows: list[tuple], schema: pa.Schema) -> pa.Table:
    return pa.Table.from_pylist([dict(zip(schema.names, row, strict=True)) for row in rows], schema)


def _readings(one: SimulatedUser) -> pa.Table:
    readings = one.readings
    user_id, source = (
        pa.DictionaryArray.from_arrays(np.zeros(len(readings), np.int8), [text])
        for text in (one.user.user_id, readings.source.value)
    )
    return pa.table(
        [user_id, readings.times, readings.centi / 100, source, readings.disturbed], schema=READINGS
    )
