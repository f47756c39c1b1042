-- The conditions, keys and tables that a sliced index serves, and when the planner chooses it.
\i test/sql/sliced_helpers.sql

CREATE TYPE pair AS (a integer, b text);
CREATE DOMAIN code AS smallint;
CREATE TABLE mixed AS
SELECT n, family, CASE family
	WHEN 'number' THEN bloom_build(ARRAY[n], 1e-6)
	WHEN 'text' THEN bloom_build(ARRAY[n::text, 'k' || n], 1e-6)
	WHEN 'date' THEN bloom_build(ARRAY[date '2024-01-01' + n], 1e-6)
	WHEN 'uuid' THEN bloom_build(ARRAY[md5(n::text)::uuid], 1e-6)
	WHEN 'pair' THEN bloom_build(ARRAY[(n, 'k')::pair], 1e-6)
	WHEN 'numbers' THEN bloom_build(ARRAY[(n, n)], 1e-6)
	WHEN 'none' THEN bloom_empty() END AS f
FROM generate_series(1, 80) n, unnest('{number, text, date, uuid, pair, numbers, none, null}'::text[]) family;
CREATE INDEX mixed_index ON mixed USING bloomtype_sliced (f);

SET enable_seqscan = off;
EXPLAIN (COSTS OFF) SELECT n FROM mixed WHERE 7 <@ f AND family = 'number';

-- An array is no key, and has no array type in which to reach the scan.
EXPLAIN (COSTS OFF) SELECT n FROM mixed WHERE f @> ARRAY[7];
SELECT n FROM mixed WHERE f @> ARRAY[7];
RESET enable_seqscan;

-- A filter that cannot take the key raises its error only if the other conditions keep its row.
SELECT test, (compare('SELECT n, family FROM mixed WHERE ' || test)).* FROM unnest(string_to_array($$
f @> 7
family = 'text' AND f @> 7
family = 'number' AND f @> 7
family = 'number' AND 7.0 <@ f
family = 'number' AND f @> 7::code
family = 'number' AND bloom_contains(f, 7)
family = 'number' AND f @> (SELECT 7::bigint)
family = 'number' AND f @> (SELECT NULL::integer)
family = 'number' AND (f @> 7 OR f @> 8)
family = 'number' AND f @> ANY (ARRAY[[7, NULL], [8, 7]])
family = 'number' AND f @> ANY (ARRAY[NULL::integer])
family = 'number' AND f @> ANY (ARRAY(SELECT 1 WHERE false))
family = 'number' AND f @> ANY (ARRAY(SELECT generate_series(71, 3000)))
family = 'number' AND f @> 'k7'
family = 'number' AND f @> ANY (ARRAY['7', 'k7'])
family IN ('number', 'text') AND f @> '7'
family = 'text' AND f @> 'k7'
family = 'text' AND f @> 'k7'::varchar COLLATE "C"
family = 'text' AND f @> 'k7'::name
family = 'date' AND f @> '2024-01-08'
family = 'date' AND f @> '01/08/2024'
family = 'uuid' AND f @> md5('7')
family = 'uuid' AND f @> md5('7')::uuid
family = 'pair' AND f @> (7, 'k')::pair
family = 'pair' AND f @> (7, 'k')
family = 'numbers' AND f @> (7, '7')::pair
family = 'numbers' AND f @> (7, 'k')::pair
family = 'none' AND f @> 7
family = 'none' AND f @> point '1,1'
family = 'none' AND f @> ROW(point '1,1')
family = 'null' AND f @> point '1,1'
f @@> ARRAY[7]$$, E'\n')) test WHERE test <> '';

-- The keys of one call site may change from row to row.
SELECT count(*) FILTER (WHERE f @@> ARRAY[n / 2 * 2]) AS even FROM mixed WHERE family = 'number';

