# Lookups in a sliced index see only their snapshot's rows, and conflict with inserts under SERIALIZABLE.

setup
{
	CREATE TABLE files AS SELECT n, bloom_build(ARRAY[n], 1e-6) AS f FROM generate_series(10, 100) n;
	CREATE INDEX ON files USING bloomtype_sliced (f);
}

teardown { DROP TABLE files; }

session a
setup { SET enable_seqscan = off; BEGIN ISOLATION LEVEL SERIALIZABLE; }
step a_reads { SELECT n FROM files WHERE f @> ANY (ARRAY[1, 10]); }
step a_adds { INSERT INTO files VALUES (2, bloom_build(ARRAY[2], 1e-6)); }
step a_commits { COMMIT; }

session b
setup { SET enable_seqscan = off; }
step b_reads { BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT n FROM files WHERE f @> 2; }
step b_adds { INSERT INTO files VALUES (1, bloom_build(ARRAY[1], 1e-6)); }
step b_commits { COMMIT; }
step b_replaces { UPDATE files SET n = 1, f = bloom_build(ARRAY[1], 1e-6) WHERE f @> 10; }
step b_vacuums { VACUUM files; }

# Each reads what the other adds, so the second to commit fails.
permutation a_reads b_reads a_adds b_adds a_commits b_commits

# The old row stays in the index for as long as a snapshot sees it.
permutation a_reads b_replaces b_vacuums a_reads a_commits a_reads
