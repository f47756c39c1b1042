-- Tells an ingest job, exactly, which keys it has not seen before. Run this file once, then:
--
--     SELECT key FROM mark_seen(ARRAY['a', 'b', 'a']) WHERE is_new;
--
-- Call it in the transaction that stores the rows, so that a rollback forgets the keys. Keys are text
-- of any length, and are compared byte for byte; cast others to text. The rows come in no fixed order.
-- A caller needs only INSERT on "seen". Delete a key's row to forget it.
--
-- A call waits only for transactions that have marked one of its keys. Transactions that make several
-- calls can deadlock, as with a primary key. Pass all keys in one call, or begin with LOCK seen IN
-- SHARE ROW EXCLUSIVE MODE, which needs the right to UPDATE or DELETE.
--
-- On a subscriber, run this file too, and subscribe to "seen". Mark keys on one server only, since a
-- replicated key that the subscriber has already stops the replication.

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
