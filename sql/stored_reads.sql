-- How much of a stored filter a query reads. Each statement is a transaction, and starts afresh.
\i test/sql/filter_helpers.sql

CREATE TABLE filters (name text, bloom bloom, cuckoo cuckoo, counting_bloom counting_bloom);
INSERT INTO filters (name, bloom) VALUES
	('blocked', bloom_build(ints(1, 3000), 0.01, 2000000, 'blocked')),
	('classic', bloom_build(ints(1, 3000), 0.01, 2000000, 'classic')),
	('parquet', bloom_build(ints(1, 3000), 0.01, 1000000, 'parquet'));
INSERT INTO filters (name, bloom)
SELECT 'layers', bloom_union_agg(bloom_build(ints(300 * n + 1, 300 * n + 300), 0.01, 300000 + n)) FROM generate_series(0, 9) n;
INSERT INTO filters (name, cuckoo) VALUES
	('cuckoo', cuckoo_build(ints(1, 3000) || ints(1, 3000), 0.01, 2000000)),
	('grown cuckoo', cuckoo_add_all(cuckoo_empty(1e-9, 100), ints(1, 200000)));
INSERT INTO filters (name, counting_bloom) VALUES
	('counted blocked', counting_bloom_build(ints(1, 3000), 0.01, 500000)),
	('counted classic', counting_bloom_build(ints(1, 3000), 0.0001, 400000));
CREATE TABLE kinds AS
SELECT name, CASE WHEN bloom IS NOT NULL THEN 'bloom' WHEN cuckoo IS NOT NULL THEN 'cuckoo' ELSE 'counting_bloom' END AS type,
       coalesce(pg_column_size(bloom), pg_column_size(cuckoo), pg_column_size(counting_bloom))
       / current_setting('block_size')::float8 AS pages
FROM filters;

-- A query's answer, and the pages of stored values that it fetched.
CREATE FUNCTION measured(query text, OUT answer text, OUT fetched int8) LANGUAGE plpgsql AS $$
DECLARE
	chunks oid := reltoastrelid FROM pg_class WHERE oid = 'filters'::regclass;
	before int8 := pg_stat_get_xact_blocks_fetched(chunks);
BEGIN
	answer := outcome(query);
	fetched := pg_stat_get_xact_blocks_fetched(chunks) - before;
END $$;
CREATE FUNCTION reads(query text, least_share float8, most_share float8)
RETURNS TABLE (name text, answer text, within_bounds boolean) LANGUAGE sql AS $$
	SELECT name, answer, fetched > least_share * pages AND fetched < most_share * pages
	FROM kinds, measured(for_type(type, format('%s FROM filters WHERE name = %L', query, name)))
$$;

-- The measure sees a whole read.
SELECT * FROM reads('length(T::bytea) > 1000000', 0.9, 1.2);
-- A few keys cost a few slices, and statistics cost only the head.
SELECT * FROM reads('T @> 2999', 0, 0.1);
SELECT * FROM reads('T @> -1', 0, 0.1);
SELECT * FROM reads('T_contains_each(T, ARRAY[1, -1])', 0, 0.2);
SELECT * FROM reads('T_fpr(T) < 0.01, T_cardinality(T) > 2900, (T_info(T)).bytes > 1000000', 0, 0.03);
SELECT name, answer, fetched < 20 AS few_pages
FROM kinds, measured(for_type(type, format('T_count(T, 7) FROM filters WHERE name = %L', name))) WHERE type <> 'bloom';
SELECT answer, fetched < 5 AS few_pages FROM measured($$bloom_add(bloom, 7) IS NULL FROM filters WHERE name = 'blocked'$$);

-- Many probes of one value read it once, after some slices.
SELECT * FROM reads('(SELECT count(*) FROM generate_series(1, 3000) k WHERE T @> k)', 0.9, 2);
SELECT * FROM reads('all_true(T_contains_each(T, ints(1, 3000)))', 0.9, 1.2);

-- So do probes that take turns among values.
SELECT answer, fetched < 2 * (SELECT sum(pages) FROM kinds) AS each_read_once FROM measured($$
	sum((SELECT count(*) FROM filters WHERE bloom @> k OR cuckoo @> k OR counting_bloom @> k))
	FROM generate_series(1, 3000) k$$);

-- Slices answer as the whole value does, for cells that span two chunks too. Each probe has a
-- transaction to itself, so that none switches to the whole value.
CREATE TABLE dense AS
SELECT bloom_add_all(bloom_build(ints(1, 100), 0.1), ints(1, 50000)) AS bloom,
       cuckoo_add_all(cuckoo_build(ints(1, 100), 0.1), ints(1, 50000)) AS cuckoo,
       counting_bloom_build(ints(1, 50000), 0.05) AS counting_bloom;
DO $$
DECLARE
	keys int[] := ints(49000, 51000);
	sliced text[];
	whole text[];
BEGIN
	FOR i IN 1..cardinality(keys) LOOP
		sliced[i] := (SELECT ROW(bloom @> keys[i], cuckoo_count(cuckoo, keys[i]), counting_bloom_count(counting_bloom, keys[i]))
		              FROM dense);
		COMMIT;
	END LOOP;
	WITH copies AS MATERIALIZED (SELECT bloom::bytea::bloom, cuckoo::bytea::cuckoo, counting_bloom::bytea::counting_bloom FROM dense)
	SELECT array_agg(ROW(bloom @> k, cuckoo_count(cuckoo, k), counting_bloom_count(counting_bloom, k)) ORDER BY k)
	INTO whole FROM copies, unnest(keys) k;
	RAISE NOTICE '% answers, the same: %', cardinality(sliced), sliced = whole;
END $$;

-- A first probe holds the TOAST table open. It lets go when it returns, and when it fails.
BEGIN;
SELECT outcome($$bloom @> DATE '2026-01-01' FROM filters WHERE name = 'blocked'$$);
SELECT bloom @> 7 AS after_the_error FROM filters WHERE name = 'blocked';
SELECT bloom_contains_each(bloom, ARRAY[7, 8]) FROM filters WHERE name = 'classic';
SELECT cuckoo_count(cuckoo, 7) FROM filters WHERE name = 'cuckoo';
SELECT bloom @> 7 AS layers FROM filters WHERE name = 'layers';
SELECT count(*) AS toast_locks FROM pg_locks JOIN pg_class ON oid = relation
WHERE pid = pg_backend_pid() AND relnamespace = 'pg_toast'::regnamespace;
TRUNCATE filters;
COMMIT;
