\set ECHO none
-- What the tests of the planner share. Each gets a new, empty schema, because "make installcheck"
-- runs them all in one database.
SET client_min_messages = warning;
DROP SCHEMA IF EXISTS batch_test CASCADE;
RESET client_min_messages;
CREATE SCHEMA batch_test;
SET search_path = batch_test, public;
SET max_parallel_workers_per_gather = 0;
SET jit = off;

CREATE FUNCTION plan_of(query text, options text DEFAULT '') RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE format('EXPLAIN (%s FORMAT JSON) %s', options, query) INTO plan;
    RETURN plan;
END $$;

-- The batch scans of a plan.
CREATE FUNCTION batch_scans(query text, options text DEFAULT '') RETURNS SETOF jsonb
LANGUAGE sql AS $$
    SELECT jsonb_path_query(plan_of(query, options),
                            'strict $.** ? (@."Custom Plan Provider" == "BloomtypeBatchScan")')
$$;

-- A query's rows, in no order, as their count and a digest; or its SQLSTATE. Changes are undone.
CREATE FUNCTION outcome(query text, batch boolean) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text;
BEGIN
    PERFORM set_config('bloomtype.enable_batch_scan', batch::text, true);
    EXECUTE format('WITH q AS (%s) SELECT count(*) || '' '' || coalesce(sum(hashtext(q::text)), 0) FROM q',
                   query) INTO result;
    RAISE SQLSTATE 'UNDO1';
EXCEPTION
    WHEN SQLSTATE 'UNDO1' THEN RETURN result;
    WHEN OTHERS THEN RETURN 'error ' || SQLSTATE;
END $$;

CREATE FUNCTION compare(query text, OUT batch_scans bigint, OUT same boolean, OUT rows text)
LANGUAGE sql AS $$
    SELECT (SELECT count(*) FROM batch_scans(query)), batched = plain,
           CASE WHEN batched LIKE 'error%' THEN batched ELSE split_part(batched, ' ', 1) END
    FROM outcome(query, true) AS batched, outcome(query, false) AS plain
$$;
\set ECHO all
