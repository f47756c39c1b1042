\i test/sql/runtime_helpers.sql
\set ECHO none
-- What the tests of filters in foreign scans share. Both servers lead back to this database, and
-- only "extended" is said to have the extension. Nothing is forced.
SET bloomtype.debug_force_runtime_filters = off;
SET bloomtype.runtime_filter_servers = '*';
RESET cpu_tuple_cost;
CREATE EXTENSION postgres_fdw;
CREATE SERVER extended FOREIGN DATA WRAPPER postgres_fdw
OPTIONS (host :'HOST', port :'PORT', dbname :'DBNAME', fetch_size '1000', extensions 'bloomtype');
CREATE SERVER managed FOREIGN DATA WRAPPER postgres_fdw
OPTIONS (host :'HOST', port :'PORT', dbname :'DBNAME', fetch_size '1000');
\set password `printf %s "$PGPASSWORD"`
CREATE USER MAPPING FOR CURRENT_USER SERVER extended OPTIONS (password :'password');
CREATE USER MAPPING FOR CURRENT_USER SERVER managed OPTIONS (password :'password');

-- Takes a label and a query, any number of times. For each it gives the count of rows or the error,
-- whether that is the same with filters off, and what each foreign scan sent and fetched.
CREATE FUNCTION sent_each(VARIADIC cases text[])
RETURNS TABLE (label text, rows text, same boolean, sent text, fetched numeric) LANGUAGE sql AS $$
    SELECT cases[i], CASE WHEN off LIKE 'error%' THEN off ELSE split_part(off, ' ', 1) END,
           off = outcome(query, true), scans.*
    FROM generate_series(1, cardinality(cases), 2) AS i, digest(cases[i + 1]) AS query,
         outcome(query, false) AS off,
         LATERAL (SELECT string_agg(coalesce(node->>'Sent', 'access ' || (node->>'Access'), '-'), ', '),
                         round(sum((node->'Actual Rows')::numeric * (node->'Actual Loops')::numeric), -1)
                  FROM nodes(plan_of(query)) AS node WHERE node->>'Node Type' = 'Foreign Scan') AS scans
$$;
\set ECHO all
