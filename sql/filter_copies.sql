-- cuckoo and counting_bloom count copies, and keys can leave them.
\i test/sql/filter_helpers.sql

CREATE FUNCTION in_both(VARIADIC queries text[]) RETURNS TABLE (cuckoo text, counting_bloom text, query text)
LANGUAGE sql AS $$ SELECT cuckoo, counting_bloom, query FROM per_type(VARIADIC queries) $$;
CALL run_per_type($$CREATE TABLE T_of AS SELECT T_build('{1, 1, 1, 2}'::int[], 1e-6, 10) AS f$$);

SELECT * FROM in_both(
	$$T_count(f, 1), T_count(f, '2'), T_count(f, 3), T_count(T_add(f, 1), 1), T_cardinality(f) FROM T_of$$,
	$$T_remove_all(f, '{1, 1}') @> 1, T_remove(T_remove_all(f, '{1, NULL, 1}'), 1) @> 1 FROM T_of$$,
	$$T_remove_all(f, '{1, 1, 1, 1, 2}') = T_empty(1e-6, 10, 'int') FROM T_of$$,
	$$T_remove(f, 3) = f, T_remove_all(f, '{3, 4}') = f, T_remove(T_empty(), 1) = T_empty() FROM T_of$$,
	$$T_remove(f, NULL) = f, T_remove_all(f, NULL::int[]) = f, T_remove_all(f, '{}') = f FROM T_of$$,
	$$num_nonnulls(T_remove(NULL, 1), T_remove_all(NULL, ARRAY[1]), T_count(NULL, 1), T_count(f, NULL)) FROM T_of$$,
	$$T_count(T_agg(k), 1), T_count(T_agg(DISTINCT k), 1) FROM unnest('{1, 1, 1}'::int[]) k$$,
	$$T_count(T_remove(T_build(ARRAY[ROW(1, 'a'::text), ROW(1, 'a'::text)]), ROW(1.0, 'a')), ROW(1, 'a'))$$);

-- Counters stick at their ceiling. A cuckoo counts on, for 16 bytes.
SELECT * FROM in_both(
	$$T_count(T_agg(1), 1), T_count(T_agg(1, 0.01, 10), 1) FROM generate_series(1, 70000)$$,
	$$T_count(T_remove_all(T_build(array_fill(1, '{16}')), array_fill(1, '{15}')), 1)$$,
	$$T_count(T_remove_all(T_build(array_fill(1, '{14}')), array_fill(1, '{13}')), 1)$$,
	$$length(T_add_all(f, array_fill(2, '{70000}'))::bytea) - length(f::bytea) FROM T_of$$);

-- Seeded runs of adding and removing, against an exact multiset. Rates are high and capacities
-- small, so that keys collide and a cuckoo grows.
CREATE FUNCTION draw(seed text, choices int) RETURNS int RETURN ('x' || left(md5(seed), 7))::bit(28)::int % choices;
CREATE TABLE script (round int, adds int[], removes int[]);
CREATE TABLE exact (round int, key int, copies int);
DO $$
DECLARE
	held int[] := '{}';
	adds int[];
	leaving int;
BEGIN
	FOR round IN 1..30 LOOP
		adds := ARRAY(SELECT draw(round || ' ' || i, 60 * round) FROM generate_series(1, draw(round::text, 700)) i);
		held := ARRAY(SELECT k FROM unnest(held || adds) WITH ORDINALITY h (k, i) ORDER BY md5(round || '/' || i));
		leaving := draw('leaving ' || round, cardinality(held) * 2 / 3 + 1);
		INSERT INTO script VALUES (round, adds, held[:leaving]);
		held := held[leaving + 1:];
		INSERT INTO exact SELECT round, k, count(*) FROM unnest(held) k GROUP BY k;
	END LOOP;