-- A parameter of a generic plan, and a bitmap that has become lossy or is built in parallel.
SET plan_cache_mode = force_generic_plan;
PREPARE lookup (text) AS SELECT n, family FROM mixed WHERE family IN ('number', 'text') AND f @> $1 ORDER BY 2;
SET enable_seqscan = off;
EXECUTE lookup('7');
RESET enable_seqscan;
RESET plan_cache_mode;

CREATE TABLE wide (n integer, family text, f bloom) WITH (fillfactor = 10, parallel_workers = 1);
INSERT INTO wide SELECT n, family, f FROM mixed, generate_series(1, 60) WHERE family IN ('number', 'text');
CREATE INDEX ON wide USING bloomtype_sliced (f);
SET work_mem = '64kB';
SELECT * FROM compare($$SELECT n FROM wide WHERE family = 'number' AND f @> 7 AND f @> ANY (ARRAY[7, 8])$$);
SELECT * FROM compare($$SELECT n FROM wide WHERE family = 'number' AND (f @> ANY (ints(1, 80)) OR bloom_contains(f, 8))$$);
RESET work_mem;
BEGIN;
SET LOCAL max_parallel_workers_per_gather = 1;
SET LOCAL parallel_setup_cost = 0;
SET LOCAL parallel_tuple_cost = 0;
SET LOCAL enable_seqscan = off;
SET LOCAL parallel_leader_participation = off;
SELECT count(*) FROM wide WHERE family = 'text' AND f @> 'k7';
COMMIT;

-- A filter that is too large to be copied is rechecked, and that raises no error either.
INSERT INTO mixed VALUES (0, 'text', bloom_build(ARRAY['k0'], 0.01, 4000000)), (0, 'number', bloom_build(ARRAY[8], 0.01, 4000000));
SELECT test, (compare('SELECT n FROM mixed WHERE ' || test)).* FROM unnest(ARRAY[
	$$family = 'number' AND f @> 7$$, $$family = 'number' AND (f @> 7 OR f @> ANY (ARRAY[8, 9]))$$,
	$$(family = 'number' AND f @> 8) OR (family = 'text' AND f @> 'k0')$$, 'f @> 7 OR f @> 8']) test;
DELETE FROM mixed WHERE n = 0;

-- Partitioned, unlogged, partial and expression indexes, and a domain over bloom.
CREATE DOMAIN summary AS bloom;
CREATE TABLE parted (n integer, f summary) PARTITION BY HASH (n);
CREATE TABLE parted_0 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE UNLOGGED TABLE parted_1 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE INDEX parted_index ON parted USING bloomtype_sliced (f);
INSERT INTO parted SELECT n, bloom_build(ARRAY[n, n + 1], 1e-6) FROM generate_series(1, 200) n;
SELECT * FROM compare('SELECT k, n FROM generate_series(1, 20) k JOIN parted ON f @> k');
SELECT * FROM compare('SELECT k FROM generate_series(190, 210) k WHERE EXISTS (SELECT FROM parted WHERE f @> k)');

CREATE TABLE tagged AS SELECT n, ints(n, n + 4) AS tags FROM generate_series(1, 200) n;
CREATE INDEX CONCURRENTLY tagged_index ON tagged USING bloomtype_sliced (bloom_build(tags, 1e-6)) WHERE n > 100;
SELECT * FROM compare('SELECT n FROM tagged WHERE n > 100 AND bloom_build(tags, 1e-6) @> 103');
SELECT entries, bloomtype_index_check('tagged_index') FROM bloomtype_index_info('tagged_index');

-- A lossy page has rows outside a partial index, for which its expression may fail.
CREATE TABLE shares WITH (fillfactor = 10) AS
SELECT n % 2 AS parts, repeat('x', 300) AS pad FROM generate_series(1, 4000) n;
CREATE INDEX ON shares USING bloomtype_sliced (bloom_build(ARRAY[7 / parts])) WHERE parts > 0;
SET work_mem = '64kB';
SELECT * FROM compare('SELECT parts FROM shares WHERE parts > 0 AND bloom_build(ARRAY[7 / parts]) @> 7');
RESET work_mem;

