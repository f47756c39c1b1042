-- Keys that no filter takes, and keys of the wrong family.
\i test/sql/filter_helpers.sql

CREATE TYPE mood AS ENUM ('calm');
CREATE DOMAIN document AS jsonb;
SELECT key, p.* FROM unnest(ARRAY[
	$$'calm'::mood$$, $$ARRAY[1]$$, $$'1'::jsonb$$, $$'1'::json$$, $$'1'::document$$,
	$$'12:00+01'::timetz$$, $$1::regclass$$, $$1::money$$, $$'a'::"char"$$, $$B'1'$$,
	$$'08:00:2b:01:02:03'::macaddr8$$, $$int4range(1, 2)$$, $$point(1, 2)$$, $$bloom_empty()$$]) key,
LATERAL (SELECT string_agg(DISTINCT concat_ws(', ', bloom, cuckoo, counting_bloom), '; ') AS every_verb FROM per_type(
	format('T_empty() @> %s', key), format('%s <@ T_build(ARRAY[1])', key), format('T_add(T_empty(), %s)', key),
	format('T_agg(%s)', key), format('T_empty(key_type => pg_typeof(%s))', key),
	format('T_build(ARRAY[ROW(%s)])', key), format('T_empty() @> ROW(%s)', key),
	format('bloom_shard(%s, 2, ''text'')', key))) p;

SELECT * FROM per_type(
	$$T_build(ARRAY['calm'::mood])$$,
	$$T_build('{}'::jsonb[])$$,
	$$T_agg(NULL::jsonb)$$,
	$$T_add_all(T_empty(), ARRAY['1'::jsonb])$$,
	$$T_contains_each(T_empty(), ARRAY['1'::jsonb])$$,
	$$T_empty(key_type => 'record')$$,
	$$T_empty(key_type => 0)$$,
	$$T_build(ARRAY[1]) @> 1::float8$$,
	$$T_add(T_build(ARRAY[1]), 1::float8)$$,
	$$T_add_all(T_build(ARRAY[1]), ARRAY[true])$$,
	$$T_contains_each(T_build(ARRAY[1]), ARRAY[true])$$,
	$$T_empty(key_type => 'uuid') @> 1$$,
	$$bool_and(f @> 1) FROM (VALUES (T_build(ARRAY[1])), (T_build(ARRAY[true]))) v (f)$$);
SELECT * FROM outcomes(
	$$cuckoo_remove(cuckoo_build(ARRAY[1]), true)$$,
	$$cuckoo_count(cuckoo_build(ARRAY[1]), true)$$,
	$$counting_bloom_remove_all(counting_bloom_build(ARRAY[1]), ARRAY[true])$$,
	$$bloom_add_each(bloom_build(ARRAY[1]), ARRAY[true])$$);

-- Hints give the rewrite.
SELECT bloom_empty() @> ARRAY[1, 2];
SELECT bloom_agg('calm'::mood);
SELECT bloom_empty() @> bloom_empty();
SELECT bloom_build(ARRAY[1]) @> 1::float8;
SELECT bloom_build(ARRAY['1']) @> 1;
SELECT bloom_build(ARRAY[now()]) @> current_date;

-- The operators take any key, but capture no expression that meant something else.
SELECT ARRAY[1] <@ '{1, 2}' AS arrays, '{1, 2}' @> ARRAY[1] AS arrays, '[1]'::jsonb <@ '[1, 2]' AS jsonb,
       '[1, 2]' @> '[1]'::jsonb AS jsonb, int4range(1, 2) <@ '[0, 5)' AS ranges, 1 | '2' AS bits, '3' & 1 AS bits;
