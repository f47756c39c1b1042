# Between its statements a transaction has no lock on an index that it has written, and no entries
# that would need one. So it and a session that locks the index alone never wait for each other.

setup { SET allow_in_place_tablespaces = on; }
setup { CREATE TABLESPACE regress_bloomtype_moved LOCATION ''; }
setup
{
	CREATE TABLE parent (k integer) PARTITION BY RANGE (k);
	CREATE TABLE t PARTITION OF parent DEFAULT;
	CREATE INDEX parent_index ON ONLY parent USING bloomtype (k);
	CREATE INDEX t_index ON t USING bloomtype (k);
	CREATE TABLE other (k integer);
}

teardown { DROP TABLESPACE regress_bloomtype_moved; }

session a
setup { BEGIN; SET LOCAL enable_seqscan = off; }
step a_adds { INSERT INTO t VALUES (1); }
step a_copies { COPY parent FROM PROGRAM 'seq 3000'; }
step a_nests { DO $$ BEGIN INSERT INTO t VALUES (1); INSERT INTO other VALUES (1); END $$; }
step a_sets { SET LOCAL work_mem = '1MB'; }
step a_finds { SELECT k FROM t WHERE k = 1; }
step a_commits { COMMIT; }

session b
setup { SET enable_seqscan = off; }
step b_begins { BEGIN; }
step b_moves { ALTER INDEX t_index SET TABLESPACE regress_bloomtype_moved; }
step b_attaches { ALTER INDEX parent_index ATTACH PARTITION t_index; }
step b_locks_table { LOCK t; }
step b_locks_other { LOCK other; }
step b_commits { COMMIT; }
step b_rolls_back { ROLLBACK; }
step b_rebuilds { REINDEX INDEX t_index; }
step b_finds { SELECT k, entries FROM t, bloomtype_index_info('t_index') WHERE k = 1; }
teardown { DROP TABLE parent, other; }

permutation a_adds b_moves a_finds a_commits b_finds

# Neither a command nor the commit waits for a move that is under way.
permutation a_adds b_begins b_moves a_sets a_commits b_commits b_finds
permutation a_copies b_begins b_moves a_commits b_rolls_back b_finds

# The other session waits for the table, and the commit ends that wait.
permutation a_adds b_begins b_moves b_locks_table a_commits b_commits b_finds
permutation a_copies b_begins b_attaches b_locks_table a_commits b_commits b_finds

# A statement inside another keeps no lock on the index while the outer one waits.
permutation b_begins b_locks_other a_nests b_moves b_commits a_commits b_finds

# Whatever rebuilds the index waits for the lock on the table.
permutation a_adds b_rebuilds a_commits b_finds
