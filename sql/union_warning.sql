-- A union whose rate is far above what its inputs were built for warns once. A planned one does not.
\i test/sql/filter_helpers.sql

-- Each day has 200 keys of its own.
CREATE FUNCTION days(count integer, fpr float8, capacity bigint DEFAULT NULL) RETURNS TABLE (n integer, f bloom)
LANGUAGE sql AS $$
	SELECT n, bloom_build(ints(200 * n, 200 * n + 199), fpr, capacity) FROM generate_series(1, count) n
$$;
CREATE TABLE year AS SELECT * FROM days(365, 0.001);
CREATE TABLE counted AS
SELECT n, counting_bloom_build(ints(200 * n, 200 * n + 199), 0.001, 400) AS f FROM generate_series(1, 6) n;

-- The rate that it warns of is the share of absent keys that pass.
CREATE TABLE united AS SELECT bloom_union_agg(f) AS f FROM year;
SELECT round(share_true(bloom_contains_each(f, ints(-20000, -1)))::numeric, 1) AS measured,
       round(bloom_fpr(f)::numeric, 1) AS stated FROM united;

-- Parts of one shape become one layer, which needs room for all of them.
SELECT count(*) FROM (SELECT bloom_union_agg(f) FROM days(6, 0.001, 400)) u (f) WHERE f @> 200;
SELECT count(*) FROM (SELECT bloom_union_agg(f) FROM days(365, 0.001, 400)) u (f) WHERE f @> 200;
SELECT count(*) FROM (SELECT counting_bloom_union_agg(f) FROM counted) u (f) WHERE f @> 200;

-- Both plans of the hints keep the rate, in silence. A share that is a round number is not offered.
SELECT bloom_fpr(bloom_union_agg(f)) < 0.001 AS one_shape FROM days(365, 0.001, 80286);
SELECT bloom_fpr(bloom_union_agg(f)) < 0.001 AS shares FROM days(365, 0.001 / 365);
SELECT bloom_fpr(bloom_union_agg(f)) > 1e-5 AS far_above FROM days(100, 1e-6);
SELECT bloom_fpr(bloom_union_agg(f)) < 1e-6 AS shares FROM days(100, 1e-6 / 101);

-- So does every share of 1% and of other rates, also while the roll-up is half done.
SELECT count(*) AS plans, bool_and(bloom_fpr(f) < 1.2 * rate) AS as_planned
FROM (SELECT 0.01, unnest('{2, 4, 5, 7, 10, 12, 16, 24, 30, 31, 100, 365}'::integer[])
      UNION ALL SELECT * FROM unnest('{1e-5, 0.001, 0.05, 0.1}'::numeric[]), unnest('{7, 30, 31}'::integer[]) n) p (rate, parts),
     LATERAL (VALUES (parts), (parts / 2)) d (done), LATERAL (SELECT bloom_union_agg(f) FROM days(done, rate / parts)) u (f);
SELECT bloom_fpr(bloom_union_agg(f)) < 0.01 AS given_as_real FROM days(10, real '0.001');

-- From here on each statement warns, and only once.
\set VERBOSITY sqlstate
\pset tuples_only on
\pset format unaligned

-- These are no plans: a rate as it is typed, also as a real, and a month's shares over a year.
SELECT bloom_union_agg(f) @> 200 FROM days(31, 0.001);
SELECT bloom_union_agg(f) @> 200 FROM days(31, real '0.001');
SELECT bloom_union_agg(f) @> 200 FROM days(365, 0.0001);
SELECT bloom_union_agg(f) @> 200 FROM days(365, 0.01 / 31);

-- Operators and functions, alone and in chains.
CREATE TABLE halves AS SELECT bloom_union_agg(f) FILTER (WHERE n <= 15) AS a,
                              bloom_union_agg(f) FILTER (WHERE n BETWEEN 16 AND 30) AS b FROM year;
SELECT a | b @> 200 FROM halves;
SELECT bloom_union(a, b) @> 200 FROM halves;
SELECT bool_and(a | b | f | (b | f) @> 200) FROM halves, year WHERE n > 360;
SELECT a.f | b.f | c.f | d.f | e.f @> 200 FROM counted a, counted b, counted c, counted d, counted e
WHERE (a.n, b.n, c.n, d.n, e.n) = (1, 2, 3, 4, 5);

-- Groups, windows, an aggregate made of the operator's function, and loops.
SELECT count(f) FROM (SELECT bloom_union_agg(f) FROM year GROUP BY n % 4) g (f);
SELECT count(f) FROM (SELECT bloom_union_agg(f) OVER (ORDER BY n) FROM year WHERE n < 60) w (f);
CREATE AGGREGATE folded(bloom) (SFUNC = bloom_union, STYPE = bloom);
SELECT folded(f) @> 200 FROM year WHERE n < 60;
DO $$ BEGIN
	UPDATE united SET f = bloom_empty();
	FOR day IN 1..60 LOOP
		UPDATE united SET f = f | (SELECT f FROM year WHERE n = day);
		COMMIT;
	END LOOP;
END $$;

-- In a parallel plan the workers' parts are too high as well, and only the whole warns.
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET max_parallel_workers_per_gather = 2;
SET parallel_leader_participation = off;
ALTER TABLE counted SET (parallel_workers = 2);
ALTER TABLE year SET (parallel_workers = 2);
EXPLAIN (COSTS OFF) SELECT bloom_union_agg(f) @> 200 FROM year;
SELECT bloom_union_agg(f) @> 200 FROM year;
EXPLAIN (COSTS OFF) SELECT counting_bloom_union_agg(f) @> 200 FROM counted;
SELECT counting_bloom_union_agg(f) @> 200 FROM counted;