-- A filter that has passed is probed for no more keys, so this reads few of the index's pages.
CREATE TABLE full_filter AS SELECT bloom_build(ints(1, 2000), 0.01, 500000) AS f;
CREATE INDEX full_index ON full_filter USING bloomtype_sliced (f);
BEGIN;
SELECT pg_stat_get_xact_blocks_fetched('full_index'::regclass) AS before \gset
SELECT * FROM compare('SELECT 1 FROM full_filter WHERE f @> ANY (ints(1, 2000))');
SELECT pg_stat_get_xact_blocks_fetched('full_index'::regclass) - :before BETWEEN 1 AND 20 AS reads_few_pages;
COMMIT;

-- Where nearly every filter passes, a lookup limits its work. All have key 0, but for a few that
-- have only keys of their own, and half have key -1.
CREATE TABLE common AS
SELECT n, bloom_build(CASE WHEN n % 2500 = 0 THEN ARRAY[n] ELSE ARRAY[0, -(n % 2), n] END, 0.001, 60) AS f
FROM generate_series(1, 10000) n;
CREATE INDEX common_index ON common USING bloomtype_sliced (f);
ANALYZE common;
CREATE FUNCTION work(query text, OUT whole_pages boolean, OUT few_index_pages boolean)
LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
	plan jsonb;
	node jsonb;
BEGIN
	EXECUTE 'EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) ' || query INTO plan;
	node := jsonb_path_query_first(plan, 'strict $.** ? (@."Node Type" == "Bitmap Index Scan")');
	whole_pages := plan @? 'strict $.** ? (@."Lossy Heap Blocks" > 0)';
	few_index_pages := (node->'Shared Hit Blocks')::integer + (node->'Shared Read Blocks')::integer < 2000;
END $$;
SELECT test, compared.*, work.* FROM unnest(ARRAY[
	'f @> 0', 'f @@> ARRAY[0]', 'f @> -1', 'f @> 0 AND f @> 7', 'f @> ANY (ARRAY[7, 0])',
	'f @> ANY (0::bigint || ints(10000, 60000))', 'f @@> (0::bigint || ints(10000, 60000))']) test,
	format('SELECT n FROM common WHERE %s', test) query, compare(query) compared, work(query);

-- What the access method cannot do is refused.
CREATE INDEX ON mixed USING bloomtype_sliced (n);
CREATE INDEX ON mixed USING bloomtype_sliced (f, f);
CREATE INDEX ON mixed USING bloomtype_sliced (f) WITH (bits = 20);
SELECT amvalidate(c.oid) FROM pg_opclass c JOIN pg_am a ON a.oid = opcmethod WHERE amname = 'bloomtype_sliced';

-- The planner chooses the index for many filters or large ones, unless most would be candidates.
CREATE TABLE few AS SELECT n, bloom_build(ints(n, n + 9), 0.001, 200) AS f FROM generate_series(1, 10) n;
CREATE TABLE many AS SELECT n, bloom_build(ints(n, n + 9), 0.001, 200) AS f FROM generate_series(1, 3000) n;
CREATE TABLE large AS SELECT n, bloom_build(ints(n, n + 9), 0.001, 1000 + n) AS f FROM generate_series(1, 2000) n;
CREATE INDEX ON few USING bloomtype_sliced (f);
CREATE INDEX ON many USING bloomtype_sliced (f);
CREATE INDEX ON large USING bloomtype_sliced (f);
CREATE UNIQUE INDEX ON many (n);
SELECT test, uses_index('SELECT n FROM ' || test) FROM unnest(ARRAY[
	'few WHERE f @> 7', 'many WHERE f @> 7', 'large WHERE f @> 7', 'many WHERE f @> ANY (ARRAY[7, 8, 9])',
	'generate_series(1, 100) k JOIN many ON f @> k', 'many WHERE n = 5 AND f @> 7',
	$$many WHERE f @> '7'$$, $$many WHERE f @> 'k7'$$, 'wide WHERE f @> 7', $$wide WHERE f @> '7'$$]) test;
