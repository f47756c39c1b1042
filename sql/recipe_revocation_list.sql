-- The revocation list's filters follow its table through every kind of write.
\set ECHO none
\i examples/recipes/revocation_list.sql
CREATE SCHEMA copied;
SET search_path = copied, public;
\i examples/recipes/revocation_copy.sql
RESET search_path;
\set recipe `cat examples/recipes/revocation_list.sql`
\set ECHO all
SET client_min_messages = warning;
SET jit = off;
CREATE FUNCTION token(n integer) RETURNS uuid IMMUTABLE RETURN md5(n::text)::uuid;
CREATE PROCEDURE revoke_tokens(first integer, last integer) LANGUAGE sql AS $$
    INSERT INTO revoked_tokens
    SELECT token(n), to_timestamp(n) FROM generate_series(first, last) AS n ON CONFLICT DO NOTHING
$$;
CREATE FUNCTION audit(OUT revoked bigint, OUT hidden bigint, OUT wrong bigint) LANGUAGE sql AS $$
    SELECT count(r.token), count(r.token) FILTER (WHERE (f @> r.token) IS NOT TRUE),
           count(*) FILTER (WHERE is_revoked(token(n)) <> (r.token IS NOT NULL))
    FROM generate_series(1, 4000) AS n LEFT JOIN revoked_tokens AS r ON r.token = token(n)
    LEFT JOIN revocation_shards ON shard = revocation_shard(token(n))
$$;

-- A copy rules out nothing until it is filled, and then all but the revoked tokens.
CALL revoke_tokens(1, 2000);
CREATE VIEW asked AS
SELECT count(*) FILTER (WHERE n <= 2000) AS revoked, count(*) FILTER (WHERE n > 2000) AS good
FROM generate_series(1, 4000) AS n WHERE copied.may_be_revoked(token(n));
TABLE asked;
INSERT INTO copied.revocation_shards TABLE revocation_shards;
TABLE asked;
DELETE FROM copied.revocation_shards WHERE shard % 4 = 1;
UPDATE copied.revocation_shards SET shard_count = 7, f = no_revocations() WHERE shard % 4 = 2;
SELECT revoked, good BETWEEN 900 AND 1100 AS half_of_the_good FROM asked;

-- The whole list as one value.
SELECT count(*) FILTER (WHERE n <= 2000) AS revoked, count(*) FILTER (WHERE n > 2000) < 10 AS few_good
FROM generate_series(1, 4000) AS n WHERE (SELECT f FROM revocation_filter) @> token(n);

-- A write changes its token's shard alone, and one that changes no token changes none.
CREATE TABLE placed AS SELECT shard, ctid AS place FROM revocation_shards;
UPDATE revoked_tokens SET expires_at = expires_at + interval '1 day';
CALL revoke_tokens(1901, 2001);
SELECT shard = revocation_shard(token(2001)) AS rewritten
FROM revocation_shards AS s JOIN placed USING (shard) WHERE s.ctid <> place;

-- Without its shard, a token is refused.
DELETE FROM revocation_shards WHERE shard = revocation_shard(token(2002));
\set VERBOSITY sqlstate
CALL revoke_tokens(2002, 2002);
CALL revoke_tokens(2002, 2003);
BEGIN ISOLATION LEVEL REPEATABLE READ;
\set ECHO none
:recipe
\set ECHO all
ROLLBACK;
\set VERBOSITY default

TRUNCATE revoked_tokens;
SELECT bool_and(f = no_revocations()) AS emptied, is_revoked(NULL) FROM revocation_shards;
SELECT target_fpr, cardinality FROM revocation_filter, cuckoo_info(f);

-- Few filters, small and loose, so that they grow, and a removal too many would hide some token.
\set ECHO none
SELECT replace(:'recipe', '2048', '3') \gexec
\set ECHO all
UPDATE revocation_shards SET f = cuckoo_empty(0.2, 30, 'uuid');
CALL revoke_tokens(1, 2000);
CALL revoke_tokens(1001, 2900);
DO $$ BEGIN FOR n IN 2801..3000 LOOP CALL revoke_tokens(n, n); END LOOP; END $$;
SELECT * FROM audit();

DELETE FROM revoked_tokens WHERE expires_at <= to_timestamp(900);
DELETE FROM revoked_tokens WHERE expires_at <= to_timestamp(900);
DO $$ BEGIN FOR n IN 801..1000 LOOP DELETE FROM revoked_tokens WHERE token = token(n); END LOOP; END $$;
DELETE FROM revoked_tokens WHERE token = token(3999);
SELECT * FROM audit();

-- The same retry, made straight on the filters, does hide tokens.
SELECT count(*) > 0 AS hides
FROM (SELECT shard, cuckoo_remove_all(f, ARRAY(SELECT token(generate_series(1, 1000)))) AS f
      FROM revocation_shards OFFSET 0) AS retried
JOIN revoked_tokens ON shard = revocation_shard(token) WHERE NOT f @> token;

UPDATE revoked_tokens SET token = token(extract(epoch FROM expires_at)::integer + 2000)
WHERE expires_at <= to_timestamp(1500);
INSERT INTO revoked_tokens SELECT token(n), 'infinity' FROM generate_series(3401, 3600) AS n
ON CONFLICT (token) DO UPDATE SET expires_at = excluded.expires_at;
WITH gone AS (DELETE FROM revoked_tokens WHERE expires_at = 'infinity' RETURNING token)
INSERT INTO revoked_tokens SELECT token, 'epoch' FROM gone;
COPY revoked_tokens FROM STDIN;
c4ca4238-a0b9-2382-0dcc-509a6f75849b	infinity
\.
BEGIN;
DELETE FROM revoked_tokens;
ROLLBACK;
SELECT * FROM audit();

-- Each token was in its filter exactly once.
BEGIN;
DELETE FROM revoked_tokens;
SELECT count(*) AS left_over FROM revocation_shards, generate_series(1, 4000) AS n WHERE f @> token(n);
ROLLBACK;

-- Run again, the file makes shards for half as many tokens again: 2,101 * 1.5 / 500.
-- A trigger that was disabled stays so.
ALTER TABLE revoked_tokens DISABLE TRIGGER writing;
\set ECHO none
SELECT replace(:'recipe', '2048', '3') \gexec
\set ECHO all
SELECT count(*), min(shard_count), max(layers) FROM revocation_shards, cuckoo_info(f);
CALL revoke_tokens(3901, 4000);
SELECT * FROM audit();

SELECT tgenabled FROM pg_trigger WHERE tgname = 'writing';
