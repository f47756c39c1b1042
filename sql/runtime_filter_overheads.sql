-- Runtime filters do nothing twice that need be done once, and have no other statement planned anew.
\i test/sql/runtime_helpers.sql

-- Counts its calls. The planner folds a call on a constant, and so it counts plannings too.
CREATE SEQUENCE calls MINVALUE 0;
CREATE FUNCTION counted(n integer) RETURNS integer LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    PERFORM nextval('calls');
    RETURN n;
END $$;
CREATE FUNCTION calls_of(statement text, filters boolean) RETURNS bigint LANGUAGE sql AS $$
    SELECT setval('calls', 0);
    SELECT outcome(statement, filters);
    SELECT currval('calls');
$$;

-- The builder and the Hash share a key that is an expression, also with a second column, or a cast.
SELECT compared.*, calls_of(digest(query), true) = calls_of(digest(query), false) AS same_calls FROM (VALUES
    ('SELECT f.id FROM fact f JOIN dim d ON counted(d.k) = f.k'),
    ('SELECT f.id FROM fact f JOIN dim d ON counted(d.k)::bigint = f.k'),
    ('SELECT f.id FROM fact f JOIN dim d ON counted(d.k) = f.k AND coalesce(d.j, 0) = f.j'),
    ('SELECT f.id FROM (SELECT id, k::text FROM fact OFFSET 0) f JOIN dim d ON counted(d.k)::text = f.k')
) AS cases (query), compare(query) AS compared;

-- A change of the setting leaves alone the plans that it cannot affect.
SET bloomtype.debug_force_runtime_filters = off;
RESET cpu_tuple_cost;
CREATE TABLE big AS SELECT i AS k FROM generate_series(1, 20000) i;
ANALYZE big;
PREPARE no_join AS SELECT count(*) + counted(0) FROM big;
PREPARE small_join AS SELECT count(*) + counted(0) FROM dim JOIN mid USING (k);
PREPARE large_join AS SELECT count(*) + counted(0) FROM big JOIN mid USING (k);
SELECT name, calls_of('EXECUTE ' || name, true) AS first_plannings,
       calls_of('EXECUTE ' || name, false) AS when_turned_off
FROM unnest('{no_join, small_join, large_join}'::text[]) AS name;
