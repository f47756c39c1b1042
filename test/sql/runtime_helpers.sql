\set ECHO none
-- What the tests of runtime filters share. Filters are forced, and every join that can be a hash
-- join is one, and rows cost so much that the smaller side is the one hashed.
LOAD 'bloomtype';
SET bloomtype.enable_runtime_filters = on;
SET bloomtype.debug_force_runtime_filters = on;
SET cpu_tuple_cost = 10;
SET enable_nestloop = off;
SET enable_mergejoin = off;
SET max_parallel_workers_per_gather = 0;
SET jit = off;

-- Each k from 0 to 99 is in 19 or 20 facts, and 48 facts have none. Of the dimension's keys, five
-- are in fact, one is there twice, and two match nothing.
CREATE TABLE fact AS
SELECT i AS id, CASE WHEN i % 41 <> 0 THEN i % 100 END AS k, i % 7 AS j
FROM generate_series(1, 2000) i;
CREATE TABLE dim (k, j) AS
VALUES (3, 3), (10, 3), (10, 4), (42, 0), (77, 1), (99, 2), (500, 5), (NULL, 6);
CREATE TABLE mid AS SELECT i AS k, i % 11 AS j FROM generate_series(0, 199, 2) i;
ANALYZE fact, dim, mid;

-- The first value that a statement gives, or its SQLSTATE. Its changes are undone.
CREATE FUNCTION outcome(statement text, filters boolean) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text;
BEGIN
    PERFORM set_config('bloomtype.enable_runtime_filters', filters::text, true);
    EXECUTE statement INTO result;
    RAISE SQLSTATE 'UNDO1';
EXCEPTION
    WHEN SQLSTATE 'UNDO1' THEN RETURN result;
    WHEN OTHERS THEN RETURN 'error ' || SQLSTATE;
END $$;

-- The plan of a statement that has run with filters on, or NULL if it fails.
CREATE FUNCTION plan_of(statement text) RETURNS jsonb LANGUAGE sql AS $$
    SELECT CASE WHEN plan NOT LIKE 'error%' THEN plan::jsonb END
    FROM outcome('EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) ' || statement, true) AS plan
$$;

CREATE FUNCTION nodes(plan jsonb) RETURNS SETOF jsonb LANGUAGE sql AS $$
    SELECT jsonb_path_query(plan, 'strict $.** ? (exists (@."Node Type"))')
$$;

CREATE FUNCTION builds(plan jsonb) RETURNS SETOF jsonb LANGUAGE sql AS $$
    SELECT jsonb_array_elements(node->'Builds Runtime Filters') FROM nodes(plan) AS node
$$;

CREATE FUNCTION probes(plan jsonb) RETURNS SETOF jsonb LANGUAGE sql AS $$
    SELECT jsonb_array_elements(node->'Runtime Filters') FROM nodes(plan) AS node
$$;

-- The keys by which rows were removed, partitions skipped, or an index searched.
CREATE FUNCTION filtered(plan jsonb) RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(DISTINCT probe->>'Key', '; ')
    FROM nodes(plan) AS node, jsonb_array_elements(node->'Runtime Filters') AS probe
    WHERE probe->'Rows Removed' > '0' OR probe->'Skipped' = 'true' OR node ? 'Indexes'
$$;

-- A query's rows, in no order, as their count and a digest.
CREATE FUNCTION digest(query text) RETURNS text LANGUAGE sql AS $$
    SELECT format('WITH q AS (%s) SELECT count(*) || '' '' || coalesce(sum(hashtext(q::text)), 0) FROM q',
                  query)
$$;

-- The count of rows, or the error, with filters off; and whether the outcome is the same with them on.
CREATE FUNCTION compare(query text, OUT rows text, OUT same boolean, OUT filtered text)
LANGUAGE sql AS $$
    SELECT CASE WHEN off LIKE 'error%' THEN off ELSE split_part(off, ' ', 1) END, off = forced,
           filtered(plan_of(digest(query)))
    FROM outcome(digest(query), false) AS off, outcome(digest(query), true) AS forced
$$;

-- Takes a label and a query, any number of times.
CREATE FUNCTION compare_each(VARIADIC cases text[])
RETURNS TABLE (label text, rows text, same boolean, filtered text) LANGUAGE sql AS $$
    SELECT cases[i], compared.*
    FROM generate_series(1, cardinality(cases), 2) AS i, compare(cases[i + 1]) AS compared
$$;
\set ECHO all
