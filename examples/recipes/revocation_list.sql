-- A list of revoked tokens: an exact table, and cuckoo filters of it that are small enough to copy
-- to other servers, where revocation_copy.sql reads them. Run this file, then:
--
--     INSERT INTO revoked_tokens VALUES ($1, $2) ON CONFLICT DO NOTHING;
--     SELECT is_revoked($1);
--     DELETE FROM revoked_tokens WHERE expires_at < now();
--
-- To remove a key that was never added, or to remove one twice, can hide another. Here a key leaves
-- its filter only as its row leaves the table, so a retried DELETE removes nothing.
--
-- Copies trust the filters, so the table refuses, with SQLSTATE 55000, a token that no trigger would
-- add to them: while the triggers are disabled, or in a child table. ENABLE TRIGGER ALL leaves them off
-- for replication. The constraint "own_rows" keeps any child empty; drop it from a copy made with LIKE.
-- A list that is partitioned, or had children already, gets no filters, so copies ask about every token.
-- One that is itself a partition or a child takes its tokens one by one, which is slower.
--
-- The file is one statement. Run again, it keeps the tokens, enables the triggers fully and builds the
-- filters anew, with room for at least half as many tokens again. Writers wait meanwhile. Do that when
-- the tokens outgrow their room, since grown filters no longer fit in their pages and cost much more WAL.
--
-- A writer needs SELECT and UPDATE on "revocation_shards". Writers take turns until they commit, so that
-- they cannot deadlock, and several clients write no faster than one. If every transaction makes just one
-- INSERT, UPDATE or DELETE, let them run side by side: ALTER TABLE revoked_tokens DISABLE TRIGGER writing.
--
-- On a subscriber, run this file too, and subscribe to "revoked_tokens"; the triggers keep its own
-- filters. If "revocation_shards" is published as well, as by FOR ALL TABLES, empty it on the subscriber
-- first. The subscriber then takes the publisher's filters, and refuses local changes to its tokens.

DO $install$
DECLARE
    -- A change rewrites a whole filter, so each is made for 500 tokens, in about a kilobyte. This
    -- many shards make room for a million tokens. More tokens still fit.
    shards integer := 2048;
BEGIN

-- An older snapshot would miss the tokens that were revoked before the lock was had.
IF current_setting('transaction_isolation') <> 'read committed' THEN
    RAISE invalid_transaction_state USING MESSAGE = 'this file must run at READ COMMITTED';
END IF;

CREATE TABLE IF NOT EXISTS revoked_tokens (token uuid PRIMARY KEY, expires_at timestamptz NOT NULL);
LOCK revoked_tokens IN SHARE ROW EXCLUSIVE MODE;
SELECT greatest(shards, count(*) * 3 / 2 / 500) INTO shards FROM revoked_tokens;

-- No trigger sees a filled table become a partition or a child. So a list that has those gets no
-- filters, and a copy asks about every token. On any other, a constraint keeps children empty. Logical
-- replication gives it 0 for the table.
IF EXISTS (SELECT FROM pg_partitioned_table WHERE partrelid = 'revoked_tokens'::regclass
           UNION ALL SELECT FROM pg_inherits WHERE inhparent = 'revoked_tokens'::regclass) THEN
    RAISE WARNING 'table "revoked_tokens" is partitioned or has children, so "revocation_shards" stays empty'
        USING HINT = 'Copies of it rule out no token. Use a plain table, or copy the view "revocation_filter".';
    shards := 0;
ELSIF NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = 'revoked_tokens'::regclass AND conname = 'own_rows') THEN
    ALTER TABLE revoked_tokens ADD CONSTRAINT own_rows CHECK (tableoid IN ('revoked_tokens'::regclass, 0));
END IF;

CREATE OR REPLACE FUNCTION no_revocations() RETURNS cuckoo IMMUTABLE RETURN cuckoo_empty(0.001, 500, 'uuid');

