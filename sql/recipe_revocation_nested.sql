-- The revocation list hides no token when one write runs inside another.
\set ECHO none
\set recipe `sed s/2048/4/ examples/recipes/revocation_list.sql | sed 's/0.001, 500/0.05, 20/'`
:recipe
\set ECHO all
CREATE FUNCTION tokens(first integer, last integer, expires_at timestamptz) RETURNS SETOF revoked_tokens
LANGUAGE sql AS 'SELECT md5(n::text)::uuid, expires_at FROM generate_series(first, last) AS n';
CREATE FUNCTION purge() RETURNS void LANGUAGE sql AS 'DELETE FROM revoked_tokens WHERE expires_at < now()';
CREATE FUNCTION purge_trigger() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM purge(); RETURN NULL; END';

-- "spare" says whether the filters have more fingerprints than there are tokens.
CREATE VIEW audit AS
SELECT count(*) AS revoked, count(*) FILTER (WHERE (f @> token) IS NOT TRUE) AS hidden,
       (SELECT sum(cuckoo_cardinality(f)) FROM revocation_shards) > count(*) AS spare
FROM revoked_tokens LEFT JOIN revocation_shards ON shard = revocation_shard(token);

-- The filters have grown, and their rate is high, so a token that leaves too soon often takes another's place.
INSERT INTO revoked_tokens SELECT * FROM tokens(1, 500, 'infinity');
SELECT min((cuckoo_info(f)).layers) > 1 AS grown FROM revocation_shards;

-- A trigger deletes tokens before the statement that inserted them has ended.
BEGIN;
CREATE TRIGGER expired AFTER INSERT ON revoked_tokens EXECUTE FUNCTION purge_trigger();
INSERT INTO revoked_tokens SELECT * FROM tokens(1001, 2000, '-infinity');
TABLE audit;
ROLLBACK;

-- So does a function in the statement. The next statement does not remove those tokens again.
BEGIN;
WITH added AS (INSERT INTO revoked_tokens SELECT * FROM tokens(1001, 2000, '-infinity') RETURNING token)
SELECT count(*), purge() FROM added;
INSERT INTO revoked_tokens SELECT * FROM tokens(501, 510, 'infinity');
TABLE audit;
ROLLBACK;

-- A nested deletion that is rolled back removes nothing.
BEGIN;
CREATE FUNCTION undone() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM revoked_tokens;
    RAISE 'undo';
EXCEPTION WHEN raise_exception THEN
    RETURN NULL;
END $$;
CREATE TRIGGER expired AFTER INSERT ON revoked_tokens EXECUTE FUNCTION undone();
INSERT INTO revoked_tokens SELECT * FROM tokens(501, 510, 'infinity');
TABLE audit;
ROLLBACK;

-- Many nested deletions all take effect, and none goes through all the tokens of those before it.
BEGIN;
CREATE FUNCTION forget(n integer) RETURNS integer LANGUAGE sql AS $$
    DELETE FROM revoked_tokens WHERE token = md5(n::text)::uuid;
    SELECT length(current_setting('revocation_list.removed_' || 'revoked_tokens'::regclass::oid));
$$;
WITH added AS (INSERT INTO revoked_tokens SELECT * FROM tokens(501, 1000, 'infinity') RETURNING token)
SELECT max(forget(n)) < 10000 AS is_bounded FROM generate_series(251, 750) AS n WHERE (SELECT count(*) FROM added) > 0;
TABLE audit;
WITH added AS (INSERT INTO revoked_tokens SELECT * FROM tokens(1001, 1001, 'infinity') RETURNING token)
SELECT forget(1001) > 0 AS put_off FROM added;
TABLE audit;
ROLLBACK;

-- Nor do the writes that follow one large nested deletion each read its tokens.
BEGIN;
CREATE FUNCTION purge_and_measure() RETURNS integer LANGUAGE sql AS $$
    SELECT purge();
    SELECT length(current_setting('revocation_list.removed_' || 'revoked_tokens'::regclass::oid));
$$;
WITH added AS (INSERT INTO revoked_tokens SELECT * FROM tokens(501, 1000, '-infinity') RETURNING token)
SELECT count(*), purge_and_measure() < 10000 AS is_bounded FROM added;
TABLE audit;
ROLLBACK;

-- Two foreign keys update each row in turn, and the statement trigger gets both changes together.
BEGIN;
CREATE TABLE sessions (token uuid PRIMARY KEY, expires_at timestamptz);
INSERT INTO sessions TABLE revoked_tokens;
CREATE TABLE terms (expires_at timestamptz PRIMARY KEY);
INSERT INTO terms VALUES ('infinity');
ALTER TABLE revoked_tokens ADD FOREIGN KEY (token) REFERENCES sessions ON UPDATE CASCADE,
    ADD FOREIGN KEY (expires_at) REFERENCES terms ON UPDATE CASCADE;
WITH shortened AS (UPDATE terms SET expires_at = '2100-01-01') UPDATE sessions SET token = md5(token::text)::uuid;
TABLE audit;
ROLLBACK;

-- RESET ALL inside a write loses the count of statements, so the write is refused.
CREATE FUNCTION reset_all() RETURNS void LANGUAGE sql AS 'RESET ALL';
\set VERBOSITY sqlstate
WITH added AS (INSERT INTO revoked_tokens SELECT * FROM tokens(2001, 2100, 'infinity') RETURNING token)
SELECT count(*), reset_all() FROM added;
\set VERBOSITY default
TABLE audit;

-- Tokens that come through a parent enter one by one. Those that leave meanwhile stay as false positives.
CREATE TABLE parent (LIKE revoked_tokens) PARTITION BY LIST (token);
ALTER TABLE parent ATTACH PARTITION revoked_tokens DEFAULT;
BEGIN;
CREATE TRIGGER expired AFTER INSERT ON revoked_tokens FOR EACH ROW EXECUTE FUNCTION purge_trigger();
INSERT INTO parent SELECT * FROM tokens(1001, 1500, '-infinity');
TABLE audit;
ROLLBACK;

-- One statement writes both to the list and through its parent.
WITH direct AS (INSERT INTO revoked_tokens SELECT * FROM tokens(501, 510, 'infinity') RETURNING token)
INSERT INTO parent SELECT t.* FROM tokens(511, 520, 'infinity') AS t WHERE EXISTS (TABLE direct);
TABLE audit;
