-- No trigger sees a filled table become part of the revocation list. A copy must not clear its tokens.
\set ECHO none
\set recipe `sed s/2048/4/ examples/recipes/revocation_list.sql`
\set VERBOSITY terse
SET client_min_messages = warning;
CREATE SCHEMA copy;
SET search_path = copy, public;
\i examples/recipes/revocation_copy.sql
RESET search_path;
\set ECHO all
CREATE FUNCTION tokens(first integer, last integer) RETURNS TABLE (token uuid, expires_at timestamptz)
LANGUAGE sql AS 'SELECT md5(n::text)::uuid, to_timestamp(n) FROM generate_series(first, last) AS n';

-- Refreshes the copy. It must clear no revoked token, and should clear most others.
CREATE FUNCTION audit(OUT revoked bigint, OUT missed bigint, OUT clears_others boolean) LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM copy.revocation_shards;
    INSERT INTO copy.revocation_shards TABLE public.revocation_shards;
    SELECT count(*), count(*) FILTER (WHERE NOT copy.may_be_revoked(token)), NOT copy.may_be_revoked(md5('')::uuid)
    INTO revoked, missed, clears_others FROM tokens(1, 100) WHERE is_revoked(token);
END $$;

-- A partitioned list has no filters.
CREATE TABLE revoked_tokens (token uuid PRIMARY KEY, expires_at timestamptz NOT NULL) PARTITION BY LIST (token);
\set ECHO none
:recipe
\set ECHO all
CREATE TABLE part (LIKE revoked_tokens INCLUDING ALL);
INSERT INTO part SELECT * FROM tokens(1, 10);
ALTER TABLE revoked_tokens ATTACH PARTITION part DEFAULT;
INSERT INTO revoked_tokens SELECT * FROM tokens(11, 20);
INSERT INTO part SELECT * FROM tokens(21, 30);
DELETE FROM revoked_tokens WHERE expires_at <= to_timestamp(5);
SELECT * FROM audit();
DROP TABLE revoked_tokens CASCADE;

-- A plain list takes no child that has a token, even if its constraints are made to match.
\set ECHO none
:recipe
\set ECHO all
INSERT INTO revoked_tokens SELECT * FROM tokens(1, 10);
CREATE TABLE child (LIKE revoked_tokens);
INSERT INTO child SELECT * FROM tokens(11, 20);
SELECT format('ALTER TABLE child ADD CONSTRAINT %I %s NOT VALID', conname, replace(pg_get_constraintdef(oid), 'NOT VALID', ''))
FROM pg_constraint WHERE conrelid = 'revoked_tokens'::regclass AND contype = 'c' ORDER BY conname
\set ECHO none
\gexec
\set ECHO all
ALTER TABLE child INHERIT revoked_tokens;
ALTER TABLE child VALIDATE CONSTRAINT own_rows;
SELECT * FROM audit();

-- One that had a child before the file was run has no filters.
ALTER TABLE revoked_tokens DROP CONSTRAINT own_rows;
ALTER TABLE child INHERIT revoked_tokens;
\set ECHO none
:recipe
\set ECHO all
SELECT * FROM audit();
