-- Partial aggregates, in workers or by partition, give the bytes of a serial one.
\i test/sql/filter_helpers.sql

-- The partitions are large, middling, tiny, all NULL and empty.
CREATE TABLE facts (part int, k int, g int) PARTITION BY LIST (part);
DO $$
BEGIN
	FOR part IN 1..6 LOOP
		EXECUTE format('CREATE TABLE facts_%s PARTITION OF facts FOR VALUES IN (%1$s)', part);
	END LOOP;
END $$;
INSERT INTO facts SELECT part, CASE WHEN n % 5 = 0 THEN n % 3 ELSE first + n END, n % 4
FROM (VALUES (1, 0, 85000), (2, 80000, 20000), (3, 0, 300), (4, 500000, 3)) v (part, first, size),
     generate_series(1, size) n;
INSERT INTO facts VALUES (5, NULL, 0);
ANALYZE facts;

CREATE TABLE queries (name text, query text);
INSERT INTO queries VALUES
	('self-sized', 'T_agg(k) FROM facts'),
	('capacity', 'T_agg(k, 0.001, 90000) FROM facts'),
	('small parts', 'T_agg(k), T_agg(k, 0.01, 300) FROM facts WHERE part > 2'),
	('rows', 'T_agg(ROW(k, g::text)) FROM facts WHERE part > 1'),
	('no rows', 'T_agg(k), T_agg(k, 0.1, 5) FROM facts WHERE k % 2 = 2'),
	('groups', 'T_agg(k), T_agg(k, 0.01, 9000) FROM facts WHERE part > 1 GROUP BY g');

CREATE FUNCTION digest(query text) RETURNS text
	RETURN outcome(format('md5(string_agg(q::text, '''' ORDER BY q::text)) FROM (SELECT %s) q', query));
CREATE TABLE serial (name text, type text, query text, digest text);
SET max_parallel_workers_per_gather = 0;
INSERT INTO serial SELECT name, type, q, digest(q) FROM queries, filter_types, for_type(type, query) q;
SELECT count(*) FILTER (WHERE plan_has('Partial', query)) AS partial, count(*) FILTER (WHERE digest ~ 'error') AS failed
FROM serial;

CREATE VIEW compared AS
SELECT name, bool_and(plan_has('Partial.*Aggregate', query)) AS partial, bool_and(plan_has('Gather', query)) AS parallel,
       bool_and(digest(query) = digest) AS as_serial
FROM serial GROUP BY name ORDER BY name;

SET enable_partitionwise_aggregate = on;
TABLE compared;
SELECT * FROM per_type(
	$$T_agg(k, 0.01, 100000 + part) FROM facts$$,
	$$T_agg(k, 0.1 / part) FROM facts$$);

RESET enable_partitionwise_aggregate;
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
TABLE compared;

-- Workers probe a filter that the leader built, or that is stored.
CALL run_per_type('CREATE TABLE T_of AS SELECT T_agg(k) AS f FROM facts');
SET parallel_leader_participation = off;
SELECT count(k) FROM facts;
SELECT * FROM per_type(
	$$count(*) FROM facts WHERE (SELECT T_agg(k) FROM facts) @> k$$,
	$$count(*) FROM facts WHERE (SELECT f FROM T_of) @> k$$,
	$$plan_has('Gather', 'count(*) FROM facts WHERE (SELECT f FROM T_of) @> k')$$);

-- Unions in workers: of one shape, and of layers that stand side by side.
CREATE TABLE pieces WITH (parallel_workers = 2) AS
SELECT bloom_build(keys, 0.01, 3000) AS fixed, bloom_build(keys, 1e-9) AS own_size,
       counting_bloom_build(keys, 0.01, 3000) AS counted
FROM generate_series(0, 59) n, ints(50 * n + 1, 50 * n + 50) keys;
INSERT INTO pieces VALUES (NULL, bloom_empty(), counting_bloom_empty());
SELECT plan_has('Partial Aggregate', 'bloom_union_agg(fixed), counting_bloom_union_agg(counted) FROM pieces');
SELECT bloom_union_agg(fixed) = bloom_build(ints(1, 3000), 0.01, 3000) AS fixed,
       counting_bloom_union_agg(counted) = counting_bloom_build(ints(1, 3000), 0.01, 3000) AS counted
FROM pieces;
SET client_min_messages = error;
SELECT (SELECT bloom_union_agg(own_size) FROM pieces) = (SELECT bloom_union_agg(own_size ORDER BY own_size) FROM pieces) AS own_size;
