-- A list of revoked tokens: an exact table, and cuckoo filters of it that are small enough to copy
-- to other servers. docs/recipes.md explains. Run this file, then:
--
--     INSERT INTO revoked_tokens VALUES ($1, $2) ON CONFLICT DO NOTHING;
--     SELECT is_revoked($1);
--     DELETE FROM revoked_tokens WHERE expires_at < now();
--
-- To remove a key that was never added, or to remove one twice, can hide another. Here a key leaves
-- its filter only as its row leaves the table, so a retried DELETE removes nothing.
--
-- The file is one statement. Run again, or over the tables of 0.1.0, it keeps the tokens and builds
-- their filters anew, with room for at least half as many again.

DO $install$
DECLARE
    -- A change rewrites a whole filter, so each is made for 500 tokens, in about a kilobyte. This
    -- many shards make room for a million tokens. More tokens still fit.
    shards integer := 2048;
    old_grants aclitem[];
    privilege record;
BEGIN

-- An older snapshot would miss the tokens that were revoked before the lock was had.
IF current_setting('transaction_isolation') <> 'read committed' THEN
    RAISE invalid_transaction_state USING MESSAGE = 'this file must run at READ COMMITTED';
END IF;

CREATE TABLE IF NOT EXISTS revoked_tokens (token uuid PRIMARY KEY, expires_at timestamptz NOT NULL);
LOCK revoked_tokens IN SHARE ROW EXCLUSIVE MODE;
SELECT greatest(shards, count(*) * 3 / 2 / 500) INTO shards FROM revoked_tokens;

CREATE OR REPLACE FUNCTION no_revocations() RETURNS cuckoo IMMUTABLE RETURN cuckoo_empty(0.001, 500, 'uuid');

EXECUTE format($$
    CREATE OR REPLACE FUNCTION revocation_shard(token uuid) RETURNS integer IMMUTABLE PARALLEL SAFE
    RETURN bloom_shard(token, %s, 'uuid')
$$, shards);

-- "shard_count" tells a copy how to find a token's shard. Each page keeps space for a second version
-- of all its rows, so that even a batch is HOT.
CREATE TABLE IF NOT EXISTS revocation_shards (
    shard integer PRIMARY KEY, shard_count integer NOT NULL, f cuckoo NOT NULL
) WITH (fillfactor = 50);
DELETE FROM revocation_shards;
INSERT INTO revocation_shards
SELECT shard, shards, cuckoo_add_all(no_revocations(), tokens)
FROM generate_series(0, shards - 1) AS shard
LEFT JOIN (SELECT revocation_shard(token), array_agg(token) FROM revoked_tokens GROUP BY 1)
    AS revoked (shard, tokens) USING (shard);
ANALYZE revocation_shards;

-- Exact. Beside the table, no filter is quicker than its primary key. PL/pgSQL keeps the plan.
CREATE OR REPLACE FUNCTION is_revoked(token uuid) RETURNS boolean
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM FROM revoked_tokens AS r WHERE r.token = is_revoked.token;
    RETURN FOUND;
END $$;

-- Writes each shard once a statement, however many of its tokens came and went. A statement locks its
-- tokens first and then its shards in ascending order, so the shards bring two statements no deadlock.
CREATE OR REPLACE FUNCTION follow_revocations() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    added uuid[] := '{}';
    removed uuid[] := '{}';
    complete boolean := true;
