-- "Seen before?" against the exact first occurrences.
\set ECHO none
\i examples/seen_before.sql
\set ECHO all
SELECT * FROM mark_seen(ARRAY['a', 'b', 'a', NULL, '', 'A']) ORDER BY place;
SELECT * FROM mark_seen(ARRAY['b', 'c']) ORDER BY place;
SELECT count(*) FROM (SELECT mark_seen('{}') UNION ALL SELECT mark_seen(NULL)) AS nothing;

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

-- Filters that are loose and far too small grow and lose some new keys, but let none in twice.
UPDATE seen SET f = bloom_empty(0.02, 10, 'text');
SELECT keys, let_in_twice, lost BETWEEN 1 AND 0.04 * firsts AS loses_few FROM audited_ingest;
SELECT min(layers) > 1 AS grown FROM seen, bloom_info(f);
