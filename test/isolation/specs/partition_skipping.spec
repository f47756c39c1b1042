# examples/partition_skipping.sql is never stale: in every snapshot, "found" equals "exact".
# "candidates" shows that it still skips partitions.

setup { DO $$ BEGIN EXECUTE pg_read_file('examples/partition_skipping.sql'); END $$; }
setup
{
	CREATE TABLE events (day integer, key text) PARTITION BY RANGE (day);
	CREATE TABLE early PARTITION OF events FOR VALUES FROM (0) TO (10);
	CREATE TABLE middle PARTITION OF events FOR VALUES FROM (10) TO (20);
	CREATE TABLE late PARTITION OF events FOR VALUES FROM (20) TO (30);
	INSERT INTO events SELECT day, 'key ' || day FROM generate_series(0, 29) AS day;
	INSERT INTO events VALUES (1, 'wanted');
	CREATE TABLE loaded AS SELECT 35 AS day, 'wanted' AS key;
	CALL skip_partitions('events', 'key', 1e-6);
	CALL events_by_key.refresh();

	CREATE VIEW lookup AS
	SELECT ARRAY(SELECT day FROM events_by_key.find('wanted') ORDER BY 1) AS found,
	       ARRAY(SELECT day FROM events WHERE key = 'wanted' ORDER BY 1) AS exact,
	       ARRAY(SELECT events_by_key.candidates('wanted') ORDER BY 1) AS candidates;
}

teardown
{
	SET client_min_messages = warning;
	DROP SCHEMA events_by_key CASCADE;
	DROP TABLE IF EXISTS events, loaded;
	DROP PROCEDURE skip_partitions;
	RESET client_min_messages;
}

session reader
step r_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; DO $$ BEGIN PERFORM 1; END $$; }
step r_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step r_look { TABLE lookup; }
step r_find { SELECT day FROM events_by_key.find('wanted'); }
step r_count { SELECT count(*) FROM events_by_key.find('wanted'); }
step r_begin { BEGIN; }
step r_insert { INSERT INTO events VALUES (22, 'wanted'); }
step r_insert_beside { INSERT INTO events VALUES (14, 'wanted'); }
step r_commit { COMMIT; }

session writer
step w_begin { BEGIN; }
step w_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step w_look { TABLE lookup; }
step w_find { SELECT day FROM events_by_key.find('wanted'); }
step w_insert { INSERT INTO events VALUES (11, 'wanted'); }
step w_insert_few { INSERT INTO events VALUES (12, 'other'); }
step w_insert_many { INSERT INTO events SELECT 12, 'other ' || n FROM generate_series(1, 50) AS n; }
step w_move { UPDATE events SET day = 21 WHERE key = 'wanted'; }
step w_rekey { UPDATE events SET key = 'wanted' WHERE day = 15; }
step w_lock { LOCK early; }
step w_attach { ALTER TABLE events ATTACH PARTITION loaded FOR VALUES FROM (30) TO (40); }
step w_create { CREATE TABLE fresh PARTITION OF events FOR VALUES FROM (40) TO (50); }
step w_insert_fresh { INSERT INTO fresh VALUES (41, 'wanted'); }
step w_detach { ALTER TABLE events DETACH PARTITION middle CONCURRENTLY; }
step w_insert_detached { INSERT INTO middle VALUES (13, 'wanted'); }
step w_reattach { ALTER TABLE events ATTACH PARTITION middle FOR VALUES FROM (10) TO (20); }
step w_add_column { ALTER TABLE events ADD fresh text DEFAULT 'wanted'; }
step w_swap { ALTER TABLE events RENAME key TO stale; ALTER TABLE events RENAME fresh TO key; }
step w_commit { COMMIT; }
step w_rollback { ROLLBACK; }

session refresher
step f_begin { BEGIN; }
step f_refresh { CALL events_by_key.refresh(); }
step f_pending { SELECT partition, key FROM events_by_key.pending; }
step f_commit { COMMIT; }
step f_rollback { ROLLBACK; }

session other
step o_refresh { CALL events_by_key.refresh(); }
# Stops a refresh inside the statement that moves the pending keys, after it has its snapshot.
step o_hold { BEGIN; DO $$ BEGIN PERFORM FROM events_by_key.pending FOR UPDATE; END $$; }
step o_release { COMMIT; }

# Concurrent inserts do not wait, and a refresh before their commit loses neither.
permutation w_begin w_insert r_look w_look f_refresh w_commit r_look f_refresh f_pending r_look
permutation w_begin w_insert r_begin r_insert_beside r_look w_commit r_commit r_look
permutation w_begin w_insert f_refresh w_rollback f_refresh r_look

# A row moves, and a key changes.
permutation w_begin w_move r_look f_refresh w_commit r_look f_refresh r_look
permutation w_begin w_rekey r_look f_refresh w_commit r_look f_refresh r_look

# A row moves while a lookup is under way, which finds it once, where its snapshot has it.
permutation w_begin w_lock w_move r_find w_commit r_find

# An old snapshot keeps its rows, its filters and its pending keys through later refreshes.
permutation w_insert r_repeatable f_refresh r_look w_move w_insert_many f_refresh r_look r_commit r_look

# A refresh that has not committed blocks no reader or writer, and may roll back.
permutation w_insert f_begin f_refresh r_look w_rekey r_insert r_look f_commit r_look
permutation w_insert f_begin f_refresh f_rollback r_look

# A key commits in the middle of a refresh that adds to its filter, or that builds it anew.
permutation w_insert_few o_hold f_refresh w_insert r_look o_release f_pending r_look f_refresh r_look
permutation w_insert_many o_hold f_refresh w_insert r_look o_release f_pending r_look f_refresh r_look

# Two refreshes take turns, and neither undoes the other.
permutation w_insert f_begin f_refresh w_insert_few o_refresh f_commit f_pending r_look

# An attached partition is read until it has a filter, also by snapshots from before it came.
permutation w_begin w_attach r_look f_refresh w_commit r_look f_refresh r_look
permutation r_repeatable w_attach r_look f_refresh r_look r_commit
permutation f_begin f_refresh w_attach f_commit r_look

# A new partition gets its first row before its first filter, or while that is built.
permutation w_create r_look w_insert_fresh r_look f_refresh r_look
permutation w_create w_begin w_insert_fresh f_refresh r_look w_commit r_look

# A partition that was written to while detached does not get its old filter back.
permutation w_detach w_insert_detached w_reattach r_look f_refresh r_look

# Two transactions each look a key up, then insert it in a partition that the other skipped.
# Skipping hides no conflict.
permutation r_serializable w_serializable r_find w_find w_insert r_insert w_commit r_commit

# The key's name passes to a column that has the key in all 31 rows, after a lookup has its snapshot.
permutation w_add_column r_repeatable w_swap r_count r_commit
permutation w_add_column w_begin w_swap r_count w_commit
permutation w_add_column w_begin w_swap f_refresh w_commit r_count
