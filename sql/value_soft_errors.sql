-- Input errors are soft from PostgreSQL 16 on. Earlier servers raise them, and give the same output.
\i test/sql/filter_helpers.sql

CREATE TABLE inputs AS
SELECT type, fault, input
FROM (VALUES ('bloom', bloom_build(ARRAY[1])::bytea), ('cuckoo', cuckoo_build(ARRAY[1])::bytea),
             ('counting_bloom', counting_bloom_build(ARRAY[1])::bytea), ('bitset', bitset_build(ARRAY[1])::bytea)) t (type, b),
LATERAL (VALUES ('none', b::text), ('empty', ''), ('no prefix', substr(b::text, 3) || 'f'), ('odd', b::text || '0'),
                ('not hex', b::text || 'zz'), ('short', '\x00'), ('cut', left(b::text, -2)),
                ('changed', set_byte(b, 20, get_byte(b, 20) # 1)::text), ('newer', set_byte(b, 1, 99)::text),
                ('roaring', '\x3a30000000000000'), ('list', '{1, 3..5}'), ('open list', '{1, 2'),
                ('large member', '{9223372036854775808}')) v (fault, input);

-- An error that is raised all the same fails the test. A saved one must be what a cast raises.
CREATE FUNCTION input_error(input text, type text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	raised text := substring(outcome(format('%L::%s IS NULL', input, type)), 'error (.*)');
	saved text;
BEGIN
	IF current_setting('server_version_num')::int >= 160000 THEN
		-- By EXECUTE, since a call that is planned once keeps the first type that it is given.
		EXECUTE 'SELECT sql_error_code FROM pg_input_error_info($1, $2)' INTO saved USING input, type;
		ASSERT saved IS NOT DISTINCT FROM raised;
	END IF;
	RETURN raised;
END $$;
SELECT fault, input_error(input, type), string_agg(type, ', ' ORDER BY type) AS types
FROM inputs GROUP BY 1, 2 ORDER BY 1, 2;
SELECT input_error('{1, x}', 'bitset[]') AS in_an_array;

-- COPY skips the bad rows, from PostgreSQL 17 on.
SET client_min_messages = warning;
CALL run_per_type($$
DO $do$
DECLARE
	file text := current_setting('data_directory') || '/soft_errors.copy';
BEGIN
	IF current_setting('server_version_num')::int >= 170000 THEN
		CREATE TABLE T_loaded (f T, s bitset);
		EXECUTE format($q$COPY (SELECT f.input, s.input FROM inputs f, inputs s WHERE f.type = 'T' AND s.type = 'bitset')
		                  TO %L$q$, file);
		EXECUTE format('COPY T_loaded FROM %L (ON_ERROR ignore)', file);
		COPY (SELECT WHERE false) TO PROGRAM 'rm soft_errors.copy';
		ASSERT (SELECT count(*) = 2 AND bool_and(f @> 1 AND s @> 1) FROM T_loaded);
	END IF;
END $do$
$$);
RESET client_min_messages;

-- Roaring bitmaps are named, whichever of our headers their first bytes resemble: {1}, 1..10 as a run,
-- and 64-bit ones of 0, 1, 4 and 516 buckets.
\set one '3a300000 01000000 0000 0000 10000000 0100'
SELECT decode(:'one', 'hex')::bitset;
SELECT '\x3b300000 01 0000 0900 0100 0100 0900'::text::bitset;
CREATE FUNCTION little_endian(n int) RETURNS bytea RETURN set_byte(set_byte('\x00000000', 0, n % 256), 1, n / 256);
CREATE FUNCTION roaring64(buckets int) RETURNS bytea
	RETURN little_endian(buckets) || little_endian(0) ||
	       coalesce((SELECT string_agg(little_endian(n) || decode(:'one', 'hex'), '' ORDER BY n) FROM generate_series(1, buckets) n), '');
SELECT roaring64(0)::bitset;
SELECT roaring64(1)::bitset;
SELECT roaring64(4)::bitset;
SELECT roaring64(516)::bitset;
SELECT roaring64(1)::bloom;
