#!/usr/bin/env python3
"""Lists the bloom filters of a folder of Parquet files, as CSV for examples/parquet_catalog.sql.

Each row is a file, a row group, a column, a key type and a filter. The last two are empty where
there is no filter that bloom_from_parquet can use. Needs pyarrow, and reads no data pages.
"""

import argparse
import csv
import json
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import pyarrow.parquet as pq

Row = tuple[str, int, str, str | None, str | None]

# The header in its shortest encoding; the group is the size of the blocks, as a zigzag varint.
USUAL_HEADER = re.compile(rb"\x15([\x80-\xff]{0,4}[\x00-\x7f])(?:\x1c\x1c\x00\x00){3}\x00")
LONGEST_USUAL_HEADER = 19


def key_type_of(column: pq.ColumnSchema) -> str | None:
    """None where the file hashes something other than the value, as for dates and decimals."""
    logical = json.loads(column.logical_type.to_json())
    match column.physical_type, logical["Type"]:
        case "INT32", "None" | "Int":
            return "int32"
        case "INT64", "None" | "Int" if logical.get("isSigned", True):
            return "int64"
        case "BYTE_ARRAY", "String" | "Enum":
            return "string"
        case "BYTE_ARRAY" | "FIXED_LEN_BYTE_ARRAY", "None":
            return "binary"
        case "FIXED_LEN_BYTE_ARRAY", "UUID":
            return "uuid"
    return None


def read_filter(file: BinaryIO, offset: int | None, length: int | None) -> bytes | None:
    """Files from before format 2.10 record no length, which then comes from the header."""
    if offset is None:
        return None
    if length is None:
        file.seek(offset)
        header = USUAL_HEADER.match(file.read(LONGEST_USUAL_HEADER))
        if header is None:
            return None
        zigzag = sum((byte & 0x7F) << 7 * place for place, byte in enumerate(header[1]))
        length = header.end() + zigzag // 2
    file.seek(offset)
    return file.read(length)


def rows_of(path: Path, columns: list[str]) -> Iterator[Row]:
    with path.open("rb") as file:
        metadata = pq.read_metadata(file)
        indexes = {metadata.schema.column(i).path: i for i in range(metadata.num_columns)}
        for name in dict.fromkeys(columns):
            index = indexes.get(name)
            if index is None:
                print(f'{path} has no column "{name}"', file=sys.stderr)
            key_type = None if index is None else key_type_of(metadata.schema.column(index))
            for group in range(metadata.num_row_groups):
                data = None
                if key_type is not None:
                    chunk = metadata.row_group(group).column(index)
                    data = read_filter(file, chunk.bloom_filter_offset, chunk.bloom_filter_length)
                if data is None:
                    yield str(path), group, name, None, None
                else:
                    yield str(path), group, name, key_type, "\\x" + data.hex()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="searched for *.parquet, with its subfolders")
    parser.add_argument("columns", nargs="+", metavar="column", help="a nested one as a.b")
    arguments = parser.parse_args()

    # Spark names whole folders *.parquet.
    paths = sorted(path for path in arguments.folder.rglob("*.parquet") if path.is_file())
    if not paths:
        sys.exit(f"{arguments.folder} has no *.parquet files")
    # All or nothing: a row group that is missing from the catalog would never be searched.
    with tempfile.TemporaryFile("w+", encoding="utf-8") as listing:
        for path in paths:
            try:
                csv.writer(listing, lineterminator="\n").writerows(rows_of(path, arguments.columns))
            except (OSError, ValueError) as error:
                sys.exit(f"{path}: {error}")
        listing.seek(0)
        shutil.copyfileobj(listing, sys.stdout)


if __name__ == "__main__":
    main()
