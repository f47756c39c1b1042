-- Tells an ingest job which keys it has not seen before, without storing the keys.
-- docs/recipes.md explains. Run this file, then:
--
--     SELECT key FROM mark_seen(ARRAY['a', 'b', 'a']) WHERE is_new;
--
-- A change rewrites a whole filter, so the keys are spread over thousands of filters of about a
-- kilobyte, which are updated within their pages. A shard that has no room left is split: its filter
-- is only read from then on, and its new keys go to the next level, which has more shards.
--
-- The file is one statement. Run over the table of 0.1.0, it converts that and forgets no key.

DO $install$
DECLARE
    writer text;
BEGIN

-- The first level has room for a million keys. Its number of shards cannot change once it has keys.
IF to_regprocedure(format('%I.seen_shards()', current_schema)) IS NULL THEN
    CREATE FUNCTION seen_shards() RETURNS integer IMMUTABLE PARALLEL SAFE RETURN 4096;
    CREATE FUNCTION seen_shard(key text) RETURNS integer IMMUTABLE PARALLEL SAFE
    RETURN bloom_shard(key, seen_shards(), 'text');

    -- "shards" names a level by its number of shards. "room" is how many more keys the filter takes.
    -- Each page keeps space for a second version of all its rows, so that even a batch is HOT.
    CREATE TABLE seen (
        shards integer, shard integer, room integer NOT NULL DEFAULT 280, f bloom NOT NULL,
        PRIMARY KEY (shards, shard)
    ) WITH (fillfactor = 50);

    -- The rate is the share of new keys that may look old.
    INSERT INTO seen (shards, shard, f)
    SELECT seen_shards(), generate_series(0, seen_shards() - 1), bloom_empty(1e-6, 280, 'text');
END IF;

-- Into how many a shard splits. Those of 0.1.0 are few and large, and split into more.
CREATE OR REPLACE FUNCTION seen_fanout(shards integer) RETURNS integer IMMUTABLE PARALLEL SAFE
RETURN greatest(3, 4096 / shards);

-- bloom_shard cuts the hashes into equal ranges, so a shard's keys go to these shards and no others.
-- Each level has half the rate of the last, so that all add up to under twice the first's.
CREATE OR REPLACE FUNCTION split_seen(level integer, full_shard integer) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    INSERT INTO seen (shards, shard, f)
    SELECT shards * fanout, shard * fanout + generate_series(0, fanout - 1),
           bloom_empty(greatest(target_fpr / 2, 1e-9), 280, 'text')
    FROM seen, seen_fanout(shards) AS fanout, bloom_info(f)
    WHERE shards = level AND shard = full_shard;
END $$;

-- Marks a batch in the shards of one level that have room. Every call locks by level and then by
-- shard, so that two calls cannot deadlock. OFFSET 0 has each filter tested once.
CREATE OR REPLACE FUNCTION mark_seen_in(level integer, places bigint[], keys text[])
RETURNS TABLE (place bigint, key text, is_new boolean) LANGUAGE plpgsql STRICT
SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET work_mem = '32MB' AS $$
BEGIN
    RETURN QUERY
    WITH tested AS (
        SELECT shard, ps, ks, (result).filter, (result).added
        FROM (SELECT shard, ps, ks,
                     bloom_add_each((SELECT f FROM seen WHERE shards = level AND shard = batch.shard
                                     AND room > 0 FOR UPDATE), ks) AS result
              FROM (SELECT shard, array_agg(p) AS ps, array_agg(k) AS ks
                    FROM (SELECT bloom_shard(k, level, 'text') AS shard, p, k
                          FROM (SELECT unnest(places) AS p, unnest(keys) AS k) AS given
                          WHERE k IS NOT NULL ORDER BY 1, 2) AS sorted
                    GROUP BY shard ORDER BY shard) AS batch
              OFFSET 0) AS locked
    ), stored AS (
        UPDATE seen SET f = filter, room = room - cardinality(array_remove(added, false))
        FROM tested WHERE shards = level AND seen.shard = tested.shard AND true = ANY (added)
        RETURNING CASE WHEN room <= 0 THEN split_seen(level, seen.shard) END
    )
    SELECT unnest(ps), unnest(ks), unnest(added) FROM tested WHERE added IS NOT NULL
    UNION ALL
    SELECT marked.*
    FROM (SELECT array_agg(p) AS ps, array_agg(k) AS ks
          FROM (SELECT unnest(ps) AS p, unnest(ks) AS k FROM tested WHERE added IS NULL) AS each) AS rest,
         mark_seen_past(level, ps, ks) AS marked;
