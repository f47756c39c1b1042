\set ECHO none
-- The pages that an index scan for "SELECT FROM source" reads, in the index and the table.
-- They must be temporary.
CREATE FUNCTION pages_read(source text) RETURNS integer LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
	plan jsonb;
BEGIN
	EXECUTE 'EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) SELECT ctid FROM ' || source INTO plan;
	plan := plan #> '{0, Plan}';
	ASSERT plan ->> 'Node Type' = 'Index Scan', plan;
	RETURN (plan -> 'Local Hit Blocks')::integer + (plan -> 'Local Read Blocks')::integer;
END $$;
\set ECHO all