END $$;
CREATE TABLE ceilings AS VALUES ('cuckoo', 1000000), ('counting_bloom', 15);
SET client_min_messages = error;
SELECT * FROM in_both($$
	count(*) > 50000, count(*) FILTER (WHERE NOT f @> key OR T_count(f, key) < least(copies, ceiling)) AS wrong
	FROM (
		WITH RECURSIVE run (round, f) AS (
			SELECT 0, T_empty(rate, capacity)
			FROM unnest('{0.5, 0.03, 1e-6}'::float8[]) rate, unnest('{1, 37, 1000}'::int[]) capacity
			UNION ALL
			SELECT s.round, T_remove_all(T_add_all(f, adds), removes)::bytea::T
			FROM run JOIN script s ON s.round = run.round + 1)
		TABLE run) states
	JOIN exact USING (round), ceilings c (type, ceiling) WHERE type = 'T'$$);
RESET client_min_messages;

-- Every small cuckoo holds its capacity in one layer, and gives all keys back after growing.
SELECT count(*) FILTER (WHERE (cuckoo_info(f)).layers > 1) AS grew_early,
       bool_and(all_true(cuckoo_contains_each(cuckoo_remove_all(grown, ints(1, n)), ints(n + 1, 3 * n + 20)))) AS keeps_others,
       max(cuckoo_cardinality(cuckoo_remove_all(grown, ints(1, 3 * n + 20)))) AS left_over
FROM generate_series(1, 1000) n, cuckoo_build(ints(1, n), 0.1, n) f, cuckoo_add_all(f, ints(n + 1, 3 * n + 20)) grown;

SELECT layers > 3 AS grew, all_true(cuckoo_contains_each(f, ints(1, 50000))) AS has_all, fpr < 0.02 AS reported_rate,
       share_true(cuckoo_contains_each(f, ints(-200000, -1))) < 0.02 AS measured_rate
FROM cuckoo_add_all(cuckoo_build(ints(1, 50)), ints(51, 50000)) f, cuckoo_info(f);

-- At a steady size it stops growing.
WITH RECURSIVE churn (round, f) AS (
	SELECT 0, cuckoo_build(ints(1, 2000))
	UNION ALL
	SELECT round + 1, cuckoo_remove_all(cuckoo_add_all(f, ints(500 * round + 2001, 500 * round + 2500)),
	                                    ints(500 * round + 1, 500 * round + 500))
	FROM churn WHERE round < 100)
SELECT count(DISTINCT slots) AS sizes, bool_and(f @> ALL (ints(500 * round + 1, 500 * round + 2000))) AS has_all
FROM churn, cuckoo_info(f) WHERE round > 10;

-- The union of counting_blooms adds copies, and the cast to bloom keeps the keys.
SELECT rate, a | b = whole AS operator, counting_bloom_union(b, a) = whole AS function,
       counting_bloom_remove_all(a | b, ints(400, 1000)) = a AS undone, a | counting_bloom_empty() = a AS with_empty,
       whole::bloom = bloom_build(ints(1, 1000), rate, 1000) AS as_bloom,
       round(length(whole::bytea)::numeric / length(whole::bloom::bytea)) AS size_ratio
FROM unnest('{0.01, 1e-5}'::float8[]) rate, counting_bloom_build(ints(1, 600), rate, 1000) a,
     counting_bloom_build(ints(400, 1000), rate, 1000) b, counting_bloom_build(ints(1, 600) || ints(400, 1000), rate, 1000) whole;
SELECT * FROM outcomes(
	$$counting_bloom_count(counting_bloom_union_agg(f), 2) FROM counting_bloom_of, generate_series(1, 12)$$,
	$$counting_bloom_count(counting_bloom_union_agg(f), 2) FROM counting_bloom_of, generate_series(1, 16)$$,
	$$counting_bloom_union_agg(f) = counting_bloom_empty() FROM counting_bloom_of WHERE false$$,
	$$counting_bloom_remove_all(f, '{1, 1, 1}')::bloom = bloom_build(ARRAY[2], 1e-6, 10) FROM counting_bloom_of$$,
	$$counting_bloom_empty()::bloom = bloom_empty()$$,
	$$f | counting_bloom_build(ARRAY['a'], 1e-6, 10) FROM counting_bloom_of$$,
	$$f | counting_bloom_build(ARRAY[1], 1e-6, 100) FROM counting_bloom_of$$);
SELECT f | counting_bloom_build(ARRAY[1], 0.01, 100) FROM counting_bloom_of;
