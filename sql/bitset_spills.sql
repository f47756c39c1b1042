-- bitset: hash aggregation stays near work_mem although its sets grow, and gives what sorting gives.
SET jit = off;

-- All groups arrive at once, while their sets are still small. A quarter of the ids repeat.
CREATE TABLE facts AS
SELECT n % 50 AS g, hashint8extended(n % 150000, 0) AS k, n FROM generate_series(1, 200000) n;
CREATE TABLE parts AS
SELECT g, bitset_agg(k) AS s, bitset_range(0, 1e12::int8) - bitset_agg(k % 1e12::int8) AS others
FROM facts GROUP BY n / 10000, g ORDER BY n / 10000;
ANALYZE facts, parts;

CREATE TEMP VIEW queries AS
SELECT call, format($$SELECT md5(string_agg(g || md5(s::bytea), '' ORDER BY g))
                      FROM (SELECT g, %s AS s FROM %s GROUP BY g OFFSET 0) sets$$, call, source) AS query
FROM (VALUES ('bitset_agg(k)', 'facts'), ('bitset_agg(k % 200000)', 'facts'), ('bitset_union_agg(s)', 'parts'),
             ('bitset_xor_agg(s)', 'parts'), ('bitset_intersection_agg(others)', 'parts')) calls(call, source);

CREATE FUNCTION pg_temp.run(query text, OUT digest text, OUT peak_kb int, OUT is_split bool) LANGUAGE plpgsql AS $$
DECLARE plan jsonb;
BEGIN
    EXECUTE query INTO digest;
    EXECUTE 'EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) ' || query INTO plan;
    SELECT max(kb::int) INTO peak_kb FROM jsonb_path_query(plan, 'strict $.**."Peak Memory Usage"') kb;
    is_split := plan @? 'strict $.** ? (@."Partial Mode" == "Finalize" && @.Strategy == "Hashed")';
END $$;

SET max_parallel_workers_per_gather = 0;
SET enable_hashagg = off;
CREATE TEMP TABLE sorted AS SELECT call, query, digest FROM queries, pg_temp.run(query);
RESET enable_hashagg;
SET enable_sort = off;
SET hash_mem_multiplier = 1;
SET work_mem = '64MB';
SELECT call, hashed.digest = sorted.digest AS same, peak_kb > 1024 AS needs_more
FROM sorted, pg_temp.run(query) hashed ORDER BY call;
SET work_mem = '256kB';
SELECT call, hashed.digest = sorted.digest AS same, peak_kb <= 640 AS bounded
FROM sorted, pg_temp.run(query) hashed ORDER BY call;

-- A node that is scanned again, and one that fills several hash tables.
SELECT bool_and(s = ids::bitset) FROM generate_series(1, 2) pass,
    LATERAL (SELECT bitset_agg(k # pass) FROM facts GROUP BY g HAVING g = 7 OR count(*) < 0) hashed(s),
    LATERAL (SELECT array_agg(k # pass) FROM facts WHERE g = 7) exact(ids);
SELECT bool_and(same) FROM (SELECT bitset_agg(k) = array_agg(k)::bitset FROM facts WHERE n < 60000
                            GROUP BY GROUPING SETS (g, n % 7, ())) groups(same);

-- Partial states spill in the workers, and again where they are combined.
ALTER TABLE facts SET (parallel_workers = 2);
ALTER TABLE parts SET (parallel_workers = 2);
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 1;
SET cpu_tuple_cost = 1;
SELECT call, hashed.digest = sorted.digest AS same, is_split FROM sorted, pg_temp.run(query) hashed ORDER BY call;

DROP TABLE facts, parts;
