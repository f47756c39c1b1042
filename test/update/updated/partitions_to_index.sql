-- A table that the trigger recipe of 0.1.0 watches moves to an index, as CHANGELOG.md says.

SET client_min_messages = warning;
SET search_path = partition_skipping, public;
SELECT 'partitions: the table and its partitions have triggers', count(*) = 3
FROM pg_partition_tree('events') JOIN pg_trigger ON tgrelid = relid;

CREATE INDEX ON early USING bloomtype (trace);
CREATE INDEX ON late USING bloomtype (trace);
CREATE INDEX ON events USING bloomtype (trace);
SELECT 'partitions: the indexes are adopted', count(*) = 3 AND bool_and(indisvalid)
FROM pg_partition_tree('events') JOIN pg_index ON indrelid = relid;

INSERT INTO events SELECT n, md5(n::text)::uuid FROM generate_series(201, 210) n;
DROP SCHEMA events_by_trace CASCADE;
DROP PROCEDURE skip_partitions;
SELECT 'partitions: no trigger is left', count(*) = 0
FROM pg_partition_tree('events') JOIN pg_trigger ON tgrelid = relid;

INSERT INTO events SELECT n, md5(n::text)::uuid FROM generate_series(211, 220) n;
SET enable_seqscan = off;
SELECT 'partitions: every row is found',
       array_agg((SELECT n FROM events WHERE trace = md5(k::text)::uuid) ORDER BY k) = array_agg(k ORDER BY k)
FROM generate_series(1, 220) k;
SELECT 'partitions: by the index', pg_stat_get_xact_numscans('late_trace_idx'::regclass) >= 220;
