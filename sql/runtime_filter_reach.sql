-- A runtime filter goes down the plan as far as is safe, and no further.
\i test/sql/runtime_helpers.sql
SET join_collapse_limit = 1;

-- Joins the subquery's column k to dim.
CREATE FUNCTION joined(subquery text) RETURNS text LANGUAGE sql
RETURN format('SELECT s.* FROM (%s) s JOIN dim d ON d.k = s.k', subquery);

-- Whether a filter removed rows by each of these keys.
CREATE FUNCTION reaches(subquery text, VARIADIC keys text[], OUT rows text, OUT same boolean,
                        OUT reached boolean) LANGUAGE sql AS $$
    SELECT rows, same, coalesce(string_to_array(filtered, '; ') @> keys, false)
    FROM compare(joined(subquery))
$$;

SELECT label, reached.* FROM (VALUES
    ('a join''s probe side', 'SELECT f.k, m.j FROM fact f LEFT JOIN mid m ON m.k = f.j', '{f.k}'::text[]),
    ('a join''s build side', 'SELECT m.j AS k, f.id FROM fact f JOIN mid m ON m.k = f.k', '{m.j}'),
    ('equal columns', 'SELECT f.k, m.j FROM fact f JOIN mid m ON m.k = f.k', '{f.k, m.k}'),
    ('a group', 'SELECT k, sum(id) FROM fact f GROUP BY k', '{f.k}'),
    ('a group of two keys', 'SELECT k, j, sum(id) FROM fact f GROUP BY j, k HAVING count(*) > 2', '{f.k}'),
    ('DISTINCT', 'SELECT DISTINCT k, j FROM fact f', '{f.k}'),
    ('UNION ALL', 'SELECT k FROM fact f UNION ALL SELECT k FROM mid m', '{f.k, m.k}'),
    ('UNION', 'SELECT k FROM fact f UNION SELECT k FROM mid m', '{f.k, m.k}'),
    ('a sort', 'SELECT k, id FROM fact f ORDER BY j', '{f.k}'),
    ('OFFSET 0', 'SELECT k, id FROM fact f OFFSET 0', '{f.k}'),
    ('a window by the key', 'SELECT k, rank() OVER (PARTITION BY k ORDER BY id) FROM fact f', '{f.k}')
) AS cases (label, subquery, keys), reaches(subquery, VARIADIC keys) AS reached;

SET enable_hashagg = off;
SELECT * FROM reaches('SELECT k, sum(id) FROM fact f GROUP BY k', 'f.k');
SELECT * FROM reaches('SELECT DISTINCT k, j FROM fact f', 'f.k');
RESET enable_hashagg;

-- In each of these, removing the input's rows by k would change the rows that remain.
SELECT label, rows, same FROM (VALUES
    ('LIMIT', 'SELECT k, id FROM fact LIMIT 150'),
    ('OFFSET', 'SELECT k, id FROM fact OFFSET 150'),
    ('top-N', 'SELECT k, id FROM fact ORDER BY id DESC LIMIT 150'),
    ('WITH TIES', 'SELECT k, id FROM fact ORDER BY k FETCH FIRST 150 ROWS WITH TIES'),
    ('DISTINCT ON', 'SELECT DISTINCT ON (id / 7) k, id FROM fact ORDER BY id / 7, id'),
    ('an aggregate''s result', 'SELECT max(k) AS k FROM fact GROUP BY id / 4'),
    ('a group by an expression of k', 'SELECT k / 2 AS k, count(*) FROM fact GROUP BY 1'),
    ('no GROUP BY', 'SELECT min(k) + 3 AS k, count(*) FROM fact'),
    ('a window', 'SELECT k, row_number() OVER (ORDER BY id) FROM fact'),
    ('a window by another column', 'SELECT k, sum(id) OVER (PARTITION BY j) FROM fact'),
    ('one window of two by the key',
     'SELECT k, sum(id) OVER (PARTITION BY k), sum(id) OVER (PARTITION BY j) FROM fact'),
    ('a window''s result', 'SELECT lag(k) OVER (ORDER BY id) AS k, id FROM fact'),
    ('ROLLUP', 'SELECT coalesce(k, 3) AS k, count(*) FROM fact GROUP BY ROLLUP (fact.k)'),
    ('grouping sets',
     'SELECT coalesce(k, 10) AS k, j, count(*) FROM fact GROUP BY GROUPING SETS (fact.k, j)'),
    ('EXCEPT', 'SELECT k FROM fact EXCEPT SELECT k FROM mid'),
    ('INTERSECT ALL', 'SELECT k FROM fact INTERSECT ALL SELECT j FROM mid'),
    ('a set-returning function', 'SELECT generate_series(k, k + 2) AS k, id FROM fact'),
    ('a recursive CTE',
     'WITH RECURSIVE r (k) AS (SELECT k FROM mid UNION SELECT k + 1 FROM r WHERE k < 90) TABLE r'),
    ('a scalar subquery', 'SELECT k, (SELECT count(*) FROM fact g WHERE g.k <= f.k) FROM mid f')
) AS cases (label, subquery), compare(joined(subquery));

