-- bitset: the portable Roaring formats, against bitmaps that pyroaring wrote.
\set ECHO none
\i test/data/roaring/compare.sql
\set ECHO all
\copy bitmaps FROM 'test/data/roaring/bitmaps.csv' CSV
TABLE comparison;

-- The specification lets runs touch, and a bucket be empty.
SELECT bitset_to_list(bitset_from_roaring('\x3b300000 01 0000 0300 0200 0100 0100 0300 0100')),
       bitset_to_list(bitset_from_roaring64('\x0100000000000000 05000000 3a30000000000000'));

-- All 2^32 ids take 925 kB there, and stay one run here.
SELECT length(bytes), bitset_to_list(bitset_from_roaring(bytes)), pg_column_size(bitset_from_roaring(bytes))
FROM bitset_to_roaring('0..4294967295') bytes;

CREATE FUNCTION pg_temp.outcome(call text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE hint text;
BEGIN
    EXECUTE 'SELECT ' || call;
    RETURN 'no error';
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    RETURN concat_ws(E'\n      ', SQLSTATE || ' ' || SQLERRM, nullif(hint, ''));
END $$;
\pset format unaligned
\pset tuples_only on

SELECT pg_temp.outcome(call) FROM unnest(ARRAY[
    $$bitset_to_roaring('{-1, 5}')$$, $$bitset_to_roaring('{5, 4294967296}')$$,
    $$bitset_to_roaring64('0..9000000000000000')$$]) call;

-- Each rule of the format, and a few bytes that claim much.
SELECT pg_temp.outcome(format('from_roaring(%L, %s)', '\x' || hex, width)) FROM (VALUES
    (32, ''),
    (32, '3c300000 00000000'),
    (32, '3a300000 ffffffff'),
    (32, '3b30ffff ffffffff'),
    (32, '3a300000 00000000 00'),
    (32, '3a300000 01000000 0000 0100 10000000 0500 0500'),
    (32, '3a300000 02000000 0100 0000 0100 0000 18000000 1a000000 0500 0500'),
    (32, '3a300000 01000000 0000 0010 10000000' || repeat('00', 8192)),
    (32, '3b300000 01 0000 0300 0200 0100 0100 0200 0100'),
    (32, '3b300000 01 0000 0100 0100 ffff 0100'),
    (32, '3b300000 01 0000 0000 0000'),
    (64, 'ffffffffffffffff'),
    (64, '0200000000000000 05000000 3a30000000000000 05000000 3a30000000000000')) cases(width, hex);

-- Offsets count from the cookie of their own bitmap, and each must be right.
SELECT pg_temp.outcome(format('from_roaring(%L, %s)', '\x' || hex, width)) FROM (VALUES
    (32, '3a300000 01000000 0000 0000 10000000 0500'),
    (32, '3a300000 01000000 0000 0000 00000000 0500'),
    (32, '3a300000 02000000 0000 0000 0100 0000 1a000000 18000000 0500 0600'),
    (64, '0100000000000000 00000000 3a300000 01000000 0000 0000 1c000000 0500')) cases(width, hex);

-- With runs, four containers have offsets, which take the 16 bytes from the 22nd on.
SELECT bitset_to_list(from_roaring(bytes, 32)),
       count(*) FILTER (WHERE pg_temp.outcome(format('from_roaring(%L, 32)', set_bit(bytes, n, 1 - get_bit(bytes, n))))
                              ~ '^22P03 .* offset') AS of_128
FROM decode('3b300300 05 0000 0400 0100 0000 0200 0900 0700 0100 25000000 2b000000 2d000000 33000000'
            '0100 0a00 0400 0500 0100 0000 0900 0100 0300', 'hex') bytes, generate_series(21 * 8, 37 * 8 - 1) n
GROUP BY bytes;

-- No shortened bitmap passes.
SELECT count(*) > 500, bool_and(pg_temp.outcome(format('from_roaring(%L, %s)', substr(bytes, 1, n), width)) ~ '^22P03')
FROM bitmaps, coalesce(with_runs, plain) bytes, generate_series(0, length(bytes) - 1) n WHERE length(bytes) < 200;

DROP VIEW comparison;
DROP FUNCTION from_roaring;
DROP TABLE bitmaps;