EXECUTE format($$
    CREATE OR REPLACE FUNCTION revocation_shard_count() RETURNS integer IMMUTABLE PARALLEL SAFE RETURN %1$s;
    CREATE OR REPLACE FUNCTION revocation_shard(token uuid) RETURNS integer IMMUTABLE PARALLEL SAFE
    RETURN bloom_shard(token, %1$s, 'uuid')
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
LEFT JOIN (SELECT revocation_shard(token), array_agg(token) FROM revoked_tokens WHERE shards > 0 GROUP BY 1)
    AS revoked (shard, tokens) USING (shard);
ANALYZE revocation_shards;

-- Exact. Beside the table, no filter is quicker than its primary key. PL/pgSQL keeps the plan.
CREATE OR REPLACE FUNCTION is_revoked(token uuid) RETURNS boolean
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM FROM revoked_tokens AS r WHERE r.token = is_revoked.token;
    RETURN FOUND;
END $$;

-- Statement triggers are the quicker, but miss logical replication and writes that name a parent or a
-- partition. So a row trigger takes each row that comes while no statement on the table is under way.
-- This adds "step" to the count of those statements, in a setting that a rollback restores, and gives it.
CREATE OR REPLACE FUNCTION revocation_statements(tokens regclass, step integer) RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
    setting text := 'revocation_list.statements_' || tokens::oid;
    statements integer := coalesce(nullif(current_setting(setting, true), '')::integer, 0) + step;
BEGIN
    IF step <> 0 THEN
        PERFORM set_config(setting, greatest(statements, 0)::text, true);
    END IF;
    RETURN statements;
END $$;

-- Raises an error unless the table has all these triggers, and they fire in this session.
CREATE OR REPLACE FUNCTION require_revocation_triggers(written regclass, names name[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF cardinality(names) <> (
        SELECT count(*) FROM pg_catalog.pg_trigger WHERE tgrelid = written AND tgname = ANY (names)
        AND tgenabled IN ('A', CASE current_setting('session_replication_role') WHEN 'replica' THEN 'R' ELSE 'O' END)
    ) THEN
        RAISE object_not_in_prerequisite_state
            USING MESSAGE = format('the triggers that keep "revocation_shards" right would not fire for %s', written),
                  HINT = 'Run revocation_list.sql again to enable them. A table that inherits from the list has none.';
    END IF;
END $$;

-- Requires the row trigger of the list and of each table under it, since logical replication does not
-- tell a constraint which of them it writes. Counts the row among those that the trigger is yet to add.
CREATE OR REPLACE FUNCTION require_revocation_row_triggers(tokens regclass) RETURNS boolean
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    setting text := 'revocation_list.rows_' || tokens::oid;
    awaited integer := coalesce(nullif(current_setting(setting, true), '')::integer, 0);
BEGIN
    PERFORM set_config(setting, (awaited + 1)::text, true);
    PERFORM require_revocation_triggers(relid, '{row_written}')
    FROM (WITH RECURSIVE tree (relid) AS (
              SELECT tokens::oid UNION ALL SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = relid
          ) TABLE tree) AS tables;
    RETURN true;
END $$;

-- A list that has a parent leaves every row to the row trigger, since a write through the parent could
-- come while a statement on the list is under way.
CREATE OR REPLACE FUNCTION begin_revocations() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM require_revocation_triggers(TG_RELID, '{inserted, deleted, updated}'),
            revocation_statements(TG_RELID, (NOT EXISTS (SELECT FROM pg_inherits WHERE inhrelid = TG_RELID))::integer);
    RETURN NULL;
END $$;

-- Writes each shard once a statement, however many of its tokens came and went. A statement locks its
-- tokens first and then its shards in ascending order, so the shards bring two statements no deadlock.
CREATE OR REPLACE FUNCTION follow_revocations() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    added uuid[] := '{}';
    removed uuid[] := '{}';
    complete boolean := true;
    statements integer :=
        revocation_statements(TG_RELID, CASE WHEN TG_LEVEL = 'STATEMENT' AND TG_OP <> 'TRUNCATE' THEN -1 ELSE 0 END);
    rows_setting text := 'revocation_list.rows_' || TG_RELID;
    awaited integer := coalesce(nullif(current_setting(rows_setting, true), '')::integer, 0);
    removed_setting text := 'revocation_list.removed_' || TG_RELID;
    put_off text := nullif(current_setting(removed_setting, true), '');
BEGIN
    -- A count below zero means that "begun" did not count this statement, and the row trigger has its rows.
    -- If "begun" did count it, then the count was lost, and no trigger can tell which rows are left to it.
    IF statements < 0 AND TG_OP <> 'DELETE' THEN
        PERFORM FROM pg_trigger WHERE tgrelid = TG_RELID AND tgname = 'begun'
            AND tgenabled IN ('A', CASE current_setting('session_replication_role') WHEN 'replica' THEN 'R' ELSE 'O' END)
            AND NOT EXISTS (SELECT FROM pg_inherits WHERE inhrelid = TG_RELID);
        IF FOUND THEN
            RAISE object_not_in_prerequisite_state USING MESSAGE = 'settings were reset during a write to the tokens',
                HINT = 'Do not run RESET ALL in a function or trigger of that statement.';
        END IF;
    END IF;
    IF statements < 0 OR revocation_shard_count() = 0 THEN
        RETURN NULL;
    END IF;

    -- Filters that a subscription brings have the publisher's changes already, and would lose any others.
    -- A replication worker has no query.
    IF EXISTS (SELECT FROM pg_subscription_rel WHERE srrelid = 'revocation_shards'::regclass) THEN
        IF current_setting('session_replication_role') = 'replica' AND current_query() IS NULL THEN
            RETURN NULL;
        END IF;
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'table "revocation_shards" is kept by a subscription',
            HINT = 'Change the tokens on the publisher, or take "revocation_shards" out of the subscription.';
    END IF;

    IF TG_LEVEL = 'ROW' THEN
        added := array_remove(ARRAY[nullif(NEW.token, OLD.token)], NULL);
        removed := array_remove(ARRAY[nullif(OLD.token, NEW.token)], NULL);
    ELSIF TG_OP = 'INSERT' THEN
        added := ARRAY(SELECT token FROM new_rows);
    ELSIF TG_OP = 'DELETE' THEN
        removed := ARRAY(SELECT token FROM old_rows);
    ELSIF TG_OP = 'UPDATE' THEN
        -- Foreign keys can update a row more than once in a statement, so repeats count.
        added := ARRAY(SELECT token FROM new_rows EXCEPT ALL SELECT token FROM old_rows);
        removed := ARRAY(SELECT token FROM old_rows EXCEPT ALL SELECT token FROM new_rows);
    ELSE
        UPDATE revocation_shards SET f = no_revocations();
    END IF;

    -- A write that runs inside another can delete a token which has not entered its filter yet. So
    -- removals wait for the last statement under way. While the row trigger may have tokens to add, they
    -- are left undone, which only leaves false positives.
    IF TG_LEVEL = 'ROW' AND TG_OP <> 'DELETE' THEN
        awaited := set_config(rows_setting, greatest(awaited - 1, 0)::text, true);
    END IF;
    IF awaited > 0 THEN
        removed := '{}';
    ELSIF statements > 0 THEN
        -- Each write copies the setting, so a long list moves to a second one, and leaves a comma as its mark.
        IF removed <> '{}' THEN
            put_off := concat(put_off, ',', array_to_string(removed, ','));
            IF octet_length(put_off) > 8000 THEN
                PERFORM set_config(removed_setting || '_earlier',
                                   concat(current_setting(removed_setting || '_earlier', true), put_off), true);
                put_off := ',';
            END IF;
            PERFORM set_config(removed_setting, put_off, true);
        END IF;
        removed := '{}';
    ELSIF put_off IS NOT NULL THEN
        put_off := concat(current_setting(removed_setting || '_earlier', true), put_off);
        PERFORM set_config(removed_setting, '', true), set_config(removed_setting || '_earlier', '', true);
        removed := array_remove(string_to_array(put_off, ','), '')::uuid[] || removed;
    END IF;

    IF cardinality(added) = 1 AND cardinality(removed) = 0 THEN
        UPDATE revocation_shards SET f = cuckoo_add(f, added[1])
        WHERE shard = revocation_shard(added[1]) AND shard_count = revocation_shard_count();
        complete := FOUND;
    ELSIF cardinality(removed) = 1 AND cardinality(added) = 0 THEN
        UPDATE revocation_shards SET f = cuckoo_remove(f, removed[1])
        WHERE shard = revocation_shard(removed[1]) AND shard_count = revocation_shard_count();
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
            UPDATE revocation_shards AS s SET f = cuckoo_remove_all(cuckoo_add_all(f, came), went)
            FROM locked WHERE s.shard = locked.shard AND shard_count = revocation_shard_count() RETURNING true
        )
        SELECT (SELECT count(*) FROM stored) = (SELECT count(*) FROM batch) INTO complete;
    END IF;

    -- A snapshot from before the filters were built does not have their rows. Filters that came from
    -- another server may be cut into another number of shards.
    IF NOT complete THEN
        RAISE serialization_failure USING MESSAGE = 'a row of "revocation_shards" is missing or too new',
            HINT = 'Retry the transaction. If it fails again, run revocation_list.sql to build the filters anew.';
    END IF;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER begun BEFORE INSERT OR UPDATE OR DELETE ON revoked_tokens
FOR EACH STATEMENT EXECUTE FUNCTION begin_revocations();
CREATE OR REPLACE TRIGGER inserted AFTER INSERT ON revoked_tokens REFERENCING NEW TABLE AS new_rows
FOR EACH STATEMENT EXECUTE FUNCTION follow_revocations();
CREATE OR REPLACE TRIGGER deleted AFTER DELETE ON revoked_tokens REFERENCING OLD TABLE AS old_rows
FOR EACH STATEMENT EXECUTE FUNCTION follow_revocations();
CREATE OR REPLACE TRIGGER updated AFTER UPDATE ON revoked_tokens
REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows
FOR EACH STATEMENT EXECUTE FUNCTION follow_revocations();
CREATE OR REPLACE TRIGGER truncated AFTER TRUNCATE ON revoked_tokens
FOR EACH STATEMENT EXECUTE FUNCTION follow_revocations();
CREATE OR REPLACE TRIGGER row_written AFTER INSERT OR UPDATE OR DELETE ON revoked_tokens
FOR EACH ROW WHEN (revocation_statements('revoked_tokens', 0) = 0) EXECUTE FUNCTION follow_revocations();

ALTER TABLE revoked_tokens
    ENABLE ALWAYS TRIGGER begun, ENABLE ALWAYS TRIGGER inserted, ENABLE ALWAYS TRIGGER deleted,
    ENABLE ALWAYS TRIGGER updated, ENABLE ALWAYS TRIGGER truncated, ENABLE ALWAYS TRIGGER row_written;

-- A constraint holds where triggers are disabled, and in child tables. NOT VALID has a dump add it after
-- the rows. A deletion that no trigger sees only leaves a false positive.
IF NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = 'revoked_tokens'::regclass AND conname = 'followed') THEN
    ALTER TABLE revoked_tokens ADD CONSTRAINT followed CHECK (
        CASE WHEN revocation_statements('revoked_tokens', 0) > 0 THEN true
             ELSE require_revocation_row_triggers('revoked_tokens') END
    ) NOT VALID;
END IF;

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
    ALTER TABLE revoked_tokens ENABLE ALWAYS TRIGGER writing;
END IF;

-- The whole list as one value, which is built when it is read. The NULL keeps the rate of an empty one.
CREATE OR REPLACE VIEW revocation_filter AS
SELECT true AS only_row, cuckoo_agg(token, 0.001) AS f
FROM (SELECT token FROM revoked_tokens UNION ALL SELECT NULL) AS tokens;

END $install$;
