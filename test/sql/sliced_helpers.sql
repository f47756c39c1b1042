\set ECHO none
-- What the tests of bloomtype_sliced share. Each gets a new, empty schema.
SET client_min_messages = error;
DROP SCHEMA IF EXISTS sliced_test CASCADE;
CREATE SCHEMA sliced_test;
SET search_path = sliced_test, public;
SET max_parallel_workers_per_gather = 0;
SET jit = off;

CREATE FUNCTION ints(low bigint, high bigint) RETURNS bigint[] IMMUTABLE
	RETURN ARRAY(SELECT generate_series(low, high));

CREATE FUNCTION uses_index(query text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
	plan jsonb;
BEGIN
	EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
	RETURN plan @? 'strict $.** ? (@."Index Cond" like_regex "@@>")';
END $$;

-- A query's rows, in no order, as their count and a digest; or its SQLSTATE.
CREATE FUNCTION outcome(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	result text;
BEGIN
	EXECUTE format($q$SELECT count(*) || ' ' || coalesce(sum(hashtext(q::text)), 0) FROM (%s) q$q$, query)
	INTO result;
	RETURN result;
EXCEPTION WHEN OTHERS THEN
	RETURN 'error ' || SQLSTATE;
END $$;

CREATE FUNCTION by_scan(query text) RETURNS text
SET enable_seqscan = on SET enable_bitmapscan = off SET bloomtype.enable_batch_scan = off
	RETURN outcome(query);

CREATE FUNCTION by_index(query text) RETURNS text
SET enable_seqscan = off SET enable_bitmapscan = on
	RETURN CASE WHEN uses_index(query) THEN outcome(query) ELSE 'no index' END;

CREATE FUNCTION compare(query text, OUT same boolean, OUT rows text) LANGUAGE sql AS $$
	SELECT indexed = scanned, CASE WHEN indexed ~ '^\d' THEN split_part(indexed, ' ', 1) ELSE indexed END
	FROM by_index(query) indexed, by_scan(query) scanned
$$;
\set ECHO all
