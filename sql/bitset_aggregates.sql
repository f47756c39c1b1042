-- bitset: the three aggregates, in every kind of plan.
SET jit = off;
\pset null NULL
SELECT bitset_agg(n)::bigint[] AS ids, bitset_union_agg(s)::bigint[] AS either,
       bitset_intersection_agg(s)::bigint[] AS common
FROM (SELECT NULL::int, NULL::bitset WHERE false) no_rows(n, s);

SELECT g, bitset_agg(n)::bigint[] AS ids, (bitset_agg(DISTINCT n) FILTER (WHERE n > 1))::bigint[] AS filtered,
       bitset_union_agg(s)::bigint[] AS either, bitset_intersection_agg(s)::bigint[] AS common
FROM (VALUES (1, 2::int2, '{1,2,3}'::bitset), (1, NULL, NULL), (1, 1::int2, '{2,3,4}'), (1, 2::int2, '{0..3}'),
             (2, NULL, NULL), (3, 5::int2, '{3,9}')) v(g, n, s)
GROUP BY ROLLUP (g) ORDER BY g;

-- Ids in the orders and spreads that take different ways through the builder.
CREATE TABLE arrivals AS
SELECT i, h % 20000 AS repeating, h % 2000000 AS shuffled, h AS scattered, i::int8 AS ascending,
       -3 * i::int8 AS descending, i * 5 + h % 3000 AS drifting,
       CASE WHEN i % 500 = 0 THEN h ELSE h % 100000 END AS with_outliers,
       ((h >> 40 & 1) << 50) + h % 50000 AS two_clusters,
       CASE WHEN i <= 30000 THEN -9223372036854775808 + (h & 65535)
            ELSE 9223372036854775807 - (h & 65535) END AS at_both_ends
FROM generate_series(1, 60000) i, hashint8extended(i, 7) h;
CREATE VIEW ids AS
SELECT i, kind, id FROM arrivals, LATERAL (VALUES
    ('repeating', repeating), ('shuffled', shuffled), ('scattered', scattered),
    ('ascending', ascending), ('descending', descending), ('drifting', drifting),
    ('with outliers', with_outliers), ('two clusters', two_clusters), ('at both ends', at_both_ends)
) kinds(kind, id);
CREATE TABLE serial AS SELECT kind, bitset_agg(id) AS s, array_agg(DISTINCT id ORDER BY id) AS ids
FROM ids GROUP BY kind;
SELECT kind, s::bigint[] = ids AS right, s = s::bytea::bitset AND s = ids::bitset AS canonical
FROM serial ORDER BY kind;

-- Unions of many small and large sets; intersections of many sets that each lack a little.
CREATE TABLE parts AS
SELECT kind, bitset_agg(id) AS s FROM ids GROUP BY kind, CASE WHEN i % 2 = 0 THEN i % 10 ELSE i % 1000 END;
CREATE VIEW rolled_up AS
SELECT kind, bitset_union_agg(s) AS either,
       bitset_intersection_agg('-9223372036854775808..9223372036854775807' - s) AS neither
FROM parts GROUP BY kind;
CREATE VIEW verdict AS
SELECT count(*), bool_and(either = s) AS union_agg,
       bool_and(neither = '-9223372036854775808..9223372036854775807' - s) AS intersection_agg
FROM rolled_up JOIN serial USING (kind);
SELECT * FROM verdict;

-- The same bytes from parallel plans.
ANALYZE arrivals, parts;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET max_parallel_workers_per_gather = 2;
EXPLAIN (COSTS off) SELECT bitset_agg(shuffled) FROM arrivals;
EXPLAIN (COSTS off) SELECT bitset_union_agg(s), bitset_intersection_agg(s) FROM parts;
CREATE TABLE parallel AS
SELECT bitset_agg(shuffled) AS shuffled, bitset_agg(scattered) AS scattered,
       bitset_agg(i) FILTER (WHERE i = 1) AS one, bitset_agg(i) FILTER (WHERE i < 0) AS nothing
FROM arrivals;
SELECT shuffled = (SELECT s FROM serial WHERE kind = 'shuffled') AS shuffled,
       scattered = (SELECT s FROM serial WHERE kind = 'scattered') AS scattered,
       one::bigint[], nothing::bigint[]
FROM parallel;
SELECT bitset_union_agg(s) FILTER (WHERE kind = 'ascending') = '1..60000' AS union_agg,
       bitset_intersection_agg('0..60000' - s) FILTER (WHERE kind = 'ascending')::bigint[] AS intersection_agg,
       bitset_intersection_agg(s) FILTER (WHERE kind = '') AS of_nothing
FROM parts;
SELECT * FROM verdict;
SET max_parallel_workers_per_gather = 0;

-- Partitionwise, with one partition empty.
CREATE TABLE split (part int, id int) PARTITION BY LIST (part);
CREATE TABLE split_0 PARTITION OF split FOR VALUES IN (0);
CREATE TABLE split_1 PARTITION OF split FOR VALUES IN (1);
CREATE TABLE split_2 PARTITION OF split FOR VALUES IN (2);
INSERT INTO split SELECT i % 2, i FROM generate_series(1, 5000) i;
ANALYZE split;
SET enable_partitionwise_aggregate = on;
EXPLAIN (COSTS off) SELECT bitset_agg(id) FROM split;
SELECT bitset_agg(id) = '1..5000' AS ids,
       bitset_intersection_agg(bitset_range(part, id + 3))::bigint[] AS common FROM split;

-- Windows: a state goes on after it has given a result.
SELECT n, (bitset_agg(n) OVER running)::bigint[] AS running, (bitset_agg(n) OVER moving)::bigint[] AS moving,
       (bitset_union_agg(s) OVER moving)::bigint[] AS either,
       (bitset_intersection_agg(s) OVER running)::bigint[] AS common
FROM unnest('{3,1,NULL,2}'::int[]) WITH ORDINALITY v(n, i), bitset_range(n, n + 2) s
WINDOW running AS (ORDER BY i), moving AS (ORDER BY i ROWS 1 PRECEDING);
SELECT step, s::bigint[] = ARRAY(SELECT DISTINCT repeating FROM arrivals WHERE i / 15000 <= step ORDER BY 1) AS right
FROM (SELECT i, i / 15000 AS step, bitset_agg(repeating) OVER (ORDER BY i / 15000) AS s FROM arrivals) steps
WHERE i IN (1, 15000, 30000, 45000, 60000) ORDER BY step;

-- Many small groups, which spill.
SET work_mem = '64kB';
SET enable_sort = off;
SELECT count(*), bool_and(s = ids::bitset) AS right
FROM (SELECT bitset_agg(scattered) AS s, array_agg(scattered) AS ids FROM arrivals GROUP BY i % 7000) groups;

DROP VIEW verdict, rolled_up, ids;
DROP TABLE arrivals, serial, parts, parallel, split;
