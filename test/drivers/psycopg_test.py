"""The extension as psycopg 3 uses it. A str is sent untyped, and other values with their types."""

import io
import unittest
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from ipaddress import ip_address
from uuid import UUID

import psycopg
from psycopg import errors

FILTER_TYPES = ("bloom", "cuckoo", "counting_bloom")
ALL_TYPES = (*FILTER_TYPES, "bitset")
TRACE = UUID("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11")
NOON = datetime(2024, 2, 29, 12, 0, 0, 250000)

# An SQL type, a literal of it, the equal Python value, and another value.
KEYS = (
    ("bigint", "5", 5, 6),
    ("smallint", "-7", -7, 2**40),
    ("numeric", "1180591620717411303424", 2**70, 2**70 + 1),
    ("numeric", "2.5", Decimal("2.50"), Decimal("2.51")),
    ("text", "it's \\ 日本, {x}", "it's \\ 日本, {x}", "its"),
    ("char(5)", "ab", "ab", "abc"),
    ("double precision", "0.1", 0.1, 0.2),
    ("bytea", "\\x00ff", b"\x00\xff", b"\x00"),
    ("uuid", str(TRACE), TRACE, UUID(int=1)),
    ("inet", "10.0.0.1", ip_address("10.0.0.1"), ip_address("10.0.0.2")),
    ("boolean", "t", True, False),
    ("date", "2024-02-29", NOON.date(), date(2024, 3, 1)),
    ("timestamp", "2024-02-29 12:00:00.25", NOON, NOON + timedelta(microseconds=1)),
    ("timestamptz", "2024-02-29 10:00:00.25Z", NOON.replace(tzinfo=timezone(timedelta(hours=2))),
     NOON.replace(tzinfo=timezone.utc)),
)


