# An index that is dropped CONCURRENTLY hands its predicate locks to the table. That may
# happen between a serializable INSERT's row and the writing of its entries.

setup
{
	CREATE TABLE t (k integer);
	INSERT INTO t SELECT generate_series(100, 1000);
	CREATE INDEX t_index ON t USING bloomtype (k);
	CREATE TABLE other (k integer);
}

teardown { DROP TABLE t, other; }

session a
setup { BEGIN ISOLATION LEVEL SERIALIZABLE; SET LOCAL enable_seqscan = off; }
step a_reads { SELECT count(*) FROM t WHERE k = 1; }
step a_adds { INSERT INTO other VALUES (1); SELECT pg_advisory_lock(1); }
step a_commits { COMMIT; }
step a_lets_go { SELECT pg_advisory_unlock(1); }

session b
step b_reads { BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT count(*) FROM other; }
step b_adds { INSERT INTO t VALUES (1) RETURNING pg_advisory_xact_lock(1); }
step b_commits { COMMIT; }

session c
step c_drops { DROP INDEX CONCURRENTLY t_index; }

# The drop waits for a, moves its locks, and waits for b. Each reads what the other adds, so b fails.
permutation a_reads a_adds c_drops(b_adds) b_reads b_adds a_commits a_lets_go b_commits
