-- Looks one key up, without an index and then with a bloomtype index, and weighs a B-tree beside it.
CREATE TABLE events AS
SELECT n, md5(n::text)::uuid AS trace_id FROM (SELECT generate_series(1, 1000000)) AS s (n);
VACUUM ANALYZE events;

SELECT compare(format('SELECT n FROM events WHERE trace_id = %L', md5('654321')::uuid),
               'CREATE INDEX ON events USING bloomtype (trace_id)');

CREATE INDEX btree ON events (trace_id);
SELECT format('The index takes %s. A B-tree takes %s, and also serves ranges and ORDER BY.',
              pg_size_pretty(pg_relation_size('events_trace_id_idx')),
              pg_size_pretty(pg_relation_size('btree')));
