-- Tells an ingest job, exactly, which keys it has not seen before. docs/recipes.md explains. Run this
-- file once, then:
--
--     SELECT key FROM mark_seen(ARRAY['a', 'b', 'a']) WHERE is_new;

-- The constraint's index takes about four bytes a key, however long the keys are.
CREATE TABLE seen (key text COLLATE "C" NOT NULL, EXCLUDE USING bloomtype (key WITH =));

-- A published table with no primary key would otherwise refuse to delete a key.
ALTER TABLE seen REPLICA IDENTITY FULL;

-- Records the keys, and gives a row for each that is not NULL, with its place in the array. A key is
-- new exactly once, across all sessions. Every call inserts in the same order, whatever the collation
-- of its array, so that two calls cannot deadlock.
CREATE FUNCTION mark_seen(keys text[]) RETURNS TABLE (place bigint, key text, is_new boolean)
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    FOR key, place IN
        SELECT k, n FROM unnest(keys) WITH ORDINALITY AS given (k, n)
        WHERE k IS NOT NULL ORDER BY k COLLATE "C", n
    LOOP
        INSERT INTO seen VALUES (key) ON CONFLICT DO NOTHING;
        is_new := FOUND;
        RETURN NEXT;
    END LOOP;
END $$;
