-- A merge join builds a runtime filter as it sorts its outer side, and a nested loop as it first reads
-- its inner side.
\i test/sql/runtime_helpers.sql
SET join_collapse_limit = 1;
SET enable_hashjoin = off;
RESET cpu_tuple_cost;

-- A range is said to be hashable even if its subtype is not.
CREATE TYPE prices AS RANGE (SUBTYPE = money);
CREATE TABLE priced AS SELECT id, prices(k::money, NULL) AS r FROM fact WHERE k IS NOT NULL;
CREATE TABLE wanted AS SELECT prices(k::money, NULL) AS r FROM dim WHERE k IS NOT NULL;
ANALYZE priced, wanted;

CREATE VIEW compared AS SELECT * FROM compare_each(
    'inner', 'SELECT f.id FROM dim d JOIN fact f ON d.k = f.k',
    'text', 'SELECT f.id FROM dim d JOIN (SELECT id, k::text FROM fact OFFSET 0) f ON d.k::text = f.k',
    'left', 'SELECT f.id, d.k FROM dim d LEFT JOIN fact f ON d.k = f.k',
    'the other left', 'SELECT f.id, d.k FROM fact f LEFT JOIN dim d ON d.k = f.k',
    'semi', 'SELECT id FROM fact f WHERE EXISTS (SELECT FROM dim d WHERE d.k = f.k AND d.j <> f.j)',
    'anti', 'SELECT id FROM fact f WHERE NOT EXISTS (SELECT FROM dim d WHERE d.k = f.k)',
    'an equality under OR', 'SELECT f.id FROM dim d JOIN fact f ON d.j = f.j AND (d.k = f.k OR f.id < 9)',
    'new keys in each round',
    'SELECT n, (SELECT sum(f.id) FROM dim d JOIN fact f ON d.k = f.k WHERE d.j = n) FROM generate_series(0, 6) n',
    'a key that cannot be hashed', 'SELECT p.id FROM wanted w JOIN priced p ON w.r = p.r');

SET enable_mergejoin = on;
SELECT label, rows, same FROM compared;
SELECT * FROM compare('SELECT f.id FROM dim d LEFT JOIN fact f ON d.k = f.k');
SELECT * FROM compare('SELECT f.id FROM dim d LEFT JOIN (SELECT DISTINCT ON (k) * FROM fact ORDER BY k, id) f ON d.k = f.k
                       ORDER BY f.id');
SET enable_mergejoin = off;

SET enable_nestloop = on;
SELECT label, rows, same FROM compared;
SELECT * FROM compare('SELECT f.id FROM dim d JOIN fact f ON d.k = f.k');
SET enable_material = off;
SELECT label, rows, same FROM compared;
