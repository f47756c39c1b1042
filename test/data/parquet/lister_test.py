"""examples/programs/parquet_list_filters.py on folders that the fixtures do not cover."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from generate import LISTER, event_table, write_with_duckdb, write_with_pyarrow

I16_FIELD, I32_FIELD, I64_FIELD = b"\x14", b"\x15", b"\x16"


def thrift_integer(number):
    """For numbers whose zigzag varint takes two bytes."""
    assert 64 <= number < 8192
    return bytes([128 + 2 * number % 128, 2 * number // 128])


class ListerTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.file = self.folder / "a.parquet"
        write_with_pyarrow(event_table(0), self.file, 60)

    def run_lister(self, *columns):
        return subprocess.run([sys.executable, LISTER, ".", *columns], cwd=self.folder,
                              capture_output=True, text=True, check=False)

    def chunk(self):
        return pq.read_metadata(self.file).row_group(0).column(0)

    def test_file_that_records_no_length(self):
        listing = self.run_lister("id").stdout
        self.assertIn("int64,\\x15", listing)

        # A reader skips a field of the wrong type.
        offset = I64_FIELD + thrift_integer(self.chunk().bloom_filter_offset)
        content = self.file.read_bytes()
        self.file.write_bytes(content.replace(offset + I32_FIELD, offset + I16_FIELD))
        self.assertIsNone(self.chunk().bloom_filter_length)
        self.assertEqual(self.run_lister("id").stdout, listing)

    def test_missing_column(self):
        result = self.run_lister("absent", "absent")
        self.assertEqual(result.stdout, "a.parquet,0,absent,,\n")
        self.assertIn('no column "absent"', result.stderr)

    def test_folder_named_like_a_file(self):
        (self.folder / "b, c.parquet").mkdir()
        self.file.rename(self.folder / "b, c.parquet" / "part.parquet")
        self.assertEqual(self.run_lister("day").stdout, '"b, c.parquet/part.parquet",0,day,,\n')

    def test_unreadable_file_lists_nothing(self):
        (self.folder / "torn.parquet").write_bytes(self.file.read_bytes()[:-20])
        result = self.run_lister("id")
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertRegex(result.stderr, r"^torn\.parquet: ")

    def listed_files(self):
        result = self.run_lister("id")
        self.assertEqual(result.returncode, 0, result.stderr)
        return [line.split(",")[0] for line in result.stdout.splitlines()], result.stderr

    def test_files_of_any_name(self):
        names = ["000000_0", "B.PARQUET", "_day=1/20240101_00001_abcde", "c.parq", "é.snappy"]
        (self.folder / "_day=1").mkdir()
        for name in names:
            write_with_duckdb(event_table(0), self.folder / name)
        self.assertEqual(self.listed_files(), (sorted([*names, "a.parquet"]), ""))

    def test_other_files(self):
        (self.folder / "_SUCCESS").touch()
        (self.folder / ".a.parquet.crc").write_bytes(b"crc\0")
        (self.folder / "._a.parquet").write_bytes(b"\0\5\26\7")
        (self.folder / "notes.txt").write_text("PA")
        metadata = pq.read_metadata(self.file)
        metadata.set_file_path("a.parquet")
        metadata.write_metadata_file(self.folder / "_metadata")
        pq.write_metadata(event_table(0).schema, self.folder / "_common_metadata")
        self.assertEqual(self.listed_files(),
                         (["a.parquet"], "notes.txt is not a Parquet file, and is left out\n"))

    def test_damaged_files_of_any_name(self):
        content = self.file.read_bytes()
        for name, damaged in ("000001_0", content[:-20]), ("empty.parquet", b""):
            (self.folder / name).write_bytes(damaged)
            result = self.run_lister("id")
            self.assertEqual((result.returncode, result.stdout), (1, ""))
            self.assertIn(name, result.stderr)
            (self.folder / name).unlink()

    def test_linked_folders(self):
        elsewhere = Path(self.enterContext(tempfile.TemporaryDirectory()))
        write_with_pyarrow(event_table(60), elsewhere / "b", 60)
        (self.folder / "link").symlink_to(elsewhere)
        (elsewhere / "back").symlink_to(self.folder)
        self.assertEqual(self.listed_files(), (["a.parquet", "link/b"], ""))

        (self.folder / "unmounted").symlink_to(elsewhere / "gone")
        result = self.run_lister("id")
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertIn("unmounted", result.stderr)

    def filter_of(self, columns, name):
        write_with_duckdb(pa.table(columns), self.file)
        result = self.run_lister(name)
        return result.stdout.rstrip().rsplit(",", 1)[1], result.stderr

    def test_dotted_name_beside_a_struct(self):
        dotted, nested = {"a.b": [1, 2]}, {"a": [{"b": 3}, {"b": 4}]}
        of_dotted, of_nested = self.filter_of(dotted, "a.b"), self.filter_of(nested, "a.b")
        self.assertEqual(len({of_dotted[0], of_nested[0], ""}), 3)
        for both in dotted | nested, nested | dotted:
            self.assertEqual(self.filter_of(both, '"a.b"'), of_dotted)
            self.assertEqual(self.filter_of(both, '"a"."b"'), of_nested)
            data, warning = self.filter_of(both, "a.b")
            self.assertEqual(data, "")
            self.assertIn("has 2 columns that a.b could mean", warning)

    def test_two_columns_of_one_name(self):
        write_with_pyarrow(pa.table([[1], [2]], names=["k", "k"]), self.file, 20)
        self.assertEqual(self.run_lister("k").stdout, "a.parquet,0,k,,\n")

    def test_no_files(self):
        self.file.unlink()
        result = self.run_lister("id")
        self.assertEqual(result.returncode, 1)
        self.assertIn("has no Parquet files", result.stderr)


if __name__ == "__main__":
    unittest.main()
