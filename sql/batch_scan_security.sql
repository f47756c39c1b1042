-- No probe runs ahead of row security or a security barrier, or on statistics that the user may
-- not read.
\i test/sql/batch_helpers.sql

CREATE ROLE regress_bloomtype_reader;
CREATE TABLE notes AS
SELECT i AS id, i % 2 = 0 AS public, CASE WHEN i % 2 = 0 THEN i::text ELSE 'secret' END AS body,
       CASE WHEN i % 2 = 0 THEN i ELSE 7 END AS owner
FROM generate_series(1, 2000) i;
CREATE TABLE shared_notes AS TABLE notes;
ANALYZE notes, shared_notes;
CREATE VIEW public_notes WITH (security_barrier) AS SELECT * FROM notes WHERE public;
ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
CREATE POLICY only_public ON notes USING (public);
ALTER TABLE shared_notes ENABLE ROW LEVEL SECURITY;
CREATE POLICY only_listed ON shared_notes USING ('{1..10}'::bitset @> id);
GRANT USAGE ON SCHEMA batch_test TO regress_bloomtype_reader;
GRANT SELECT ON notes, public_notes, shared_notes TO regress_bloomtype_reader;

-- The table's owner is told that half the rows have owner 7.
SELECT (plan_of($$SELECT * FROM notes WHERE '{7}'::bitset @> owner$$)#>>'{0,Plan,Plan Rows}')::int
       AS estimate;

SET ROLE regress_bloomtype_reader;

-- Probing "secret" as a number would raise an error that shows it.
SELECT * FROM compare('SELECT * FROM notes WHERE bloom_build(ARRAY[2, 4], 1e-9) @> body');
SELECT * FROM compare('SELECT * FROM public_notes WHERE bloom_build(ARRAY[2, 4], 1e-9) @> body');
SELECT * FROM compare($$SELECT * FROM notes WHERE '{1..10}'::bitset @> id$$);

-- A probe that is the policy is batched. The user's own is left behind it.
SELECT scan->>'Probe' ~ '@> \(id\)' AS policy_is_batched, scan->>'Filter' ~ '@> \(owner\)' AS rest_is_not,
       scan->'Actual Rows' = '5' AS five_rows
FROM batch_scans($$SELECT * FROM shared_notes WHERE '{7}'::bitset @> owner$$, 'ANALYZE,') scan;

-- The estimate is the same for a hidden, common key as for one that is not there.
SELECT plan_of($$SELECT * FROM notes WHERE '{7}'::bitset @> owner$$)#>'{0,Plan,Plan Rows}' =
       plan_of($$SELECT * FROM notes WHERE '{9}'::bitset @> owner$$)#>'{0,Plan,Plan Rows}' AS same;

RESET ROLE;
DROP OWNED BY regress_bloomtype_reader;
DROP ROLE regress_bloomtype_reader;
