-- Looks one key up in a partitioned table with no index, without filters and with them.
CREATE TABLE events (day date, trace_id uuid, n integer) PARTITION BY RANGE (day);

SELECT format('CREATE TABLE %I PARTITION OF events FOR VALUES FROM (%L) TO (%L)',
              'week_' || week, date '2024-01-01' + 7 * week, date '2024-01-01' + 7 * (week + 1))
FROM generate_series(0, 99) AS week \gexec

INSERT INTO events
SELECT date '2024-01-01' + (n - 1) / 1500, md5(n::text)::uuid, n
FROM (SELECT generate_series(1, 1050000)) AS s (n);
VACUUM ANALYZE events;

\ir ../../examples/partition_skipping.sql
\echo '    \\i examples/partition_skipping.sql'
\echo '    CALL skip_partitions(''events'', ''trace_id'');'
\echo '    CALL events_by_trace_id.refresh();\n'
CALL skip_partitions('events', 'trace_id');
CALL events_by_trace_id.refresh();

SELECT md5('654321')::uuid AS key \gset
SELECT compare(format('SELECT count(*), max(day) FROM events WHERE trace_id = %L', :'key'),
               format('SELECT count(*), max(day) FROM events_by_trace_id.find(%L)', :'key'));

SELECT format('It reads %s of %s partitions. Their filters take %s, and their rows %s.',
              (SELECT count(*) FROM events_by_trace_id.candidates(:'key')), count(*),
              pg_size_pretty(sum((bloom_info(f)).bytes)), pg_size_pretty(sum(pg_table_size(partition))))
FROM events_by_trace_id.partitions;
