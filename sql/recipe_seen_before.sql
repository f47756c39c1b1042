-- "Seen before?" against the exact first occurrences.
\set ECHO none
\i examples/recipes/seen_before.sql
\set ECHO all
SELECT * FROM mark_seen(ARRAY['a', 'b', 'a', NULL, '', 'A']) ORDER BY place;
SELECT * FROM mark_seen(ARRAY['b', 'c']) ORDER BY place;
SELECT count(*) FROM (SELECT mark_seen('{}') UNION ALL SELECT mark_seen(NULL)) AS nothing;

SELECT m.* FROM (VALUES ('{x}'::text[]), ('{x}'), ('{NULL}'), ('[5:5]={y}'), ('{{y}}'), ('{{z,x},{z,w}}')) AS v (keys),
                LATERAL (SELECT * FROM mark_seen(keys) ORDER BY place) AS m;

-- A batch that rolls back was not seen.
BEGIN;
SELECT is_new FROM mark_seen('{d}');
ROLLBACK;
SELECT is_new FROM mark_seen('{d}');

-- Keys that are too long for a B-tree, and differ only at their ends.
SELECT place, is_new
FROM (SELECT string_agg(md5(n::text), '') AS long FROM generate_series(1, 1000) AS n) AS s,
     mark_seen(ARRAY[long || 'a', long || 'b', long || 'a']) ORDER BY place;

-- A bloom of these keys, made for 280 at a rate of one in a million, reports the last key too.
SELECT count(*) FILTER (WHERE is_new)
FROM mark_seen(ARRAY(SELECT n::text FROM generate_series(1, 1130000) AS n WHERE bloom_shard(n::text, 4096, 'text') = 3204));
SELECT * FROM mark_seen('{10394421}');

-- A stream of keys, which repeat within calls and across them, is sent in calls of "size" keys.
CREATE TABLE stream AS SELECT n, 'key ' || n * n % 14983 AS key FROM generate_series(0, 19999) AS n;
CREATE FUNCTION ingest(size integer, OUT keys bigint, OUT firsts bigint, OUT let_in_twice bigint, OUT lost bigint)
LANGUAGE sql AS $$
    SELECT count(*), count(*) FILTER (WHERE is_first),
           count(*) FILTER (WHERE is_new AND NOT is_first), count(*) FILTER (WHERE is_first AND NOT is_new)
    FROM (SELECT n / size AS call, array_agg(key ORDER BY n) AS keys FROM stream GROUP BY 1 ORDER BY 1) AS calls
    CROSS JOIN mark_seen(keys) AS marked
    JOIN (SELECT n, key, n = min(n) OVER (PARTITION BY key) AS is_first FROM stream) AS exact
        ON n = call * size + place - 1 AND exact.key = marked.key
$$;
SET jit = off;
BEGIN;
SELECT * FROM ingest(1);
ROLLBACK;
BEGIN;
SELECT * FROM ingest(7);
ROLLBACK;
SET session_replication_role = replica;
SELECT * FROM ingest(2000);
RESET session_replication_role;
SELECT count(*) FILTER (WHERE is_new) FROM mark_seen(ARRAY(SELECT key FROM stream));

-- A key that is deleted is new again.
DELETE FROM seen WHERE key = 'a';
SELECT * FROM mark_seen('{a, b}') ORDER BY place;

-- A caller needs only to insert.
CREATE ROLE regress_seen_writer;
GRANT INSERT ON seen TO regress_seen_writer;
SET ROLE regress_seen_writer;
SELECT * FROM mark_seen('{b, e}') ORDER BY place;
RESET ROLE;
DROP OWNED BY regress_seen_writer;
DROP ROLE regress_seen_writer;
