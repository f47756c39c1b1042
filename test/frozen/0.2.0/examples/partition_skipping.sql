-- Finds a key in a partitioned table that has no index on it, and reads only the partitions that
-- may hold it. A bloomtype index does this better: docs/installing.md says how to move over.
-- Run this file, then:
--
--     CALL skip_partitions('events', 'trace_id');     -- creates the schema events_by_trace_id
--     CALL events_by_trace_id.refresh();              -- now, and then every minute or so
--     SELECT * FROM events_by_trace_id.find($1);
--     DROP SCHEMA events_by_trace_id CASCADE;         -- undoes it
--
-- What holds in every snapshot: each key of a partition is in the partition's filter or in the
-- table "pending", or else the partition has no filter and is always read. So find(key) gives
-- exactly the rows of WHERE key = $1, however old the last refresh is. candidates(key) lists the
-- partitions that it reads, and the view "partitions" shows each one's filter.
--
-- skip_partitions takes the table as quoted in SQL, and the column's exact name. Call it as the
-- table's owner and commit, since it blocks writes until then. Call refresh() at READ COMMITTED.
--
-- - A partition that was created, attached, truncated, rewritten or restored is read by every lookup
--   until the next refresh. So are all partitions once the key column or the schema is altered, as by
--   GRANT. One whose trigger was disabled gets a filter again only after ENABLE ALWAYS.
-- - A deleted key stays in its filter. Delete the partition's row of "summary" to have it built anew.
-- - Drop the schema before you rename it or the key column, or change the column's type or that type's
--   fields. Writes fail while either name is missing, and refresh() fails with SQLSTATE 55000 if a name
--   has passed to another object. The table and its partitions may be renamed freely.
-- - Writers need no new rights. find obeys the parent's grants and row security. Its callers also need
--   USAGE on the schema and SELECT on all tables in it, which shows them pending keys and filters that
--   row security does not cover.
-- - Hash partitions are refused, and a foreign partition is always read. A partition may have
--   64 million distinct keys.
-- - The trigger fires at the end of a statement, so a call of find during that statement may not see
--   its rows.

CREATE OR REPLACE PROCEDURE skip_partitions(
    parent regclass, key_column text, fpr float8 DEFAULT 0.001, schema_name text DEFAULT NULL
) LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $setup$
DECLARE
    key_type regtype;
    key_collation oid;
