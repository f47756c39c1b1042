-- The table that index_pages.txt is an index of: a column for each hash, and two arrays. The index has
-- a directory page, a second run, a free list and pending entries.

CREATE TABLE frozen (
	i2 smallint, i4 integer, i8 bigint, n numeric, f4 real, f8 float8, t text, c char(8), nm name,
	b bytea, u uuid, ip inet, mac macaddr, flag boolean, d date, tm time, ts timestamp,
	tz timestamptz, span interval, o oid, numbers integer[], words text[]
) WITH (autovacuum_enabled = off);

CREATE PROCEDURE add_frozen_rows(first integer, last integer) LANGUAGE sql AS $$
	INSERT INTO frozen
	SELECT -i, i * 70000, i * -5000000000, i * 0.25, i * 0.5, i * -0.125, repeat(U&'\00E9', i % 40) || i,
	       i, 'n' || i, int4send(i), md5(i::text)::uuid, CASE i % 2 WHEN 0 THEN inet '10.0.0.0' ELSE '::1' END + i,
	       left(md5(i::text), 12)::macaddr, nullif(i % 3, 0) = 1, date '1999-12-01' + i,
	       time '00:00' + i * interval '1 s', timestamp '1999-12-31' + i * interval '1 h',
	       timestamptz '1999-12-31 00:00Z' + i * interval '1 h', make_interval(0, i % 3, 0, i % 5, -i),
	       (4000000000 + i)::oid, ARRAY(SELECT generate_series(i, i + i % 3 - 1)), ARRAY['w' || i, NULL]
	FROM generate_series(first, last) i
$$;

CALL add_frozen_rows(1, 500);
CREATE INDEX frozen_index ON frozen
USING bloomtype (i2, i4, i8, n, f4, f8, t, c, nm, b, u, ip, mac, flag, d, tm, ts, tz, span, o, numbers, words);
CALL add_frozen_rows(501, 530);
CALL add_frozen_rows(531, 560);
CALL add_frozen_rows(561, 565);