class DriverTest(unittest.TestCase):
    def setUp(self):
        self.db = psycopg.connect(autocommit=True)
        self.addCleanup(self.db.close)

    def value(self, query, *parameters, **options):
        return self.db.execute(query, parameters, **options).fetchall()[0][0]

    def assert_hint(self, words, query, *parameters):
        with self.assertRaises(psycopg.Error) as caught:
            self.value(query, *parameters)
        self.assertIn(words, caught.exception.diag.message_hint or "")

    def store(self, filter_type, sql_type, literal):
        """Leaves a filter of one key, which the server itself parsed, in the table "one"."""
        self.db.execute("DROP TABLE IF EXISTS pg_temp.one")
        aggregate = f"{filter_type}_agg(%s::{sql_type}, 1e-6)"
        self.db.execute(f"CREATE TEMP TABLE one AS SELECT {aggregate} AS f", [literal])

    def each_key(self):
        for filter_type in FILTER_TYPES:
            for sql_type, literal, key, other in KEYS:
                self.store(filter_type, sql_type, literal)
                yield filter_type, sql_type, key, other

    def test_typed_keys_in_text_and_binary(self):
        for filter_type, sql_type, key, other in self.each_key():
            for mark in ("%s", "%t", "%b"):
                with self.subTest(filter_type, type=sql_type, mark=mark):
                    self.assertIs(self.value(f"SELECT f @> {mark} FROM one", key), True)
                    self.assertIs(self.value(f"SELECT {mark} <@ f FROM one", other), False)
                    self.assertIsNone(self.value(f"SELECT f @> {mark} FROM one", None))

    def test_untyped_keys(self):
        for filter_type, sql_type, key, other in self.each_key():
            if sql_type != "bytea":
                with self.subTest(filter_type, type=sql_type):
                    self.assertIs(self.value("SELECT f @> %s FROM one", str(key)), True)
                    self.assertIs(self.value("SELECT f @> %s FROM one", str(other)), False)

    def test_lists_of_keys(self):
        for filter_type, sql_type, key, other in self.each_key():
            with self.subTest(filter_type, type=sql_type):
                each = f"SELECT {filter_type}_contains_each(f, %s) FROM one"
                self.assertEqual(self.value(each, [other, key, None]), [False, True, None])
                self.assertEqual(self.value(each, []), [])
                added = f"SELECT {filter_type}_add_all(f, %s) @> %s FROM one"
                self.assertIs(self.value(added, [other], other), True)

    def test_any_and_all(self):
        self.store("bloom", "uuid", str(TRACE))
        for keys in ([TRACE, UUID(int=1)], [str(TRACE), str(UUID(int=1))]):
            self.assertIs(self.value("SELECT f @> ANY (%s::uuid[]) FROM one", keys), True)
            self.assertIs(self.value("SELECT f @> ALL (%s::uuid[]) FROM one", keys), False)

    def test_prepared_statement_follows_its_parameters(self):
        filters = [self.value("SELECT bloom_build(%s, 1e-6)", [n]) for n in range(4)]
        for _ in range(3):
            for n, f in enumerate(filters):
                query = "SELECT array_agg(n) FROM generate_series(0, 9) n WHERE %s::bloom @> n"
                self.assertEqual(self.value(query, f, prepare=True), [n])

    def test_parameter_used_twice(self):
        self.store("bloom", "uuid", str(TRACE))
        query = f"SELECT f @> %(id)s{{}} AND '{TRACE}'::uuid = %(id)s FROM one"
        with self.assertRaisesRegex(errors.UndefinedFunction, "uuid = text"):
            self.db.execute(query.format(""), {"id": str(TRACE)})
        for cast, key in (("::uuid", str(TRACE)), ("", TRACE)):
            self.assertEqual(self.db.execute(query.format(cast), {"id": key}).fetchone(), (True,))

    def test_key_type_for_untyped_first_keys(self):
        for name in FILTER_TYPES:
            with self.subTest(name):
                query = f"SELECT {name}_add({name}_empty(key_type => %s), %s) @> %s"
                self.assertIs(self.value(query, "uuid", str(TRACE).upper(), TRACE), True)
                self.assert_hint("key_type", query, None, str(TRACE), TRACE)

    def test_bound_rate_and_capacity(self):
        for name in FILTER_TYPES:
            query = f"SELECT ({name}_info({name}_agg(1, %s, %s))).target_fpr"
            self.assertEqual(self.value(query, 0.001, 5000), 0.001)
            self.assertEqual(self.value(query, "0.001", None), 0.001)

    def test_keys_that_need_a_cast(self):
        for sql_type, literal, key in (
            ("real", "0.1", 0.1),
            ("date", "2024-02-29", datetime(2024, 2, 29)),
            ("bytea", "\\x00ff", "\\x00ff"),
        ):
            with self.subTest(sql_type):
                self.store("bloom", sql_type, literal)
                self.assert_hint(f"Cast the key to {sql_type}", "SELECT f @> %s FROM one", key)
                self.assertIs(self.value(f"SELECT f @> %s::{sql_type} FROM one", key), True)

    def test_float_for_integers(self):
        self.store("bloom", "bigint", "9007199254740993")
        key = float(9007199254740993)
        self.assert_hint("keys cast to double precision", "SELECT f @> %s FROM one", key)
        query = "SELECT bloom_build(ARRAY[9007199254740993::double precision]) @> %s"
        self.assertIs(self.value(query, key), True)

    def test_list_as_one_key(self):
        self.store("bloom", "bigint", "5")
        self.assert_hint("f @> ALL", "SELECT f @> %s FROM one", [5])
        self.assert_hint("f @> ALL", "SELECT f @> %s FROM one", ["5"])

    def test_filter_sent_in_the_wrong_form(self):
        text, parquet = self.db.execute("""
            SELECT f, bloom_to_parquet(f) FROM bloom_build(ARRAY[1], layout => 'parquet') f
        """).fetchall()[0]
        self.assert_hint("Send it as a string", "SELECT %s::bloom", text.encode())
        self.assert_hint("before the hex digits", "SELECT %s::bloom", text[2:])
        self.assert_hint("bloom_from_parquet", "SELECT %s::bloom", parquet)
        self.assert_hint("bloom_build", "SELECT %s::bloom", ["1"])

    def test_row_keys(self):
        self.db.execute("CREATE TEMP TABLE one AS SELECT bloom_agg(ROW(7, 'a'::text), 1e-6) AS f")
        query = "SELECT f @> ROW(%s::integer, %s::text) FROM one"
        self.assertIs(self.value(query, 7, "a"), True)
        self.assertIs(self.value(query, 7, "b"), False)

    def test_bitset_parameters(self):
        query = "SELECT bitset_range(1, 9) @> %s"
        for member, other in ((5, 2**40), ("5", "10"), ("{1, 3..5}", "{1, 10}")):
            self.assertIs(self.value(query, member), True)
            self.assertIs(self.value(query, other), False)
        self.assertEqual(self.value("SELECT bitset_build(%s)::bigint[]", [3, -1, 3]), [-1, 3])
        self.assertEqual(self.value("SELECT %s::bigint[]::bitset::bigint[]", [3, 1]), [1, 3])

    def fill(self, name):
        """The table "source" has a small value, one stored out of line, and a NULL."""
        # A new session, because statements that were prepared for the last type would not fit.
        self.db.close()
        self.setUp()
        self.db.execute(f"""
            CREATE TEMP TABLE source AS
            SELECT size, (SELECT {name}_agg(n * 977) FROM generate_series(1, size) n) AS f
            FROM unnest(ARRAY[3, 50000]) size UNION ALL SELECT 0, NULL""")
        self.db.execute("CREATE TEMP TABLE target (LIKE source)")

    def assert_target_is_source(self):
        self.assertEqual(self.value("""
            SELECT count(*) FROM source s JOIN target t USING (size)
            WHERE s.f IS NOT DISTINCT FROM t.f"""), 3)
        self.db.execute("TRUNCATE target")

    def test_values_fetched_and_sent_back(self):
        for name in ALL_TYPES:
            with self.subTest(name):
                self.fill(name)
                query = "SELECT size, f FROM source ORDER BY size"
                as_text = self.db.execute(query).fetchall()
                as_binary = self.db.execute(query, binary=True).fetchall()
                as_bytea = self.db.execute(query.replace(" f ", " f::bytea ")).fetchall()
                self.assertEqual(as_binary, as_bytea)
                self.assertEqual(as_text[2][1], "\\x" + as_binary[2][1].hex())
                for rows in (as_text, as_binary):
                    # Not executemany, whose pipeline can stall on a large parameter in psycopg 3.1.
                    for row in rows:
                        self.db.execute("INSERT INTO target VALUES (%s, %s)", row)
                    self.assert_target_is_source()
                    self.assertIs(self.value(f"SELECT %s::{name} @> 977", rows[2][1]), True)

    def test_damaged_values(self):
        for name in ALL_TYPES:
            with self.subTest(name):
                data = self.value(f"SELECT {name}_agg(1)::bytea")
                with self.assertRaises(errors.InvalidBinaryRepresentation):
                    self.value(f"SELECT %s::{name}", data[:-1])
                with self.assertRaises(errors.InvalidTextRepresentation):
                    self.value(f"SELECT %s::{name}", "\\x" + data[:-1].hex())

    def test_copy_streams(self):
        for name in ALL_TYPES:
            self.fill(name)
            for form in ("text", "csv", "binary"):
                with self.subTest(name, form=form):
                    data = io.BytesIO()
                    with self.db.cursor().copy(f"COPY source TO STDOUT (FORMAT {form})") as copy:
                        data.writelines(copy)
                    with self.db.cursor().copy(f"COPY target FROM STDIN (FORMAT {form})") as copy:
                        copy.write(data.getvalue())
                    self.assert_target_is_source()

    def test_copy_rows(self):
        for name in ALL_TYPES:
            self.fill(name)
            rows = self.db.execute("SELECT size, f::bytea FROM source").fetchall()
            for form in ("text", "binary"):
                with self.subTest(name, form=form):
                    with self.db.cursor().copy(f"COPY target FROM STDIN (FORMAT {form})") as copy:
                        copy.set_types(["integer", "bytea"])
                        for row in rows:
                            copy.write_row(row)
                    self.assert_target_is_source()


if __name__ == "__main__":
    unittest.main()
