-- A CTE is filtered by the union of the keys of all the joins that read it.
\i test/sql/runtime_helpers.sql
\set sums 'WITH sums AS MATERIALIZED (SELECT k, j, sum(id) FROM fact GROUP BY k, j) '
\set by_dim 'SELECT s.* FROM sums s JOIN dim d ON d.k = s.k'
\set by_mid 'SELECT s.* FROM sums s JOIN mid m ON m.k = s.k AND m.j = 4'

-- "scanned" is how many of the 2,000 facts came out of their scan.
CREATE FUNCTION in_cte(query text, OUT rows text, OUT same boolean, OUT scanned numeric) LANGUAGE sql AS $$
    SELECT rows, same, round((node->'Actual Rows')::numeric)
    FROM compare(query) LEFT JOIN nodes(plan_of(digest(query))) AS node ON node->>'Relation Name' = 'fact'
$$;
SELECT count(*) FILTER (WHERE k IN (SELECT k FROM dim)) AS of_dim,
       count(*) FILTER (WHERE k IN (SELECT k FROM dim UNION SELECT k FROM mid WHERE j = 4)) AS of_both
FROM fact;

SELECT label, in_cte.* FROM (VALUES
    ('one reader', :'sums' || :'by_dim'),
    ('two joins', :'sums' || :'by_dim' || ' UNION ALL ' || :'by_mid'),
    ('one join', :'sums' || 'SELECT u.* FROM (TABLE sums UNION ALL TABLE sums) u JOIN dim d ON d.k = u.k'),
    ('a reader with no join', :'sums' || :'by_dim' || ' UNION ALL TABLE sums'),
    ('a reader in a subquery', :'sums' || :'by_dim' || ' WHERE d.j < (SELECT count(*) FROM sums)'),
    ('a reader that keeps its rows', :'sums' || :'by_dim' || ' UNION ALL SELECT s.* FROM sums s LEFT JOIN dim d ON d.k = s.k'),
    ('other columns', :'sums' || :'by_dim' || ' UNION ALL SELECT s.* FROM sums s JOIN dim d ON d.j = s.j'),
    ('keys that may fail', :'sums' || :'by_dim' || ' UNION ALL ' || :'by_mid' || ' AND 1 / (m.k + 1) = 0'),
    ('keys that change', :'sums' || 'SELECT (SELECT sum(sum) FROM sums s JOIN dim d ON d.k = s.k AND d.j = g)
                                     FROM generate_series(0, 3) g'),
    ('a volatile CTE', 'WITH sums AS (SELECT k FROM fact WHERE random() >= 0) ' || :'by_dim'),

    -- With nothing hashed, the join reads one row of the CTE, and so never comes to the one that fails.
    ('a CTE that fails later',
     'WITH sums AS MATERIALIZED (SELECT k, 1 / (id - 50) FROM fact) ' || :'by_dim' || ' AND d.j = 9 UNION ALL '
     || :'by_mid' || ' AND m.k < 0')
) AS cases (label, query), in_cte(query);

-- An endless CTE is not searched for a row that joins.
SET statement_timeout = '60s';
SELECT rows, same FROM compare(
    'WITH RECURSIVE endless (k) AS (SELECT 1 UNION ALL SELECT k FROM endless)
     SELECT FROM endless e JOIN dim d ON d.k = e.k AND d.j = 9');

SET bloomtype.enable_plan_changes = off;
SELECT * FROM in_cte(:'sums' || :'by_dim');
RESET bloomtype.enable_plan_changes;

-- The keys of a join that might never run would take predicate locks.
BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT * FROM in_cte(:'sums' || :'by_dim');
COMMIT;