END $$;

-- Marks keys whose shards in this level are full. It is a statement of its own, so that it sees a
-- shard that another session filled while mark_seen_in waited for it.
CREATE OR REPLACE FUNCTION mark_seen_past(level integer, places bigint[], keys text[])
RETURNS TABLE (place bigint, key text, is_new boolean) LANGUAGE plpgsql STRICT
SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN QUERY
    WITH probed AS (
        SELECT p, k, (SELECT f @> k FROM seen
                      WHERE shards = level AND shard = bloom_shard(k, level, 'text')) AS reported
        FROM (SELECT unnest(places) AS p, unnest(keys) AS k) AS given
    )
    SELECT p, k, false FROM probed WHERE reported
    UNION ALL
    SELECT marked.*
    FROM (SELECT array_agg(p) AS ps, array_agg(k) AS ks FROM probed WHERE NOT reported) AS rest,
         mark_seen_in(level * seen_fanout(level), ps, ks) AS marked;
END $$;

-- Records the keys, and gives a row for each that is not NULL, with its place in the array. A key
-- is new at most once, across all sessions. A false positive makes a new key look old.
CREATE OR REPLACE FUNCTION mark_seen(keys text[]) RETURNS TABLE (place bigint, key text, is_new boolean)
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    level integer := seen_shards();
    room_left integer;
    reported boolean;
    answered bigint;
BEGIN
    IF cardinality(keys) <> 1 OR keys[1] IS NULL THEN
        RETURN QUERY
        SELECT * FROM mark_seen_in(level, ARRAY(SELECT generate_series(1::bigint, cardinality(keys))), keys);
        GET DIAGNOSTICS answered = ROW_COUNT;
        IF answered <> (SELECT count(k) FROM (SELECT unnest(keys) AS k) AS given) THEN
            RAISE no_data_found USING MESSAGE = 'table "seen" lacks a shard';
        END IF;
        RETURN;
    END IF;

    -- One key needs one UPDATE. If that has to wait for the row, it tests its WHERE clause again.
    place := 1;
    key := keys[1];
    <<marking>>
    LOOP
        UPDATE seen SET f = bloom_add(f, key), room = room - 1
        WHERE shards = level AND shard = bloom_shard(key, level, 'text') AND room > 0 AND NOT f @> key
        RETURNING room INTO room_left;
        is_new := FOUND;
        EXIT WHEN is_new;
        LOOP
            SELECT f @> key, room INTO STRICT reported, room_left
            FROM seen WHERE shards = level AND shard = bloom_shard(key, level, 'text');
            EXIT marking WHEN reported;
            EXIT WHEN room_left > 0;
            level := level * seen_fanout(level);
        END LOOP;
    END LOOP;
    IF is_new AND room_left = 0 THEN
        PERFORM split_seen(level, bloom_shard(key, level, 'text'));
    END IF;
    RETURN NEXT;
END $$;

-- The filters of 0.1.0 become a first level that is full. Its writers now also insert shards.
IF NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = 'seen'::regclass AND attname = 'room') THEN
    ALTER TABLE seen
        ADD shards integer DEFAULT seen_shards(), ADD room integer NOT NULL DEFAULT 0,
        DROP CONSTRAINT seen_pkey, ADD PRIMARY KEY (shards, shard), SET (fillfactor = 50);
    ALTER TABLE seen ALTER shards DROP DEFAULT, ALTER room SET DEFAULT 280;
    PERFORM split_seen(shards, shard) FROM seen;
    FOR writer IN
        SELECT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
        FROM pg_class, aclexplode(relacl) WHERE oid = 'seen'::regclass AND privilege_type = 'UPDATE'
    LOOP
        EXECUTE format('GRANT INSERT ON seen TO %s', writer);
    END LOOP;
END IF;
ANALYZE seen;

END $install$;
