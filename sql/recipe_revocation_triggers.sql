-- Where the revocation list's statement triggers do not fire, its filters are right or the write is refused.
\set ECHO none
\set recipe `sed s/2048/4/ examples/recipes/revocation_list.sql`
:recipe
\set ECHO all
SET client_min_messages = warning;
CREATE FUNCTION token(n integer) RETURNS uuid IMMUTABLE RETURN md5(n::text)::uuid;
CREATE FUNCTION tokens(first integer, last integer) RETURNS TABLE (token uuid, expires_at timestamptz)
LANGUAGE sql AS 'SELECT token(n), to_timestamp(n) FROM generate_series(first, last) AS n';

-- "spare" counts the fingerprints that no token accounts for.
CREATE VIEW audit AS
SELECT count(*) AS revoked, count(*) FILTER (WHERE (f @> token) IS NOT TRUE) AS hidden,
       (SELECT sum(cuckoo_cardinality(f)) FROM revocation_shards) - count(*) AS spare
FROM revoked_tokens LEFT JOIN revocation_shards ON shard = revocation_shard(token);

-- A load that turns ordinary triggers off.
SET session_replication_role = replica;
INSERT INTO revoked_tokens SELECT * FROM tokens(1, 50);
TRUNCATE revoked_tokens;
INSERT INTO revoked_tokens SELECT * FROM tokens(1, 100);
INSERT INTO revoked_tokens SELECT * FROM tokens(91, 110) ON CONFLICT (token) DO UPDATE SET expires_at = 'infinity';
UPDATE revoked_tokens SET token = token(1000) WHERE token = token(1);
DELETE FROM revoked_tokens WHERE expires_at <= to_timestamp(10);
RESET session_replication_role;
TABLE audit;

-- Writes that name a parent, mixed with ones that name the list and with one that fails.
CREATE TABLE parent (LIKE revoked_tokens) PARTITION BY LIST (token);
ALTER TABLE parent ATTACH PARTITION revoked_tokens DEFAULT;
BEGIN;
INSERT INTO revoked_tokens SELECT * FROM tokens(201, 210);
INSERT INTO parent SELECT * FROM tokens(211, 220);
DO $$ BEGIN INSERT INTO revoked_tokens SELECT * FROM tokens(201, 201); EXCEPTION WHEN unique_violation THEN END $$;
UPDATE parent SET token = token(1001) WHERE token = token(201);
UPDATE parent SET expires_at = expires_at + interval '1 s' WHERE token = token(202);
DELETE FROM parent WHERE expires_at <= to_timestamp(15);
COMMIT;
ALTER TABLE parent DETACH PARTITION revoked_tokens;
TABLE audit;

-- A foreign key deletes the tokens one by one, within a statement on another table.
CREATE TABLE expiries AS SELECT DISTINCT expires_at FROM revoked_tokens;
ALTER TABLE expiries ADD PRIMARY KEY (expires_at);
ALTER TABLE revoked_tokens ADD FOREIGN KEY (expires_at) REFERENCES expiries ON DELETE CASCADE;
BEGIN;
DELETE FROM expiries WHERE expires_at <= to_timestamp(20);
SELECT revocation_statements('revoked_tokens', 0);
COMMIT;
DROP TABLE expiries CASCADE;
TABLE audit;

-- A child table has no triggers.
\set VERBOSITY terse
CREATE TABLE child () INHERITS (revoked_tokens);
INSERT INTO child SELECT * FROM tokens(301, 310);
DROP TABLE child;

-- With the triggers disabled, no token can come. One that goes leaves a false positive.
BEGIN;
INSERT INTO revoked_tokens SELECT * FROM tokens(301, 310);
ALTER TABLE revoked_tokens DISABLE TRIGGER ALL;
INSERT INTO revoked_tokens SELECT * FROM tokens(311, 320);
ROLLBACK;
ALTER TABLE revoked_tokens DISABLE TRIGGER ALL;
UPDATE revoked_tokens SET token = token(1002) WHERE token = token(21);
DELETE FROM revoked_tokens WHERE token = token(21);
TABLE audit;

-- Enabled in the usual way, they serve ordinary sessions only.
ALTER TABLE revoked_tokens ENABLE TRIGGER ALL;
INSERT INTO revoked_tokens SELECT * FROM tokens(301, 310);
SET session_replication_role = replica;
INSERT INTO revoked_tokens SELECT * FROM tokens(311, 320);
\set ECHO none
:recipe
\set ECHO all
INSERT INTO revoked_tokens SELECT * FROM tokens(311, 320);
RESET session_replication_role;
TABLE audit;

-- Whichever one trigger is disabled, a token is added and removed once, or the write fails.
CREATE FUNCTION write_without(trigger name, OUT refused boolean, OUT hidden bigint, OUT spare bigint)
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('ALTER TABLE revoked_tokens DISABLE TRIGGER %I', trigger);
    INSERT INTO revoked_tokens SELECT * FROM tokens(401, 410);
    UPDATE revoked_tokens SET token = token(1003) WHERE token = token(401);
    DELETE FROM revoked_tokens WHERE expires_at <= to_timestamp(30);
    SELECT a.hidden, a.spare INTO hidden, spare FROM audit AS a;
    RAISE 'undo';
EXCEPTION WHEN raise_exception OR object_not_in_prerequisite_state THEN
    refused := SQLERRM <> 'undo';
END $$;
SELECT tgname, written.*
FROM (SELECT tgname FROM pg_trigger WHERE tgrelid = 'revoked_tokens'::regclass ORDER BY 1) AS triggers,
     write_without(tgname) AS written;

-- Filters that came from a list with another number of shards take no token.
UPDATE revocation_shards SET shard_count = 5;
INSERT INTO revoked_tokens SELECT * FROM tokens(401, 401);
INSERT INTO revoked_tokens SELECT * FROM tokens(401, 410);
DELETE FROM revoked_tokens WHERE token = token(22);
