-- A scan below a join tests its own simple conditions a page at a time.
\i test/sql/runtime_helpers.sql

-- Every column has NULLs. Some values are toasted, one column is dropped, and two are added later.
CREATE TYPE pair AS (a integer, b integer);
CREATE TABLE things AS
SELECT i AS id, i % 100 AS k, nullif(i % 7, 3)::smallint AS small, nullif(i % 11, 4) - 5 AS signed,
       CASE WHEN i % 97 = 0 THEN repeat('long', 3000) WHEN i % 13 <> 0 THEN repeat('Ab', i % 90) END AS word,
       nullif(i % 17, 5) * 0.5 AS amount, 'gone' AS gone, nullif(i % 5, 2)::bigint << 32 AS big,
       date '2020-01-01' + nullif(i % 19, 6) AS day, nullif(i % 3, 2) = 1 AS flag,
       ('x' || nullif(i % 4, 1))::char(4) AS padded, ('x' || nullif(i % 6, 1))::varchar AS code,
       md5(nullif(i % 9, 1)::text)::uuid AS token, ARRAY[1, i % 7] AS list,
       CASE WHEN i % 4 > 0 THEN ROW(nullif(i % 2, 0), NULL)::pair END AS pair
FROM generate_series(1, 3000) i;
ALTER TABLE things DROP gone, ADD later integer DEFAULT 4, ADD unset integer;
UPDATE things SET later = nullif(id % 8, 0) WHERE id % 3 = 0;
ANALYZE things;

-- The table is the hashed side, which has no placement. So its node tells how it is tested.
CREATE FUNCTION tested(condition text, OUT rows text, OUT same boolean, OUT by_page boolean, OUT counted boolean)
LANGUAGE sql AS $$
    SELECT rows, same, node ? 'Custom Plan Provider', (node->'Actual Rows')::numeric + (node->'Rows Removed by Filter')::numeric = 3000
    FROM format('SELECT t.id FROM generate_series(0, 9999) g JOIN (SELECT id FROM things WHERE %s OFFSET 0) t ON t.id = g + 0',
                condition) AS query,
         compare(query)
    LEFT JOIN nodes(plan_of(digest(query))) AS node ON node->>'Relation Name' = 'things'
$$;
SELECT condition, tested.* FROM unnest(ARRAY[
    'small = 2', 'small <> 2', 'signed < -1', '-1 < signed', 'signed <= 0::bigint', '3::smallint >= signed',
    'big > 4294967296', 'big >= 1', 'small < signed', 'big <> small', 'later = 4', 'later > small',
    'day BETWEEN ''2020-01-03'' AND ''2020-01-07''', 'day < timestamp ''2020-01-03 12:00''',
    'day > current_date', 'flag', 'NOT flag', 'amount >= 2.50', '2 > amount',
    'word = ''AbAb''', 'word = ''''', 'word = repeat(''long'', 3000)', 'word <> ''Ab''', 'word LIKE ''l%''',
    'padded = ''x2 ''', 'code = ''x2''', 'code < word',
    'token = md5(''2'')::uuid', 'small IN (1, NULL, 5)', 'code IN (''x0'', ''x5'')', 'amount = ANY (''{1, 2.5}'')',
    'small < ANY (''{{1}, {2}}''::bigint[])', 'small = ANY (''{}'')', 'small = (SELECT NULL::integer)',
    'small = (SELECT 2)', 'small = current_setting(''cpu_tuple_cost'')::integer - 8',
    'small = 2 AND code = ''x2'' AND id % 4 = 0', 'flag IS NOT NULL AND amount >= 0', 'code <> ''x2''',
    'id = ANY (ARRAY(SELECT generate_series(1, 50)))', 'id IN (1, 2, 3, 4, 5, 6, 7, 8, 9)',
    'small = ANY (list)', 'small = 2 OR flag', 'small <> ALL (''{1, 2}'')', 'list = ''{1, 2}''', 'word LIKE code',
    'ctid <> ''(0,1)'' AND id % 2 = 0',
    'small IS NULL', 'word IS NOT NULL', 'code::text IS NULL', 'later IS NULL', 'later IS NOT NULL', 'unset IS NULL',
    'pair IS NULL', 'pair IS DISTINCT FROM NULL', 'flag IS TRUE', 'flag IS FALSE', 'flag IS NOT TRUE'

]) AS condition, tested(condition);

-- A value that fails is not computed unless a row comes to it.
SELECT condition, rows, same FROM unnest(ARRAY[
    'k < 0 AND small = (SELECT 1 / (count(*) - 8) FROM dim)',
    'k < 0 AND small = 1 / (SELECT 0)',
    'k < 1 AND small = 1 / (SELECT 0)'
]) AS condition, tested(condition);

-- Nor does a comparison that can overflow go ahead, although it is marked leakproof.
CREATE DOMAIN disc AS circle;
ALTER TABLE things ADD shape disc;
UPDATE things SET shape = circle(point(0, 0), CASE WHEN small IS NULL THEN 1e200 ELSE 1 END);
SELECT rows, same FROM tested('small IS NOT NULL AND shape > circle ''<(0,0),0.5>''');

-- A volatile condition sees every row.
SELECT by_page FROM tested('random() >= 0 AND small = 2');

-- A value that a volatile function changes is computed for each row.
SET test.least = 0;
SELECT rows, same FROM compare($$
    SELECT set_config('test.least', (id + 150)::text, true) FROM things JOIN dim USING (k)
    WHERE id > current_setting('test.least')::integer$$);

-- Each scan has its own values, beside a placement too.
SELECT * FROM compare_each(
    'rescans', 'SELECT (SELECT sum(id) FROM things t JOIN dim USING (k) WHERE small = g AND code > ''x'' || (g - 1))
                FROM generate_series(0, 6) g',
    'arrays', 'SELECT (SELECT sum(id) FROM things t JOIN dim USING (k) WHERE small = ANY (a))
               FROM (VALUES (''{1, 2}''::integer[]), (NULL), (''{4}'')) v (a)',
    'groups', 'SELECT g.* FROM dim JOIN (SELECT k, count(*) FROM things WHERE word <> '''' AND small > 0 GROUP BY k) g USING (k)');

-- The settings turn it off.
SET bloomtype.enable_plan_changes = off;
SELECT by_page FROM tested('small = 2');
RESET bloomtype.enable_plan_changes;
SET bloomtype.enable_batch_scan = off;
SELECT by_page FROM tested('small = 2');
RESET bloomtype.enable_batch_scan;

-- No condition goes ahead of row security.
CREATE ROLE regress_bloomtype_tenant;
GRANT SELECT ON things TO regress_bloomtype_tenant;
ALTER TABLE things ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON things USING (k = current_setting('cpu_tuple_cost')::integer);
SET ROLE regress_bloomtype_tenant;
SELECT * FROM tested('amount > 1');
RESET ROLE;
ALTER POLICY own ON things USING (k % 10 = 0);
SET ROLE regress_bloomtype_tenant;
SELECT * FROM tested('amount > 1');
RESET ROLE;
DROP OWNED BY regress_bloomtype_tenant;
DROP ROLE regress_bloomtype_tenant;
