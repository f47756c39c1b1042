-- Joins the tables :probes and :keys on k, with runtime filters off and then on.
SELECT format('SELECT %s FROM %I JOIN %I USING (k)', :'columns', :'probes', :'keys') AS query \gset
SELECT compare(:'query', 'SELECT bloomtype_version(), set_config(''bloomtype.enable_runtime_filters'', ''on'', false)');

CREATE FUNCTION pg_temp.plan(query text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY EXECUTE 'EXPLAIN (ANALYZE, TIMING OFF) ' || query;
END $$;

SELECT coalesce(E'EXPLAIN ANALYZE says:\n\n' || string_agg('    ' || ltrim(line), E'\n'),
                'The planner added no filter, since one could not pay in this join.')
FROM pg_temp.plan(:'query') AS line
WHERE line LIKE '%Runtime Filter: %';
