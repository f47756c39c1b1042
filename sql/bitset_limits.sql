-- bitset: the limit of size, and memory that follows the set.

-- Ids 16 words apart cut a run into pieces too short to be runs: 80 MB would give 512 MB.
SELECT bitset_range(0, 4100000000) - bitset_agg(i) FROM (SELECT generate_series(0, 4100000000, 1024) i) ids;
\echo :LAST_ERROR_SQLSTATE

-- The most memory that the query holds at every so many rows of an aggregate's input.
CREATE FUNCTION pg_temp.note_memory() RETURNS boolean LANGUAGE sql AS $$
    SELECT set_config('test.peak', greatest(sum(total_bytes), current_setting('test.peak')::numeric)::text, false) <> ''
    FROM pg_backend_memory_contexts
$$;
CREATE FUNCTION pg_temp.megabytes_taken(call text, rows int) RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE before numeric := (SELECT sum(total_bytes) FROM pg_backend_memory_contexts);
BEGIN
    SET test.peak = 0;
    EXECUTE format('SELECT %s FROM (SELECT generate_series(1, %s) i) ids WHERE i %% %s <> 0 OR pg_temp.note_memory()',
                   call, rows, rows / 20);
    RETURN (current_setting('test.peak')::numeric - before) / 1e6;
END $$;
CREATE TEMP TABLE stored AS SELECT bitset_agg(i * 7) AS s FROM generate_series(1, 30000) i;

-- Keeping the rows would take 4 MB or more. The last line does keep them.
SELECT call, pg_temp.megabytes_taken(call, rows) < 2 AS small
FROM (VALUES ('bitset_agg(hashint4(i) % 1000000)', 1000000),
             ('bitset_agg(hashint8extended(i % 5000, 1))', 1000000),
             ('bitset_agg(i)', 1000000),
             ('bitset_union_agg(bitset_range(i % 999 * 300, i % 999 * 300 + 99))', 100000),
             ('bitset_union_agg((SELECT s FROM stored))', 1000),
             ('bitset_intersection_agg((SELECT s FROM stored) - i)', 1000),
             ('array_agg(i)', 1000000)) calls(call, rows);
