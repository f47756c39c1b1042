#!/usr/bin/env python3
"""Lists the bloom filters of a folder of Parquet files, as CSV for parquet_catalog.sql.

Each row is a file, a row group, a column, a key type and a filter. The last two are empty where
there is no filter that bloom_from_parquet can use. Needs pyarrow, and reads no data pages.
"""

import argparse
import codecs
import csv
import json
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import pyarrow.parquet as pq

Row = tuple[str, int, str, str | None, str | None]

# What a file starts and ends with. The second is that of an encrypted footer.
MAGICS = (b"PAR1", b"PARE")
MAGIC_SIZE = 4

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


def columns_named(name: str, schema: pq.ParquetSchema) -> list[int]:
    """a.b may be a column of that name or a field of a struct; "a.b" and "a"."b" say which."""
    parts = next(csv.reader([name], delimiter="."), [name])
    quoted = '"' in name
    return [
        index for index, column in enumerate(schema)
        if column.path == name
        or quoted and column.path == ".".join(parts) and column.name == parts[-1]
    ]


def warn(path: Path, message: str) -> None:
    print(f"{path} {message}", file=sys.stderr)


def rows_of(path: Path, columns: list[str]) -> Iterator[Row]:
    with path.open("rb") as file:
        metadata = pq.read_metadata(file)
        groups = [metadata.row_group(group) for group in range(metadata.num_row_groups)]
        # A summary such as _metadata repeats the footers of other files, with their offsets.
        if groups and all(group.column(0).file_path for group in groups):
            return
        for name in dict.fromkeys(columns):
            found = columns_named(name, metadata.schema)
            if not found:
                warn(path, f'has no column "{name}"')
            elif len(found) > 1:
                warn(path, f"has {len(found)} columns that {name} could mean, so it gets no filter."
                     ' Write "a.b" for a name with a dot, and "a"."b" for a field of a struct.')
            key_type = key_type_of(metadata.schema.column(found[0])) if len(found) == 1 else None
            for number, group in enumerate(groups):
                data = None
                if key_type is not None and not (chunk := group.column(found[0])).file_path:
                    data = read_filter(file, chunk.bloom_filter_offset, chunk.bloom_filter_length)
                if data is None:
                    yield str(path), number, name, None, None
                else:
                    yield str(path), number, name, key_type, "\\x" + data.hex()


def files_in(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Follows links, and raises where Path.rglob would pass over a folder in silence."""
    if folder.resolve() in above:
        return
    for path in sorted(folder.iterdir()):
        mode = path.stat().st_mode
        if stat.S_ISDIR(mode):
            yield from files_in(path, (*above, folder.resolve()))
        elif stat.S_ISREG(mode):
            yield path


def is_parquet(path: Path) -> bool:
    """By its content, since Hive and Trino write no suffix. A damaged file counts, and fails."""
    with path.open("rb") as file:
        start = file.read(MAGIC_SIZE)
        file.seek(max(0, path.stat().st_size - MAGIC_SIZE))
        if start in MAGICS or file.read() in MAGICS:
            return True
    # Writers give such names to their markers and checksums.
    if path.name.startswith((".", "_")):
        return False
    if path.suffix.lower() == ".parquet":
        return True
    warn(path, "is not a Parquet file, and is left out")
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="searched with its subfolders")
    parser.add_argument("columns", nargs="+", metavar="column", help="a nested one as a.b")
    arguments = parser.parse_args()

    try:
        paths = [path for path in files_in(arguments.folder) if is_parquet(path)]
    except OSError as error:
        sys.exit(str(error))
    if not paths:
        sys.exit(f"{arguments.folder} has no Parquet files")
    # All or nothing: a row group that is missing from the catalog would never be searched.
    with tempfile.TemporaryFile() as listing:
        writer = csv.writer(codecs.getwriter("utf-8")(listing), lineterminator="\n")
        for path in paths:
            try:
                writer.writerows(rows_of(path, arguments.columns))
            except (OSError, ValueError) as error:
                sys.exit(f"{path}: {error}")
        listing.seek(0)
        shutil.copyfileobj(listing, sys.stdout.buffer)


if __name__ == "__main__":
    main()
