#!/usr/bin/env python3
"""Has DuckDB and pyarrow write Parquet files, and saves their filters as CSV.

    python3 test/data/parquet/generate.py test/data/parquet

keys.csv     position, column, key as PostgreSQL reads it
filters.csv  the listing of one file for each writer and number of keys, named WRITER-KEYS.parquet
events.csv   the listing of a folder of events, for the catalog recipe
mixed.csv    the listing of files that give one column different types, each named after its type
stored.csv   column, physical type and filter, for DuckDB's columns of events 60 to 119
"""

import argparse
import csv
import datetime
import decimal
import hashlib
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

LISTER = Path(__file__).resolve().parents[3] / "examples" / "programs" / "parquet_list_filters.py"


def noise(position: int, size: int) -> bytes:
    return hashlib.shake_128(str(position).encode()).digest(size)


def integers(count: int, arrow_type: pa.DataType) -> pa.Array:
    """Both ends of the type's range, then numbers from all over it."""
    bits = arrow_type.bit_width
    low = -(2 ** (bits - 1)) if pa.types.is_signed_integer(arrow_type) else 0
    spread = (low + int.from_bytes(noise(i, bits // 8), "little") for i in range(count))
    return pa.array([low, low + 2**bits - 1, 1, *spread][:count], arrow_type)


def key_table(count: int) -> pa.Table:
    """Strings and bytes start empty, and pass the lengths at which XXH64 changes method."""
    positions = range(count)
    return pa.table({
        "int16": integers(count, pa.int16()),
        "int32": integers(count, pa.int32()),
        "uint32": integers(count, pa.uint32()),
        "int64": integers(count, pa.int64()),
        "string": [f"{i}é日🙂 {'x' * 40}"[: i % 40 + len(str(i))] if i else "" for i in positions],
        "binary": [noise(i, i % 40) for i in positions],
        "uuid": pa.array([noise(i, 16) for i in positions], pa.uuid()),
    })


def event_table(first: int) -> pa.Table:
    """Events first to first + 59. The last four columns are stored as other numbers."""
    ids = range(first, first + 60)
    return pa.table({
        "id": pa.array(ids, pa.int64()),
        "trace": pa.array([hashlib.md5(str(i).encode()).digest() for i in ids], pa.uuid()),
        "day": [datetime.date(2024, 1, 1) + datetime.timedelta(i) for i in ids],
        "moment": [datetime.datetime(2024, 1, 1) + datetime.timedelta(seconds=i) for i in ids],
        "price": pa.array([decimal.Decimal(i) / 100 for i in ids], pa.decimal128(9, 2)),
        "counter": pa.array([2**64 - 1 - i for i in ids], pa.uint64()),
    })


def write_with_pyarrow(table: pa.Table, path: Path, group_rows: int) -> None:
    options = {name: {"ndv": group_rows, "fpp": 0.01} for name in table.column_names}
    pq.write_table(table, path, row_group_size=group_rows, bloom_filter_options=options)


def write_with_duckdb(table: pa.Table, path: Path) -> None:
    """DuckDB gives filters only to columns that it encodes by dictionary."""
    with duckdb.connect() as connection:
        connection.register("source", table)
        connection.execute(
            f"""COPY source TO $path (FORMAT parquet, ROW_GROUP_SIZE {table.num_rows},
                    DICTIONARY_SIZE_LIMIT {table.num_rows + 1},
                    STRING_DICTIONARY_PAGE_SIZE_LIMIT 100000000,
                    BLOOM_FILTER_FALSE_POSITIVE_RATIO 0.01)""",
            {"path": str(path)},
        )


def list_filters(folder: Path, columns: list[str], listing: Path) -> None:
    with listing.open("wb") as output:
        command = [sys.executable, str(LISTER), ".", *columns]
        subprocess.run(command, cwd=folder, stdout=output, check=True)


def literal(key: int | str | bytes | uuid.UUID) -> str:
    return "\\x" + key.hex() if isinstance(key, bytes) else str(key)


def save_keys(counts: list[int], output: Path) -> None:
    table = key_table(max(counts))
    with (output / "keys.csv").open("w", encoding="utf-8", newline="") as file:
        # COPY reads an empty field as NULL unless it is quoted.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        for name in table.column_names:
            keys = table[name].to_pylist()
            writer.writerows((i, name, literal(key)) for i, key in enumerate(keys))
    with tempfile.TemporaryDirectory() as folder:
        for count in counts:
            write_with_pyarrow(table[:count], Path(folder, f"pyarrow-{count}.parquet"), count)
            write_with_duckdb(table[:count], Path(folder, f"duckdb-{count}.parquet"))
        list_filters(Path(folder), table.column_names, output / "filters.csv")


def save_stored(path: Path, output: Path) -> None:
    content = path.read_bytes()
    chunks = duckdb.execute(
        """SELECT path_in_schema, type, bloom_filter_offset, bloom_filter_length
           FROM parquet_metadata($path) WHERE type LIKE 'INT%' ORDER BY column_id""",
        {"path": str(path)},
    ).fetchall()
    with (output / "stored.csv").open("w", encoding="utf-8") as file:
        for name, physical_type, offset, length in chunks:
            print(name, physical_type, literal(content[offset:offset + length]), sep=",", file=file)


def save_events(output: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_with_pyarrow(event_table(0), Path(folder, "january.parquet"), 20)
        write_with_duckdb(event_table(60), Path(folder, "february.parquet"))
        pq.write_table(event_table(120), Path(folder, "march.parquet"))
        list_filters(Path(folder), event_table(0).column_names, output / "events.csv")
        save_stored(Path(folder, "february.parquet"), output)


def save_mixed(output: Path) -> None:
    """The files have no suffix, as Hive's and Trino's have none."""
    trace = hashlib.md5(b"1").digest()
    columns = {
        "string": pa.array(["both", "string", "clé", "7", str(uuid.UUID(bytes=trace)).upper()]),
        "binary": pa.array([b"both", b"binary", "clé".encode(), b"\x00\xff"]),
        "fixed": pa.array([trace], pa.binary(16)),
        "uuid": pa.array([trace], pa.uuid()),
        "int32": pa.array([7, 32], pa.int32()),
        "int64": pa.array([7, 2**40], pa.int64()),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, column in columns.items():
            write_with_pyarrow(pa.table({"k": column}), Path(folder, name), 20)
        list_filters(Path(folder), ["k"], output / "mixed.csv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--keys", type=int, nargs="+", default=[3, 60], help="keys in each file")
    arguments = parser.parse_args()
    save_keys(arguments.keys, arguments.output)
    save_events(arguments.output)
    save_mixed(arguments.output)


if __name__ == "__main__":
    main()
