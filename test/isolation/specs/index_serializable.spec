# Under SERIALIZABLE the index hides no conflict, whenever the entries are written, and adds none
# between different keys.

setup
{
	CREATE TABLE t (k integer, tags integer[]);
	INSERT INTO t SELECT i, ARRAY[i] FROM generate_series(100, 1000) i;
	CREATE INDEX t_index ON t USING bloomtype (k, tags);
}

teardown { DROP TABLE t; }

session a
setup { BEGIN ISOLATION LEVEL SERIALIZABLE; SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; }
step a_reads_1 { SELECT count(*) FROM t WHERE k = 1; }
step a_reads_3 { SELECT count(*) FROM t WHERE k = 3; }
step a_reads_null { SELECT count(*) FROM t WHERE k IS NULL; }
step a_adds_2 { INSERT INTO t VALUES (2, ARRAY[2]); }
step a_writes_entries { SELECT pending FROM bloomtype_index_info('t_index'); }
step a_commits { COMMIT; }

session b
setup { BEGIN ISOLATION LEVEL SERIALIZABLE; SET LOCAL enable_seqscan = off; }
step b_reads_2 { SELECT count(*) FROM t WHERE tags && ARRAY[2, 5]; }
step b_adds_1 { INSERT INTO t VALUES (1, ARRAY[1]); }
step b_adds_null { INSERT INTO t VALUES (NULL, NULL); }
step b_adds_many { INSERT INTO t SELECT -i FROM generate_series(-1, 5000) i WHERE i <> 0; }
step b_commits { COMMIT; }

# Each reads what the other adds, so one must fail.
permutation a_reads_1 b_reads_2 a_adds_2 b_adds_1 a_commits b_commits
permutation a_reads_1 a_adds_2 b_reads_2 b_adds_1 b_commits a_commits
permutation a_reads_1 a_adds_2 a_writes_entries b_reads_2 b_adds_1 a_commits b_commits
permutation a_adds_2 b_reads_2 b_adds_1 b_commits a_reads_1 a_commits
permutation a_reads_null b_reads_2 a_adds_2 b_adds_null a_commits b_commits
permutation a_reads_1 b_reads_2 b_adds_many a_adds_2 a_commits b_commits

# Only one does, so both commit.
permutation a_reads_3 b_reads_2 a_adds_2 b_adds_1 a_commits b_commits
