-- A runtime filter removes rows only from the side of a join on which an unmatched row changes nothing.
\i test/sql/runtime_helpers.sql

-- These joins drop the probe side's unmatched rows.
SELECT * FROM compare_each(
    'inner', 'SELECT f.id, d.j FROM fact f JOIN dim d ON d.k = f.k',
    'IN', 'SELECT id FROM fact f WHERE k IN (SELECT k FROM dim)',
    'EXISTS', 'SELECT id FROM fact f WHERE EXISTS (SELECT FROM dim d WHERE d.k = f.k AND d.j <> f.j)',
    'right', 'SELECT f.id, d.k FROM fact f RIGHT JOIN dim d ON d.k = f.k',
    'right, for the unmatched', 'SELECT d.k FROM fact f RIGHT JOIN dim d ON d.k = f.k WHERE f.id IS NULL',
    'two keys', 'SELECT f.id FROM fact f JOIN dim d ON d.k = f.k AND d.j = f.j',
    'a key and an inequality', 'SELECT f.id FROM fact f JOIN dim d ON d.k = f.k AND d.j < f.j',
    'itself', 'SELECT f.id, g.id FROM fact f JOIN fact g ON g.k = f.k WHERE g.id < 4');

-- These keep them.
SELECT * FROM compare_each(
    'left', 'SELECT f.id, d.j FROM fact f LEFT JOIN dim d ON d.k = f.k',
    'full', 'SELECT f.id, d.j FROM fact f FULL JOIN dim d ON d.k = f.k',
    'NOT EXISTS', 'SELECT id FROM fact f WHERE NOT EXISTS (SELECT FROM dim d WHERE d.k = f.k)',
    'left, for the unmatched', 'SELECT f.id FROM fact f LEFT JOIN dim d ON d.k = f.k WHERE d.k IS NULL',
    'NOT IN', 'SELECT id FROM fact WHERE k NOT IN (SELECT k FROM dim WHERE k IS NOT NULL)',
    'NOT IN, with a NULL', 'SELECT id FROM fact WHERE k NOT IN (SELECT k FROM dim)',
    'IN under OR', 'SELECT id FROM fact WHERE k IN (SELECT k FROM dim) OR id < 3',
    'IN as a value', 'SELECT id, k IN (SELECT k FROM dim) FROM fact',
    'null-safe', 'SELECT f.id FROM fact f JOIN dim d ON d.k IS NOT DISTINCT FROM f.k',
    'INTERSECT', 'SELECT k FROM fact INTERSECT SELECT k FROM dim',
    'EXCEPT', 'SELECT k FROM fact EXCEPT SELECT k FROM dim');

-- Newer servers hash the left side of these.
SELECT label, rows, same FROM compare_each(
    'semi', 'SELECT k FROM dim d WHERE EXISTS (SELECT FROM fact f WHERE f.k = d.k AND f.j <> d.j)',
    'anti', 'SELECT k FROM dim d WHERE NOT EXISTS (SELECT FROM fact f WHERE f.k = d.k)');

-- Other ways to let NULL match NULL. The 48 facts without a key are among the rows.
SELECT * FROM compare_each(
    'coalesce', 'SELECT f.id FROM fact f JOIN dim d ON coalesce(d.k, -1) = coalesce(f.k, -1)',
    'arrays', 'SELECT f.id FROM fact f JOIN dim d ON ARRAY[d.k] = ARRAY[f.k]');

-- A build side without keys.
SELECT label, rows, same FROM compare_each(
    'no rows', 'SELECT f.id FROM fact f JOIN dim d ON d.k = f.k WHERE d.j > 9',
    'only NULL', 'SELECT f.id FROM fact f JOIN dim d ON d.k = f.k WHERE d.j = 6',
    'only NULL, right', 'SELECT f.id, d.j FROM fact f RIGHT JOIN dim d ON d.k = f.k WHERE d.j = 6');

-- Below, an outer join makes a row of NULLs where a row is removed. Such a row must not match above,
-- nor may a removed row leave its partner unmatched. The joins run in the order written.
SET join_collapse_limit = 1;
SELECT label, rows, same FROM compare_each(
    'coalesce of the nullable side',
    'SELECT f.id, m.j FROM fact f LEFT JOIN mid m ON m.k = f.k JOIN dim d ON d.k = coalesce(m.k, 3)',
    'coalesce of the nullable probe side',
    'SELECT f.id, m.k FROM fact f RIGHT JOIN mid m ON m.k = f.id JOIN dim d ON d.k = coalesce(f.k, 3)',
    'CASE of the nullable side',
    'SELECT f.id FROM fact f LEFT JOIN mid m ON m.k = f.k
     JOIN dim d ON d.k = CASE WHEN m.j IS NULL THEN 10 ELSE m.j END',
    'an array of the nullable side',
    'SELECT f.id FROM fact f LEFT JOIN mid m ON m.k = f.k JOIN dim d ON ARRAY[d.k] = ARRAY[m.k]',
    'coalesce below the outer join',
    'SELECT f.id FROM fact f LEFT JOIN (SELECT k, coalesce(j, 3) AS c FROM mid) m ON m.k = f.k
     JOIN dim d ON d.k = coalesce(m.c, 10)',
    'the column of FULL JOIN USING',
    'SELECT id, k FROM fact FULL JOIN mid USING (k) JOIN dim USING (k)',
    'a key of both sides',
    'SELECT f.id FROM fact f JOIN mid m ON m.k = f.k JOIN dim d ON d.k = f.j + m.j',
    'one key from each side',
    'SELECT f.id FROM fact f JOIN mid m ON m.k = f.k JOIN dim d ON d.k = f.k AND d.j = m.j - 7',
    'a right join on the nullable side',
    'SELECT f.id, d.k FROM (fact f LEFT JOIN mid m ON m.k = f.k) RIGHT JOIN dim d ON d.k = m.k',
    'the preserved side of an anti join',
    'SELECT s.id FROM (SELECT * FROM fact f WHERE NOT EXISTS (SELECT FROM mid m WHERE m.k = f.k)) s
     JOIN dim d ON d.k = s.k',
    'an anti join on another key',
    'SELECT s.id FROM (SELECT * FROM fact f WHERE NOT EXISTS (SELECT FROM mid m WHERE m.k = f.j)) s
     JOIN dim d ON d.k = s.k',
    'a test for NULL between the joins',
    'SELECT s.id FROM (SELECT f.id, f.k FROM fact f LEFT JOIN mid m ON m.k = f.k WHERE m.j IS NULL) s
     JOIN dim d ON d.k = s.k');
