# Entries that wait in memory hold no lock on their index, so another session can move its file to
# another tablespace meanwhile, as it can a B-tree's. The entries go to the copy.

setup { SET allow_in_place_tablespaces = on; }
setup { CREATE TABLESPACE regress_bloomtype_moved LOCATION ''; }
setup
{
	CREATE TABLE t (k integer);
	CREATE INDEX t_index ON t USING bloomtype (k);
	CREATE TABLE twin (k integer);
	CREATE INDEX twin_index ON twin USING bloomtype (k);
}

teardown { DROP TABLESPACE regress_bloomtype_moved; }

session a
setup { BEGIN; SET LOCAL enable_seqscan = off; }
step a_adds { INSERT INTO t VALUES (1); }
step a_saves { SAVEPOINT s; }
step a_finds { SELECT k FROM t WHERE k = 1; }
step a_rolls_back { ROLLBACK TO s; }
step a_swaps
{
	UPDATE pg_class c SET relfilenode = other.relfilenode, reltablespace = other.reltablespace
	FROM pg_class other WHERE c.relname || ' ' || other.relname IN
		('t twin', 'twin t', 't_index twin_index', 'twin_index t_index');
}
step a_commits { COMMIT; }

session b
setup { SET enable_seqscan = off; }
step b_begins { BEGIN; }
step b_moves { ALTER INDEX t_index SET TABLESPACE regress_bloomtype_moved; }
step b_moves_back { ALTER INDEX t_index SET TABLESPACE pg_default; }
step b_commits { COMMIT; }
step b_rolls_back { ROLLBACK; }
step b_rebuilds { REINDEX INDEX t_index; }
step b_finds { SELECT k, entries FROM t, bloomtype_index_info('t_index') WHERE k = 1; }
teardown { DROP TABLE t, twin; }

permutation a_adds b_moves a_commits b_finds
permutation a_adds b_moves b_moves_back a_commits b_finds
permutation a_adds b_moves a_finds a_commits b_finds
permutation a_adds b_moves a_saves a_finds a_rolls_back b_moves_back a_commits b_finds

# The commit waits for a move that is under way.
permutation a_adds b_begins b_moves a_commits b_commits b_finds
permutation a_adds b_begins b_moves a_commits b_rolls_back b_finds

# A copy that is then swapped away cannot be traced, so the commit fails rather than lose the row.
permutation a_adds b_moves a_swaps a_commits b_finds

# Whatever rebuilds the index waits for the lock on the table.
permutation a_adds b_rebuilds a_commits b_finds
