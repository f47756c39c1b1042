-- Today's recipes, run over the tables and values of 0.1.0, keep every key and take more.

SET client_min_messages = warning;

SET search_path = seen_before, public;
\i examples/recipes/seen_before.sql
SELECT 'converted seen_before: a batch', count(*) = 400 AND bool_and(is_new = (place > 300))
FROM mark_seen(ARRAY(SELECT 'key ' || generate_series(1, 400)));
SELECT 'converted seen_before: single keys', count(*) = 500 AND bool_and(is_new = (n > 400))
FROM generate_series(1, 500) n, mark_seen(ARRAY['key ' || n]);

SET search_path = revocation_list, public;
\i examples/recipes/revocation_list.sql
DELETE FROM revoked_tokens WHERE expires_at <= to_timestamp(300);
INSERT INTO revoked_tokens SELECT md5(n::text)::uuid, to_timestamp(n) FROM generate_series(601, 1500) n;
SELECT 'converted revocation_list',
       count(*) = 2000 AND bool_and(is_revoked(token) = revoked AND (f @> token) = revoked)
FROM (SELECT md5(n::text)::uuid, n BETWEEN 301 AND 1500 FROM generate_series(1, 2000) n) t (token, revoked)
JOIN revocation_shards ON shard = revocation_shard(token);
SELECT 'converted revocation_list: one value', bool_and((SELECT f FROM revocation_filter) @> token)
FROM revoked_tokens;