BEGIN
    IF NOT EXISTS (SELECT FROM pg_partitioned_table WHERE partrelid = parent) THEN
        RAISE wrong_object_type USING MESSAGE = format('%s is not a partitioned table', parent);
    END IF;
    IF EXISTS (SELECT FROM pg_partition_tree(parent) JOIN pg_partitioned_table ON partrelid = relid
               WHERE partstrat = 'h') THEN
        RAISE feature_not_supported USING MESSAGE = format('%s has hash partitions', parent),
            DETAIL = 'PostgreSQL cannot prune a hash partition by its bounds.';
    END IF;

    SELECT atttypid, attcollation, coalesce(schema_name, relname || '_by_' || attname)
    INTO key_type, key_collation, schema_name
    FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
    WHERE attrelid = parent AND attname = key_column AND attnum > 0 AND NOT attisdropped;
    IF NOT FOUND THEN
        RAISE undefined_column USING MESSAGE = format('%s has no column "%s"', parent, key_column);
    END IF;
    IF EXISTS (SELECT FROM pg_collation WHERE oid = key_collation AND NOT collisdeterministic) THEN
        RAISE feature_not_supported
            USING MESSAGE = format('column "%s" has a nondeterministic collation', key_column);
    END IF;
    IF schema_name::name::text <> schema_name THEN
        RAISE name_too_long USING MESSAGE = format('schema name "%s" is too long', schema_name),
            HINT = 'Pass a shorter one as schema_name.';
    END IF;

    EXECUTE format('CREATE SCHEMA %I', schema_name);
    PERFORM set_config('search_path', format('%I, %s, pg_temp', schema_name, extnamespace::regnamespace), true)
    FROM pg_extension WHERE extname = 'bloomtype';

    -- A bad rate or key type fails here, rather than at the first write.
    PERFORM bloom_empty(fpr, 1, key_type);

    -- A regclass in a view follows the table through renames and dumps.
    EXECUTE format('CREATE VIEW settings AS
                    SELECT %L::regclass AS parent, %L::name AS key_column, %L::float8 AS fpr,
                           %L::name AS schema_name',
                   parent, key_column, fpr, schema_name);

    CREATE TABLE summary (partition regclass PRIMARY KEY, version text NOT NULL, f bloom NOT NULL);

    -- The index is on a hash, since a B-tree refuses long keys. Without the -1, a column of
    -- char(n) would become char(1).
    EXECUTE format($$
        CREATE FUNCTION key_hash(%1$s) RETURNS integer IMMUTABLE PARALLEL SAFE
        RETURN bloom_shard($1, 2147483647, %1$L);
        CREATE TABLE pending (partition regclass NOT NULL, key %1$s NOT NULL);
        CREATE INDEX ON pending (key_hash(key))
    $$, format_type(key_type, -1));

    -- SECURITY DEFINER, so that writers need no new rights. ALWAYS, so that replication fires it.
    EXECUTE format('CREATE FUNCTION note_key() RETURNS trigger LANGUAGE plpgsql
                    SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS %L', format($$
        BEGIN
            IF num_nonnulls(NEW.%2$I) = 1 AND (TG_OP = 'INSERT' OR NEW.%2$I IS DISTINCT FROM OLD.%2$I) THEN
                INSERT INTO %1$I.pending VALUES (TG_RELID, NEW.%2$I);
            END IF;
            RETURN NULL;
        END
    $$, schema_name, key_column));
    REVOKE EXECUTE ON FUNCTION note_key FROM PUBLIC;
    EXECUTE format($$
        CREATE TRIGGER %1$I AFTER INSERT OR UPDATE ON %2$s FOR EACH ROW
        WHEN (num_nonnulls(NEW.%3$I) = 1) EXECUTE FUNCTION note_key();
        ALTER TABLE %2$s ENABLE ALWAYS TRIGGER %1$I
    $$, schema_name, parent, key_column);

    -- The functions know the key column and this schema by name, and a name can pass to another object.
    -- This has a row only while both are still the trigger's. A rename replaces a catalog row, so one
    -- that was undone changes the version. A query takes its names from the latest catalog, whatever
    -- its snapshot, and so does the last test, once pg_partition_tree has locked the table.
    CREATE VIEW names AS
    SELECT concat_ws('/', a.xmin, a.cmin, n.xmin, n.cmin) AS version
    FROM settings
    JOIN pg_attribute AS a ON attrelid = parent AND attname = key_column
    JOIN pg_trigger AS t ON tgrelid = parent AND tgfoid = 'note_key'::regproc
    JOIN pg_namespace AS n ON nspname = schema_name
    WHERE n.oid = (SELECT pronamespace FROM pg_proc WHERE oid = 'note_key'::regproc)
      AND EXISTS (SELECT FROM pg_depend
                  WHERE classid = 'pg_trigger'::regclass AND objid = t.oid AND refobjsubid = attnum OFFSET 0)
      AND key_column = (SELECT (pg_identify_object_as_address('pg_class'::regclass, relid, attnum)).object_names[3]
                        FROM pg_partition_tree(parent) WHERE relid = attrelid);

    -- A filter counts only if the trigger has watched its partition ever since it was built. To
    -- detach the partition or disable the trigger replaces the trigger's catalog row, and TRUNCATE
    -- replaces the file, so each changes the version. An unwatched or foreign partition has none.
    CREATE VIEW partitions AS
    SELECT partition, version, f
    FROM (SELECT relid AS partition,
                 t.oid || '/' || t.xmin || '/' || t.cmin || '/' || pg_relation_filenode(relid)
                       || '/' || (SELECT version FROM names) AS version
          FROM pg_partition_tree((SELECT parent FROM settings))
          LEFT JOIN pg_trigger AS t
              ON tgrelid = relid AND tgfoid = 'note_key'::regproc AND tgenabled = 'A'
          WHERE isleaf) AS leaves
    LEFT JOIN summary USING (partition, version);

    EXECUTE format($$
        CREATE FUNCTION candidates(%s) RETURNS SETOF regclass STABLE STRICT
        BEGIN ATOMIC
            SELECT partition FROM partitions
            WHERE f IS NULL OR f @> $1
               OR partition IN (SELECT partition FROM pending WHERE key_hash(key) = key_hash($1));
        END
    $$, key_type);

    -- STABLE, so that the filters and the rows are read in one snapshot. Each candidate is read
    -- through the parent, whose grants and row security then apply, and its bounds prune the rest.
    -- The settings make the bounds' text exact, and ANY puts the key's test ahead of theirs.
    EXECUTE format('CREATE FUNCTION find(%1$s, OUT %2$s) RETURNS SETOF %2$s LANGUAGE plpgsql STABLE STRICT ROWS 10
                    SET DateStyle = ISO SET extra_float_digits = 3 AS %3$L', key_type, parent, format($$
        DECLARE
            lookup text;
        BEGIN
            IF pg_typeof($2) <> (SELECT reltype FROM %1$I.settings JOIN pg_class ON oid = parent) THEN
                RAISE object_not_in_prerequisite_state
                    USING MESSAGE = 'the schema of this function has been renamed';
            END IF;
            FOR lookup IN
                SELECT format('SELECT * FROM %%s WHERE %%I = ANY (ARRAY[$1]) AND tableoid = %%L AND %%s',
                              parent, key_column, leaf::oid,
                              coalesce(pg_get_partition_constraintdef(leaf), 'true'))
                FROM %1$I.settings, %1$I.candidates($1) AS leaf
            LOOP
                RETURN QUERY EXECUTE lookup USING $1;
            END LOOP;
        END
    $$, schema_name));

    -- One statement takes a partition's keys out of pending and puts them in its filter, so a key
    -- that commits meanwhile stays pending. Readers and writers never wait for a refresh.
    CREATE PROCEDURE refresh() LANGUAGE plpgsql SET search_path FROM CURRENT SET row_security = off AS $$
    DECLARE
        leaf record;
    BEGIN
        -- An older snapshot could miss rows that were written before the trigger came.
        IF current_setting('transaction_isolation') <> 'read committed' THEN
            RAISE invalid_transaction_state USING MESSAGE = 'refresh must run at READ COMMITTED';
        END IF;
        LOCK summary IN EXCLUSIVE MODE;
        IF NOT EXISTS (TABLE names) THEN
            RAISE object_not_in_prerequisite_state
                USING MESSAGE = 'the key column or the schema has been renamed, or the trigger dropped',
                      HINT = 'Undo that, or drop the schema and call skip_partitions again.';
        END IF;

        DELETE FROM summary WHERE partition NOT IN (SELECT partition FROM partitions WHERE f IS NOT NULL);
        DELETE FROM pending
        WHERE partition NOT IN (SELECT partition FROM partitions WHERE version IS NOT NULL);

        -- Building anew gives the smallest filter, and is worth its scan once the keys have doubled.
        -- The bound of ten million keeps the array of new keys small.
        FOR leaf IN
            SELECT partition, version, key_column, fpr,
                   f IS NULL OR new_keys > least(bloom_cardinality(f), 10000000) AS build
            FROM settings, partitions
            LEFT JOIN (SELECT partition, count(*) AS new_keys FROM pending GROUP BY 1) AS p USING (partition)
            WHERE version IS NOT NULL AND (f IS NULL OR new_keys > 0)
        LOOP
            IF leaf.build THEN
                EXECUTE format('WITH moved AS (DELETE FROM pending WHERE partition = $1)
                                INSERT INTO summary SELECT $1, $2, bloom_agg(%I, $3) FROM %s
                                ON CONFLICT (partition) DO UPDATE SET version = $2, f = excluded.f',
                               leaf.key_column, leaf.partition)
                USING leaf.partition, leaf.version, leaf.fpr;
            ELSE
                WITH moved AS (DELETE FROM pending WHERE partition = leaf.partition RETURNING key)
                UPDATE summary SET f = bloom_add_all(f, ARRAY(SELECT key FROM moved))
                WHERE partition = leaf.partition;
            END IF;
        END LOOP;
    END $$;
END $setup$;
