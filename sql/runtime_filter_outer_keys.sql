-- A join with few outer rows reads them ahead, and filters its inner side by their keys.
\i test/sql/runtime_helpers.sql
SET bloomtype.debug_force_runtime_filters = off;
SET default_statistics_target = 200;
CREATE TABLE big AS SELECT i AS id, nullif(i % 5000, 7) AS k, md5((i % 5000)::text)::uuid AS token
FROM generate_series(1, 20000) i;
ANALYZE big;

-- Gives the result, and how many rows of "big" came out of its scan.
CREATE FUNCTION ahead(query text, OUT rows text, OUT same boolean, OUT scanned numeric) LANGUAGE sql AS $$
    SELECT rows, same, round((node->'Actual Rows')::numeric)
    FROM compare(query) LEFT JOIN nodes(plan_of(digest(query))) AS node ON node->>'Relation Name' = 'big'
$$;

-- A nested loop cannot change the sides of an outer join.
SET enable_hashjoin = off;
SET enable_nestloop = on;
\set left 'SELECT d.k, b.id FROM dim d LEFT JOIN big b ON b.k = d.k'
SELECT label, ahead.* FROM (VALUES
    ('left', :'left'),
    ('anti', 'SELECT k FROM dim d WHERE NOT EXISTS (SELECT FROM big b WHERE b.k = d.k)'),
    ('groups', 'SELECT * FROM dim d LEFT JOIN (SELECT k, sum(id) FROM big GROUP BY k) g USING (k)'),
    ('no outer key', 'SELECT * FROM (SELECT k FROM dim WHERE k IS NULL) d LEFT JOIN big USING (k)'),
    ('an outer side that fails anyway', 'SELECT * FROM (SELECT k FROM dim WHERE 1 / j > 0) d LEFT JOIN big USING (k)'),
    ('LIMIT', 'SELECT d.k FROM (SELECT k FROM dim WHERE 1 / j >= 0) d LEFT JOIN big USING (k) LIMIT 1'),
    ('volatile', 'SELECT d.k FROM dim d LEFT JOIN (SELECT k FROM big WHERE random() >= 0) b USING (k)'),
    ('rescans', 'SELECT (SELECT sum(id) FROM (SELECT k FROM dim WHERE j = g) d LEFT JOIN big USING (k))
                 FROM generate_series(0, 3) g')
) AS cases (label, query), ahead(query);

SET bloomtype.enable_plan_changes = off;
SELECT * FROM ahead(:'left');
RESET bloomtype.enable_plan_changes;

-- A caller that asks for one row does not have the outer side read to the row that fails.
SELECT outcome('SELECT d.k FROM (SELECT k FROM dim WHERE 1 / j >= 0) d LEFT JOIN big USING (k)', false) AS whole;
DO $$
DECLARE
    first integer;
BEGIN
    SELECT d.k INTO first FROM (SELECT k FROM dim WHERE 1 / j >= 0) d LEFT JOIN big USING (k);
    RAISE NOTICE 'first: %', first;
END $$;

-- Outer rows that outgrow the filter's memory are joined without it.
CREATE TABLE wide AS SELECT i AS k, repeat(md5(i::text), 50) AS filler FROM generate_series(1, 60) i;
ANALYZE wide;
\set wide 'SELECT w.*, b.id FROM wide w LEFT JOIN big b USING (k)'
SELECT * FROM ahead(:'wide');
SET bloomtype.runtime_filter_memory = '64kB';
SELECT * FROM ahead(:'wide');
SET bloomtype.runtime_filter_memory = '1TB';
SELECT * FROM ahead(:'wide');
RESET bloomtype.runtime_filter_memory;

-- A hash join hashes the larger side if the smaller has one key. Its filter empties the table.
RESET enable_hashjoin;
SET enable_nestloop = off;
RESET cpu_tuple_cost;
SET hash_mem_multiplier = 1;
SET work_mem = '64kB';
CREATE TABLE same_key AS SELECT 8 AS k FROM generate_series(1, 3000);
ANALYZE same_key;
SELECT label, ahead.*, plan_of(query) @? 'strict $.** ? (@."Node Type" == "Hash" && @."Actual Rows" < 100)' AS hashes_few
FROM (VALUES ('inner', 'SELECT id FROM same_key JOIN big USING (k)'),
             ('left', 'SELECT id FROM same_key LEFT JOIN big USING (k)')) AS cases (label, query), ahead(query);
RESET work_mem;

-- A merge join on a key that is no integer stops at its last key, and its index scan seeks.
SET enable_hashjoin = off;
SET enable_mergejoin = on;
SET enable_hashagg = off;
SET random_page_cost = 1;
CREATE INDEX ON big (token);
CREATE TABLE tokens AS SELECT md5(k::text)::uuid AS token FROM dim;
ANALYZE tokens;
SELECT rows, same, scanned < 200 AS seeks
FROM ahead('SELECT * FROM tokens LEFT JOIN (SELECT token, sum(id) FROM big GROUP BY token) g USING (token)');

-- Without seeks it reads as far as the plain plan does, and no further.
SET bloomtype.enable_plan_changes = off;
SELECT * FROM compare($$
    SELECT * FROM tokens t JOIN (SELECT token, sum(1 / (token < 'ff000000000000000000000000000000')::integer)
                                 FROM big GROUP BY token) g USING (token)$$);