BEGIN
    CASE TG_OP
    WHEN 'INSERT' THEN
        added := ARRAY(SELECT token FROM new_rows);
    WHEN 'DELETE' THEN
        removed := ARRAY(SELECT token FROM old_rows);
    WHEN 'UPDATE' THEN
        added := ARRAY(SELECT token FROM new_rows EXCEPT SELECT token FROM old_rows);
        removed := ARRAY(SELECT token FROM old_rows EXCEPT SELECT token FROM new_rows);
    WHEN 'TRUNCATE' THEN
        UPDATE revocation_shards SET f = no_revocations();
    END CASE;

    IF cardinality(added) = 1 AND cardinality(removed) = 0 THEN
        UPDATE revocation_shards SET f = cuckoo_add(f, added[1]) WHERE shard = revocation_shard(added[1]);
        complete := FOUND;
    ELSIF cardinality(removed) = 1 AND cardinality(added) = 0 THEN
        UPDATE revocation_shards SET f = cuckoo_remove(f, removed[1]) WHERE shard = revocation_shard(removed[1]);
        complete := FOUND;
    ELSIF cardinality(added) + cardinality(removed) > 0 THEN
        WITH batch AS (
            SELECT revocation_shard(token) AS shard,
                   array_agg(token) FILTER (WHERE came) AS came, array_agg(token) FILTER (WHERE NOT came) AS went
            FROM (SELECT unnest(added), true UNION ALL SELECT unnest(removed), false) AS change (token, came)
            GROUP BY 1 ORDER BY 1
        ), locked AS MATERIALIZED (
            SELECT batch.* FROM batch,
                LATERAL (SELECT FROM revocation_shards AS s WHERE s.shard = batch.shard FOR UPDATE) AS held
        ), stored AS (
            UPDATE revocation_shards AS s SET f = cuckoo_add_all(cuckoo_remove_all(f, went), came)
            FROM locked WHERE s.shard = locked.shard RETURNING true
        )
        SELECT (SELECT count(*) FROM stored) = (SELECT count(*) FROM batch) INTO complete;
    END IF;

    -- A snapshot from before the filters were built does not have their rows.
    IF NOT complete THEN
        RAISE serialization_failure USING MESSAGE = 'a row of "revocation_shards" is missing or too new',
            HINT = 'Retry the transaction. If it fails again, run revocation_list.sql to build the filters anew.';
    END IF;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER inserted AFTER INSERT ON revoked_tokens REFERENCING NEW TABLE AS new_rows
FOR EACH STATEMENT EXECUTE FUNCTION follow_revocations();
CREATE OR REPLACE TRIGGER deleted AFTER DELETE ON revoked_tokens REFERENCING OLD TABLE AS old_rows
FOR EACH STATEMENT EXECUTE FUNCTION follow_revocations();
CREATE OR REPLACE TRIGGER updated AFTER UPDATE ON revoked_tokens
REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows
FOR EACH STATEMENT EXECUTE FUNCTION follow_revocations();
CREATE OR REPLACE TRIGGER truncated AFTER TRUNCATE ON revoked_tokens
FOR EACH STATEMENT EXECUTE FUNCTION follow_revocations();

-- Transactions of several statements can lock shards in any order, so writers take turns from before
-- they lock anything. If no transaction writes twice, you may disable the trigger; it then stays so.
CREATE OR REPLACE FUNCTION lock_revocations() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_catalog.pg_advisory_xact_lock(TG_RELID::integer, 0);
    RETURN NULL;
END $$;

IF NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = 'revoked_tokens'::regclass AND tgname = 'writing') THEN
    CREATE TRIGGER writing BEFORE INSERT OR UPDATE OR DELETE ON revoked_tokens
    FOR EACH STATEMENT EXECUTE FUNCTION lock_revocations();
END IF;

-- In 0.1.0 revocation_filter was a table. Whoever could use it can use what replaces it.
SELECT coalesce(relacl, acldefault('r', relowner)) INTO old_grants FROM pg_class
WHERE oid = to_regclass(format('%I.revocation_filter', current_schema)) AND relkind = 'r';
IF FOUND THEN
    -- DROP would take it out of its publications unasked, and their copies would miss every later token.
    IF EXISTS (SELECT FROM pg_publication_tables
               WHERE schemaname = current_schema AND tablename = 'revocation_filter') THEN
        RAISE dependent_objects_still_exist USING MESSAGE = 'table "revocation_filter" is published',
            HINT = 'Stop using its copies, take it out of the publication, and publish "revocation_shards" afterwards.';
    END IF;
    DROP TABLE revocation_filter;
END IF;

-- The whole list as one value, which is built when it is read. The NULL keeps the rate of an empty one.
CREATE OR REPLACE VIEW revocation_filter AS
SELECT true AS only_row, cuckoo_agg(token, 0.001) AS f
FROM (SELECT token FROM revoked_tokens UNION ALL SELECT NULL) AS tokens;

FOR privilege IN SELECT * FROM aclexplode(old_grants) WHERE privilege_type IN ('SELECT', 'UPDATE') LOOP
    EXECUTE format('GRANT %s ON revocation_shards, revocation_filter TO %s', privilege.privilege_type,
                   CASE privilege.grantee WHEN 0 THEN 'PUBLIC' ELSE privilege.grantee::regrole::text END);
END LOOP;

END $install$;
