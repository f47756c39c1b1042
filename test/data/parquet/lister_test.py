"""examples/parquet_list_filters.py on folders that the fixtures do not cover."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import pyarrow.parquet as pq

from generate import LISTER, event_table, write_with_pyarrow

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

    def test_no_files(self):
        self.file.unlink()
        result = self.run_lister("id")
        self.assertEqual(result.returncode, 1)
        self.assertIn("has no *.parquet files", result.stderr)


if __name__ == "__main__":
    unittest.main()