-- A CTE or a subplan may have another reader.
SELECT label, rows, same FROM compare_each(
    'a CTE, joined first',
    'WITH c AS MATERIALIZED (SELECT k FROM fact)
     SELECT c.k FROM c JOIN dim d ON d.k = c.k UNION ALL SELECT k FROM c',
    'a CTE, joined twice',
    'WITH c AS MATERIALIZED (SELECT k FROM fact)
     SELECT c.k FROM c JOIN dim d ON d.k = c.k UNION ALL SELECT c.k FROM c JOIN mid m ON m.k = c.k',
    'a CTE on both sides',
    'WITH c AS MATERIALIZED (SELECT * FROM fact) SELECT a.id FROM c a JOIN c b ON b.id = a.k AND b.id < 9',
    'a CTE and an initplan',
    'WITH c AS MATERIALIZED (SELECT k FROM fact)
     SELECT c.k, (SELECT sum(k) FROM c) FROM c JOIN dim d ON d.k = c.k');

-- Joins inside them have filters of their own.
SELECT * FROM compare_each(
    'in a CTE', 'WITH c AS MATERIALIZED (SELECT f.id FROM fact f JOIN dim d ON d.k = f.k) TABLE c',
    'in an initplan', 'SELECT (SELECT sum(f.id) FROM fact f JOIN dim d ON d.k = f.k)',
    'in a hashed subplan',
    'SELECT k FROM mid WHERE k NOT IN (SELECT f.id FROM fact f JOIN dim d ON d.k = f.k)');

-- Merge joins and nested loops on the way down.
CREATE TABLE sorted AS TABLE fact;
CREATE INDEX ON sorted (k);
CREATE INDEX ON sorted (id);
VACUUM ANALYZE sorted;
SET enable_mergejoin = on;
SET enable_nestloop = on;
SELECT * FROM reaches('SELECT f.k, m.j FROM fact f JOIN mid m ON m.k::bit(11) = f.id::bit(11)', 'f.k');
SELECT * FROM reaches('SELECT f.k, m.j FROM fact f LEFT JOIN mid m ON m.k < f.j', 'f.k');
SET enable_mergejoin = off;
SET enable_nestloop = off;

-- Every kind of scan.
CREATE FUNCTION scanned(subquery text, OUT scan text, OUT rows text, OUT same boolean, OUT filtered text)
LANGUAGE sql AS $$
    SELECT (SELECT node->>'Node Type'
            FROM nodes(outcome('EXPLAIN (FORMAT JSON) ' || digest(joined(subquery)), false)::jsonb) node
            WHERE node->>'Alias' IN ('f', '*VALUES*')), * FROM compare(joined(subquery))
$$;
SET enable_seqscan = off;
SET enable_bitmapscan = off;
SELECT * FROM scanned('SELECT * FROM sorted f WHERE id < 900');
SELECT * FROM scanned('SELECT k FROM sorted f WHERE k < 90');
RESET enable_bitmapscan;
SET enable_indexscan = off;
SELECT * FROM scanned('SELECT * FROM sorted f WHERE id < 900');
RESET enable_indexscan;
SELECT * FROM scanned($$SELECT * FROM fact f WHERE ctid < '(3,0)'$$);
RESET enable_seqscan;
SELECT scanned.* FROM (VALUES
    ('SELECT * FROM fact f TABLESAMPLE SYSTEM (100)'),
    ('SELECT k FROM generate_series(1, 1000) f (k)'),
    ('SELECT k FROM (VALUES ' || (SELECT string_agg(format('(%s)', k), ', ') FROM mid) || ') f (k)'),
    ('WITH c AS MATERIALIZED (TABLE fact) SELECT k FROM c f'),
    ($$SELECT * FROM fact f WHERE '{1..1000}'::bitset @> id$$)
) AS cases (subquery), scanned(subquery);

-- A heap scan gives whole rows, system columns, and columns that its pages do not hold.
ALTER TABLE sorted DROP j, ADD added integer DEFAULT 42;
UPDATE sorted SET added = k WHERE id % 3 = 0;
DELETE FROM sorted WHERE id % 5 = 0;
SELECT * FROM compare_each(
    'whole rows', 'SELECT f FROM sorted f JOIN dim d ON d.k = f.k',
    'system columns', 'SELECT f.ctid, f.tableoid, f.xmin FROM sorted f JOIN dim d ON d.k = f.k',
    'a key added later', 'SELECT f.id FROM sorted f JOIN dim d ON d.k = f.added',
    'a system column as the key', 'SELECT f.id FROM fact f JOIN (SELECT ctid FROM dim) d ON d.ctid = f.ctid');
