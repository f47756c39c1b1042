-- The batch scan stands aside where it would change what a query does, or cost it a better plan.
\i test/sql/batch_helpers.sql

CREATE TABLE t AS SELECT i AS k, 0 AS n FROM generate_series(1, 10000) i;
ANALYZE t;
CREATE SEQUENCE s;
CREATE FUNCTION tens() RETURNS bloom STABLE LANGUAGE plpgsql
AS 'BEGIN RETURN bloom_build(ARRAY[10, 20, 30, 40], 1e-9); END';

-- A volatile function sees every row, however deep in a subquery it is. The last has none.
CREATE FUNCTION calls(query text, batch boolean) RETURNS text LANGUAGE sql AS $$
    SELECT setval('s', 1, false);
    SELECT outcome(query, batch) || ' after ' || (SELECT last_value FROM s WHERE random() < 2);
$$;
SELECT condition, (SELECT count(*) FROM batch_scans(query)) AS batch_scans,
       calls(query, true) = calls(query, false) AS same, split_part(calls(query, true), ' ', 1) AS rows
FROM unnest(ARRAY[
    $$(SELECT nextval('s') % 2 = t.n)$$,
    $$(SELECT (SELECT nextval('s') % 2 = t.n))$$,
    $$(SELECT true WHERE nextval('s') % 2 = t.n)$$,
    $$(SELECT x % 2 = 0 FROM abs(nextval('s') + t.n) x)$$,
    $$(WITH c AS MATERIALIZED (SELECT nextval('s') + t.n AS x) SELECT x % 2 = 0 FROM c)$$,
    $$(SELECT k % 2 = t.n)$$]) condition,
     format('SELECT k FROM t WHERE %s AND tens() @> k', condition) query;

-- One partition has an index and the other has none. The join still goes through the index.
CREATE TABLE p (k int, day int) PARTITION BY RANGE (day);
CREATE TABLE p_large PARTITION OF p FOR VALUES FROM (0) TO (100);
CREATE TABLE p_small PARTITION OF p FOR VALUES FROM (100) TO (200);
INSERT INTO p SELECT i, i % 100 FROM generate_series(1, 50000) i;
INSERT INTO p SELECT i, 100 + i FROM generate_series(1, 5) i;
CREATE INDEX ON p_large (k);
CREATE TABLE few AS SELECT unnest(ARRAY[3, 1000, 40001]) AS k;
ANALYZE p, few;
\set query 'SELECT max(day) FROM few JOIN p USING (k) WHERE (SELECT bloom_agg(k) FROM few) @> p.k'
SELECT jsonb_path_query(plan_of(:'query'), 'strict $.** ? (@."Relation Name" == "p_large")."Node Type"');
:query;

-- So it does if that other partition has partitions of its own, at any depth, and in a UNION ALL.
CREATE TABLE p_nested PARTITION OF p FOR VALUES FROM (200) TO (400) PARTITION BY RANGE (day);
CREATE TABLE p_leaf PARTITION OF p_nested FOR VALUES FROM (200) TO (300);
CREATE TABLE p_deeper PARTITION OF p_nested FOR VALUES FROM (300) TO (400) PARTITION BY HASH (k);
CREATE TABLE p_deepest PARTITION OF p_deeper FOR VALUES WITH (MODULUS 1, REMAINDER 0);
INSERT INTO p SELECT i % 5, 200 + i * 20 FROM generate_series(0, 9) i;
ANALYZE p;
SELECT source, jsonb_path_query(plan_of(query), 'strict $.** ? (@."Relation Name" == "p_large")."Node Type"'),
       c.same, c.rows
FROM unnest(ARRAY['p', '(TABLE p_large UNION ALL TABLE p_nested)']) source,
     format('SELECT day FROM few JOIN %s p USING (k) WHERE (SELECT bloom_agg(k) FROM few) @> p.k', source) query,
     compare(query) c;
