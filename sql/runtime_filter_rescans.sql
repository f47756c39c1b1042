-- No row meets a filter that was built for other parameters, other data or an earlier execution.
\i test/sql/runtime_helpers.sql
SET join_collapse_limit = 1;
CREATE TABLE rounds (n) AS VALUES (3), (0), (9), (1), (3), (NULL), (4);
ANALYZE rounds;

-- Runs the subquery once for each n.
CREATE FUNCTION repeated(subquery text) RETURNS text LANGUAGE sql
RETURN format('SELECT n, (SELECT sum(hashtext(s::text)) FROM (%s) s) FROM rounds', subquery);

-- A hash table, a sort, groups or a tuple store may keep rows from one round to the next.
SELECT label, same, filtered IS NOT NULL AS filtered FROM (VALUES
    ('new keys', 'SELECT f.id FROM fact f JOIN dim d ON d.k = f.k WHERE d.j = n'),
    ('the same keys', 'SELECT f.id FROM fact f JOIN dim d ON d.k = f.k WHERE f.j <> n'),
    ('a lower hash table',
     'SELECT f.id FROM fact f JOIN mid m ON m.k = f.k JOIN dim d ON d.k = m.k WHERE d.j = n'),
    ('a sort', 'SELECT f.id FROM (SELECT * FROM fact ORDER BY j) f JOIN dim d ON d.k = f.k WHERE d.j = n'),
    ('groups', 'SELECT g.* FROM (SELECT k, sum(id) FROM fact GROUP BY k) g JOIN dim d ON d.k = g.k
                WHERE d.j = n'),
    ('a nested loop''s inner side',
     'SELECT f.id FROM fact f LEFT JOIN mid m ON m.k < f.j JOIN dim d ON d.k = m.k + 1 WHERE d.j = n'),
    ('stopped early', 'SELECT f.id FROM fact f JOIN dim d ON d.k = f.k WHERE d.j = n LIMIT 12'),
    ('a right join', 'SELECT f.id FROM fact f RIGHT JOIN (SELECT * FROM dim WHERE j = n) d ON d.k = f.k')
) AS cases (label, subquery), compare(repeated(subquery));

SELECT label, same FROM (VALUES
    ('a parameter in the probe key', 'SELECT f.id FROM fact f JOIN dim d ON d.k = f.k + n'),
    ('a parameter in the build key', 'SELECT f.id FROM fact f JOIN dim d ON d.k + n = f.k'),
    ('a function''s rows', 'SELECT i FROM generate_series(1, 1000) i JOIN dim d ON d.k = i WHERE d.j = n'),
    ('above a sort',
     'SELECT f.id FROM (SELECT * FROM fact ORDER BY j) f JOIN dim d ON d.k = coalesce(f.k, n)'),
    ('above a lower hash table',
     'SELECT f.id FROM fact f JOIN mid m ON m.k = f.k JOIN dim d ON d.k = CASE m.j WHEN n THEN 3 END')
) AS cases (label, subquery), compare(repeated(subquery));

-- The work table changes in each step, whichever side it is on.
SELECT label, rows, same FROM compare_each(
    'as the build side',
    'WITH RECURSIVE r (k) AS (VALUES (1) UNION SELECT f.id + 7 FROM fact f JOIN r ON r.k = f.id) TABLE r',
    'above a lower hash table',
    'WITH RECURSIVE r (k) AS (
         VALUES (2) UNION SELECT m.k + 2 FROM fact f JOIN mid m ON m.k = f.id JOIN r ON r.k = m.k) TABLE r',
    'above groups',
    'WITH RECURSIVE r (k) AS (
         VALUES (2) UNION SELECT g.k + 1 FROM (SELECT k FROM fact GROUP BY k) g JOIN r ON r.k = g.k) TABLE r',
    'as the probe side',
    'WITH RECURSIVE r (k) AS (SELECT k FROM fact UNION SELECT r.k + 7 FROM r JOIN dim d ON d.k = r.k) TABLE r');

-- A cached plan, with other parameters and other data. Each key of dim has 19 or 20 facts.
SET plan_cache_mode = force_generic_plan;
PREPARE matches (integer) AS
SELECT count(*), min(f.k), max(f.k) FROM fact f JOIN dim d ON d.k = f.k WHERE d.j = $1;
SELECT filtered(plan_of('EXECUTE matches (3)'));
EXECUTE matches (3);
EXECUTE matches (9);
EXECUTE matches (2);
INSERT INTO dim VALUES (55, 9);
EXECUTE matches (9);
DELETE FROM dim WHERE j = 9;
-- It follows the setting.
SELECT outcome('EXPLAIN (FORMAT JSON) EXECUTE matches (3)', false) ~ 'Runtime Filter' AS filtered;
RESET plan_cache_mode;

-- One plan runs twice at once.
CREATE FUNCTION nested(n integer) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT count(*) + coalesce(sum(CASE WHEN f.id < 100 AND n > 0 THEN nested(n - 1) END), 0)
            FROM fact f JOIN dim d ON d.k = f.k WHERE d.j = n);
END $$;
SET plan_cache_mode = force_generic_plan;
SELECT outcome('SELECT nested(3)', true) AS forced;
SELECT outcome('SELECT nested(3)', false) AS off;
RESET plan_cache_mode;

-- Cursors, which scroll, interleave and outlive their transaction. Key 42 has the ids 42, 142, ...
BEGIN;
DECLARE scrolling SCROLL CURSOR WITH HOLD FOR
SELECT f.id FROM fact f JOIN dim d ON d.k = f.k WHERE d.j = 0;
DECLARE forward NO SCROLL CURSOR FOR SELECT f.id FROM fact f JOIN dim d ON d.k = f.k WHERE d.j = 1;
FETCH 2 FROM scrolling;
FETCH 2 FROM forward;
DELETE FROM dim WHERE j < 2;
FETCH LAST FROM scrolling;
FETCH BACKWARD 2 FROM scrolling;
FETCH FIRST FROM scrolling;
FETCH 2 FROM forward;
COMMIT;
FETCH 2 FROM scrolling;
CLOSE scrolling;
