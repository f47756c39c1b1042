-- Tells an ingest job which keys of a batch it has not seen before, without storing the keys.
-- docs/recipes.md explains. Run this file once, then:
--
--     SELECT key FROM mark_seen(ARRAY['a', 'b', 'a']) WHERE is_new;

-- A change rewrites a whole filter, so the keys are spread over many small ones. The number of
-- shards cannot change once they hold keys.
CREATE FUNCTION seen_shards() RETURNS integer IMMUTABLE PARALLEL SAFE RETURN 64;
CREATE FUNCTION seen_shard(key text) RETURNS integer IMMUTABLE PARALLEL SAFE
RETURN bloom_shard(key, seen_shards(), 'text');

-- Sized for a million keys in all, and for losing one new key in a million. More keys still fit.
CREATE TABLE seen (shard integer PRIMARY KEY, f bloom NOT NULL);
INSERT INTO seen
SELECT shard, bloom_empty(1e-6, 1000000 / seen_shards(), 'text')
FROM generate_series(0, seen_shards() - 1) AS shard;

-- Records the keys, and gives a row for each that is not NULL, with its place in the array. A key
-- is new at most once, across all sessions. A false positive makes a new key look old.
CREATE FUNCTION mark_seen(keys text[]) RETURNS TABLE (place bigint, key text, is_new boolean)
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    batch record;
    old_filter bloom;
    result record;
BEGIN
    -- Shards are locked in ascending order, so that two calls cannot deadlock.
    FOR batch IN
        SELECT seen_shard(k) AS shard, array_agg(n ORDER BY n) AS places, array_agg(k ORDER BY n) AS keys
        FROM unnest(keys) WITH ORDINALITY AS given (k, n)
        WHERE k IS NOT NULL GROUP BY 1 ORDER BY 1
    LOOP
        SELECT f INTO STRICT old_filter FROM seen WHERE shard = batch.shard FOR UPDATE;
        SELECT * INTO result FROM bloom_add_each(old_filter, batch.keys);
        IF true = ANY (result.added) THEN
            UPDATE seen SET f = result.filter WHERE shard = batch.shard;
        END IF;
        RETURN QUERY SELECT * FROM unnest(batch.places, batch.keys, result.added);
    END LOOP;
END $$;
