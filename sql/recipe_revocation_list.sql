-- A revocation filter follows its table through every kind of write.
\set ECHO none
\i examples/revocation_list.sql
\set ECHO all
CREATE FUNCTION token(n integer) RETURNS uuid IMMUTABLE RETURN md5(n::text)::uuid;
CREATE PROCEDURE revoke_tokens(first integer, last integer)
BEGIN ATOMIC
    INSERT INTO revoked_tokens
    SELECT token(n), to_timestamp(n) FROM generate_series(first, last) AS n ON CONFLICT DO NOTHING;
END;
CREATE VIEW audited_revocations AS
SELECT count(r.token) AS revoked, count(r.token) FILTER (WHERE NOT f @> r.token) AS hidden,
       count(*) FILTER (WHERE is_revoked(token(n)) <> (r.token IS NOT NULL)) AS wrong
FROM revocation_filter, generate_series(1, 4000) AS n LEFT JOIN revoked_tokens AS r ON r.token = token(n);

-- Small and loose, so that it grows, and a removal too many would hide some token.
UPDATE revocation_filter SET f = cuckoo_empty(0.2, 100, 'uuid');
CALL revoke_tokens(1, 2000);
CALL revoke_tokens(1001, 3000);
TABLE audited_revocations;

DELETE FROM revoked_tokens WHERE expires_at <= to_timestamp(1000);
DELETE FROM revoked_tokens WHERE expires_at <= to_timestamp(1000);
DELETE FROM revoked_tokens WHERE token = token(3999);
TABLE audited_revocations;

-- The same retry, made straight on the filter, does hide tokens.
SELECT count(*) > 0 AS hides
FROM revoked_tokens
WHERE NOT (SELECT cuckoo_remove_all(f, ARRAY(SELECT token(generate_series(1, 1000)))) FROM revocation_filter) @> token;

UPDATE revoked_tokens SET token = token(extract(epoch FROM expires_at)::integer + 2000)
WHERE expires_at <= to_timestamp(1500);
INSERT INTO revoked_tokens SELECT token(n), 'infinity' FROM generate_series(3401, 3600) AS n
ON CONFLICT (token) DO UPDATE SET expires_at = excluded.expires_at;
WITH gone AS (DELETE FROM revoked_tokens WHERE expires_at = 'infinity' RETURNING token)
INSERT INTO revoked_tokens SELECT token, 'epoch' FROM gone;
BEGIN;
DELETE FROM revoked_tokens;
ROLLBACK;
TABLE audited_revocations;

-- A write that changes no token leaves the filter's row alone.
SELECT ctid AS place FROM revocation_filter \gset
UPDATE revoked_tokens SET expires_at = expires_at + interval '1 day';
CALL revoke_tokens(2001, 2100);
SELECT ctid = :'place' AS untouched FROM revocation_filter;

-- Each token was in the filter exactly once.
DELETE FROM revoked_tokens;
SELECT count(*) AS left_over FROM revocation_filter, generate_series(1, 4000) AS n WHERE f @> token(n);

CALL revoke_tokens(1, 10);
TRUNCATE revoked_tokens;
SELECT f = no_revocations() AS emptied, is_revoked(NULL) FROM revocation_filter;
