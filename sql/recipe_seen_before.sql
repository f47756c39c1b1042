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

-- Only a shard that gets a new key is rewritten.
CREATE TABLE before AS SELECT shard, ctid AS place FROM seen;
SELECT count(*) FILTER (WHERE is_new) FROM mark_seen('{a, b, c, d, e}');
SELECT shard = seen_shard('e') AS rewritten FROM seen JOIN before USING (shard) WHERE seen.ctid <> place;

-- Ten batches of 2,000 keys, which repeat within batches and across them.
CREATE TABLE stream AS
SELECT n, n / 2000 AS batch, 'key ' || n * n % 14983 AS key FROM generate_series(0, 19999) AS n;
CREATE VIEW audited_ingest AS
SELECT count(*) AS keys, count(*) FILTER (WHERE is_first) AS firsts,
       count(*) FILTER (WHERE is_new AND NOT is_first) AS let_in_twice,
       count(*) FILTER (WHERE is_first AND NOT is_new) AS lost
FROM (SELECT batch, array_agg(key ORDER BY n) AS keys FROM stream GROUP BY batch ORDER BY batch) AS batches,
     mark_seen(keys) AS marked,
     (SELECT n, key, n = min(n) OVER (PARTITION BY key) AS is_first FROM stream) AS exact
WHERE n = batch * 2000 + place - 1 AND exact.key = marked.key;
TABLE audited_ingest;


-- Filters lie in their rows, and a batch that changes most of them moves none to another page.
VACUUM FULL seen;
CREATE TABLE placed AS SELECT shard, ctid AS place FROM seen;
SELECT count(*) FROM mark_seen(ARRAY(SELECT 'more ' || generate_series(1, 10000)));
SELECT count(*) FILTER (WHERE seen.ctid <> place) > 3000 AS most_changed,
       count(*) FILTER (WHERE (seen.ctid::text::point)[0] <> (place::text::point)[0]) AS moved,
       (SELECT pg_relation_size(reltoastrelid) FROM pg_class WHERE oid = 'seen'::regclass) AS out_of_line
FROM seen JOIN placed USING (shard);

-- Running the file again forgets nothing.
\set ECHO none
\i examples/recipes/seen_before.sql
\set ECHO all
SELECT count(*) FILTER (WHERE is_new) FROM mark_seen(ARRAY(SELECT key FROM stream));

-- A missing shard is an error, and its keys are not dropped in silence.
\set VERBOSITY sqlstate
DELETE FROM seen WHERE shard = seen_shard('a');
SELECT * FROM mark_seen('{a}');
SELECT * FROM mark_seen('{a, b}');
\set VERBOSITY default

-- The same stream in a recipe planned for 8 shards of 20 keys, which it outgrows 47 times.
-- A plan that is kept from so small a table would scan all of it for each key.
SET enable_seqscan = off;
SET jit = off;
\set recipe `cat examples/recipes/seen_before.sql`
CREATE SCHEMA small;
SET search_path = small, public;
\set ECHO none
SELECT replace(replace(:'recipe', '4096', '8'), '280', '20') \gexec
\set ECHO all

-- Sends the stream in calls of "size" keys.
CREATE FUNCTION ingest(size integer, OUT keys bigint, OUT firsts bigint, OUT let_in_twice bigint, OUT lost bigint)
LANGUAGE sql AS $$
    SELECT count(*), count(*) FILTER (WHERE is_first),
           count(*) FILTER (WHERE is_new AND NOT is_first), count(*) FILTER (WHERE is_first AND NOT is_new)
    FROM (SELECT n / size AS call, array_agg(key ORDER BY n) AS keys FROM stream GROUP BY 1 ORDER BY 1) AS calls
    CROSS JOIN mark_seen(keys) AS marked
    JOIN (SELECT n, key, n = min(n) OVER (PARTITION BY key) AS is_first FROM stream) AS exact
        ON n = call * size + place - 1 AND exact.key = marked.key
$$;

-- Just the full shards have children, and these cover the keys of their parent.
CREATE VIEW levels AS
SELECT count(DISTINCT shards) > 2 AS several,
       bool_and((room <= 0) = (SELECT count(*) = seen_fanout(s.shards) FROM seen AS c
                               WHERE c.shards = s.shards * seen_fanout(s.shards)
                                 AND c.shard / seen_fanout(s.shards) = s.shard)) AS split_when_full
FROM seen AS s;

BEGIN;
SELECT * FROM ingest(1);
TABLE levels;
SELECT count(*) FILTER (WHERE is_new) AS new_in_a_batch FROM mark_seen(ARRAY(SELECT key FROM stream));
ROLLBACK;
BEGIN;
SELECT * FROM ingest(7);
TABLE levels;
ROLLBACK;
BEGIN;
SELECT * FROM ingest(500);
TABLE levels;
SELECT count(*) FILTER (WHERE is_new) AS new_alone FROM stream, mark_seen(ARRAY[stream.key]) WHERE n % 10 = 0;
ROLLBACK;

-- Loose filters lose some new keys, at under twice their rate however many levels there are.
UPDATE seen SET f = bloom_empty(0.02, 20, 'text');
SELECT keys, let_in_twice, lost BETWEEN 1 AND 0.04 * firsts AS loses_few FROM ingest(5);
SELECT DISTINCT shards, target_fpr FROM seen, bloom_info(f) WHERE shards < 500 ORDER BY 1;

-- The table of 0.1.0 is converted, and its writers go on with the rights that they had.
CREATE SCHEMA converted;
SET search_path = converted, public;
\set ECHO none
\i test/frozen/0.1.0/examples/seen_before.sql
\set ECHO all
CREATE ROLE regress_seen_writer;
GRANT USAGE ON SCHEMA converted TO regress_seen_writer;
GRANT SELECT, UPDATE ON seen TO regress_seen_writer;
SELECT count(*) FILTER (WHERE is_new) FROM mark_seen(ARRAY(SELECT 'old ' || generate_series(1, 3000)));
\set ECHO none
\i examples/recipes/seen_before.sql
\set ECHO all
SELECT shards, count(*), max(room) FROM seen GROUP BY 1 ORDER BY 1;
UPDATE seen SET room = 1 WHERE room > 0;
SET ROLE regress_seen_writer;
SELECT count(*), bool_and(is_new = (place > 3000)) FROM mark_seen(ARRAY(SELECT 'old ' || generate_series(1, 4000)));
SELECT count(*), bool_and(is_new = (n > 4000)) FROM generate_series(2901, 4100) AS n, mark_seen(ARRAY['old ' || n]);
RESET ROLE;
DROP OWNED BY regress_seen_writer;
DROP ROLE regress_seen_writer;
