-- Adding to a bloom: growth, bloom_add_each, and keys that it already reports.
\i test/sql/filter_helpers.sql

-- Grown a thousandfold, in each layout, it loses no key and stays under twice its target.
CREATE TABLE grown AS
SELECT rate, asked, bloom_add_all(bloom_build(ints(1, 50), rate, capacity, asked), ints(51, 50000)) AS f
FROM (VALUES (0.01, 50, 'blocked'), (0.01, NULL, 'parquet'), (0.2, 50, 'classic'), (0.001, NULL, NULL))
     v (rate, capacity, asked);
SELECT rate, asked, layers > 4 AS grew, all_true(bloom_contains_each(f, ints(1, 50000))) AS has_all,
       fpr < 2 * rate AS reported_rate, share_true(bloom_contains_each(f, ints(-200000, -1))) < 2 * rate AS measured_rate,
       cardinality / 50000.0 BETWEEN 0.95 - 2 * rate AND 1.05 AS cardinality, f::text::bloom = f AS valid
FROM grown, bloom_info(f);

-- It does not grow within its capacity, and one by one is the same as all at once.
SELECT bloom_add_all(bloom_empty(0.01, 2000), ints(1, 2000)) = bloom_build(ints(1, 2000), 0.01, 2000) AS as_built;
CREATE TABLE steps AS
WITH RECURSIVE step (key, f, added) AS (
	SELECT 0, bloom_empty(0.2, 1), false
	UNION ALL
	SELECT key + 1, bloom_add(f, key + 1), NOT f @> key + 1 FROM step WHERE key < 1200)
TABLE step;
SELECT bool_and(f @> key) AS has_each, max(bloom_fpr(f)) < 0.4 AS under_twice_the_target,
       bool_or(NOT added) AS met_false_positives
FROM steps WHERE key > 0;
SELECT f = bloom_add_all(bloom_empty(0.2, 1), ints(1, 1200)) AS add_all, f = e.filter AS add_each,
       e.added = ARRAY(SELECT added FROM steps WHERE key > 0 ORDER BY key) AS added
FROM steps, bloom_add_each(bloom_empty(0.2, 1), ints(1, 1200)) e WHERE key = 1200;

SELECT keys, added, filter = bloom_add_all(f, keys) AS as_add_all
FROM bloom_build(ARRAY[1, 2], 1e-9, 10) f,
     (VALUES ('{3, 1, 3, NULL, 4}'::int[]), ('{1, 2}'), ('[0:1][1:1]={{5}, {5}}'), ('{}'), (NULL)) v (keys),
     bloom_add_each(f, keys);
SELECT bloom_add_each(NULL, ARRAY[1]) AS of_unknown_filter;
-- The result is the row that the server would form, however the filter is stored.
CREATE TEMP TABLE of_each_storage AS
SELECT capacity, bloom_build(ARRAY[1], 0.01, capacity) AS f FROM unnest(ARRAY[1, 500, 50000]) capacity;
SELECT keys, bool_and(bloom_add_each(f, keys)::text = ROW(bloom_add_all(f, keys), added)::text) AS same_row
FROM of_each_storage,
     (VALUES (ARRAY[1], ARRAY[false]), (ARRAY[2, NULL, 2], ARRAY[true, NULL, false]), ('{}', '{}'), (NULL, NULL)) v (keys, added)
GROUP BY keys ORDER BY keys;

-- A key that it reports changes nothing, even if that is a false positive and the filter is full.
SELECT rate, bloom_add_all(f, ints(1, 50000)) = f AS known_keys,
       bloom_add_all(f, ARRAY(SELECT k FROM generate_series(-5000, -1) k WHERE f @> k)) = f AS false_positives
FROM grown;

-- So an UPDATE keeps the stored value, which a new key replaces.
CREATE TABLE seen AS SELECT bloom_build(ints(1, 1000), 0.01, 50000) AS f;
SELECT reltoastrelid::regclass AS chunks FROM pg_class WHERE oid = 'seen'::regclass \gset
SELECT min(chunk_id) AS first_id FROM :chunks \gset
UPDATE seen SET f = bloom_add(f, 1);
UPDATE seen SET f = bloom_add(f, NULL);
UPDATE seen SET f = bloom_add_all(f, ARRAY[2, NULL]);
UPDATE seen SET f = bloom_add_all(f, ints(1, 1000));
SELECT DISTINCT chunk_id = :first_id AS same_value FROM :chunks;
UPDATE seen SET f = bloom_add_all(f, ints(1, 1001));
SELECT DISTINCT chunk_id = :first_id AS same_value FROM :chunks;
SELECT f = bloom_build(ints(1, 1001), 0.01, 50000) AS as_built FROM seen;

-- The filter that was passed in is never changed in place.
DO $$
DECLARE
	before bloom := bloom_build(ARRAY[1], 1e-9, 10);
	after bloom := bloom_add(before, 2);
BEGIN
	RAISE NOTICE 'before: %, after: %', before @> 2, after @> 2;
END $$;
