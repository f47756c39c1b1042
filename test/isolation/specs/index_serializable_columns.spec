# Under SERIALIZABLE, a lookup on several columns conflicts with the rows that it would return, and
# not with those that only share a column with it.

setup
{
	CREATE TABLE t (tenant integer, number integer, year integer DEFAULT 0, tags integer[]);
	INSERT INTO t SELECT i % 10, i FROM generate_series(100, 1000) i;
	CREATE INDEX t_index ON t USING bloomtype (tenant, number, year, tags);
}

teardown { DROP TABLE t; }

session a
setup { BEGIN ISOLATION LEVEL SERIALIZABLE; SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; }
step a_reads_1_1 { SELECT count(*) FROM t WHERE tenant = 1 AND number = 1; }
step a_adds_1_1 { INSERT INTO t VALUES (1, 1); }
step a_adds_1_2 { INSERT INTO t VALUES (1, 2); }
step a_adds_2_2 { INSERT INTO t VALUES (2, 2, 0, ARRAY[7]); }
step a_adds_tags { INSERT INTO t VALUES (1, 2, 0, ARRAY[6, 7]); }
step a_adds_in_parts { SET LOCAL work_mem = 64; INSERT INTO t VALUES (1, 2, 0, ARRAY(SELECT generate_series(-30000, 7))); }
step a_commits { COMMIT; }

session b
setup { BEGIN ISOLATION LEVEL SERIALIZABLE; SET LOCAL enable_seqscan = off; }
step b_reads_1_2 { SELECT count(*) FROM t WHERE tenant = 1 AND number = 2; }
step b_reads_lists { SELECT count(*) FROM t WHERE tenant IN (1, 3) AND number IN (2, 4); }
step b_reads_tenant { SELECT count(*) FROM t WHERE tenant = 1; }
step b_reads_all { SELECT count(*) FROM t WHERE tenant = 1 AND number = 2 AND year = 0; }
step b_reads_tag { SELECT count(*) FROM t WHERE tenant = 1 AND tags @> ARRAY[7]; }
step b_reads_number { SELECT count(*) FROM t WHERE number = 2 AND year = 0; }
step b_reads_many { SELECT count(*) FROM t WHERE tenant = 1 AND number = ANY (ARRAY(SELECT generate_series(2, 50))); }
step b_adds_1_1 { INSERT INTO t VALUES (1, 1); }
step b_adds_1_2 { INSERT INTO t VALUES (1, 2); }
step b_commits { COMMIT; }

# Each adds the key that it found missing itself, in one tenant. Both commit.
permutation a_reads_1_1 b_reads_1_2 a_adds_1_1 b_adds_1_2 a_commits b_commits
permutation a_reads_1_1 b_reads_lists a_adds_1_1 b_adds_1_2 a_commits b_commits

# Session a adds a row that shares all but one key with b's lookup. Both commit.
permutation a_reads_1_1 b_reads_1_2 a_adds_2_2 b_adds_1_1 a_commits b_commits
permutation a_reads_1_1 b_reads_all a_adds_2_2 b_adds_1_1 a_commits b_commits
permutation a_reads_1_1 b_reads_many a_adds_2_2 b_adds_1_1 a_commits b_commits
permutation a_reads_1_1 b_reads_tag a_adds_2_2 a_adds_1_2 b_adds_1_1 a_commits b_commits
permutation a_reads_1_1 b_reads_number a_adds_1_1 b_adds_1_1 a_commits b_commits

# Each reads what the other adds, so one must fail.
permutation a_reads_1_1 b_reads_1_2 a_adds_1_2 b_adds_1_1 a_commits b_commits
permutation a_reads_1_1 b_reads_lists a_adds_1_2 b_adds_1_1 a_commits b_commits
permutation a_reads_1_1 b_reads_tenant a_adds_1_2 b_adds_1_1 a_commits b_commits
permutation a_reads_1_1 b_reads_all a_adds_1_2 b_adds_1_1 a_commits b_commits
permutation a_reads_1_1 b_reads_many a_adds_1_2 b_adds_1_1 a_commits b_commits
permutation a_reads_1_1 b_reads_number a_adds_2_2 b_adds_1_1 a_commits b_commits
permutation a_reads_1_1 b_reads_tag a_adds_tags b_adds_1_1 a_commits b_commits
permutation a_reads_1_1 b_reads_tag a_adds_in_parts b_adds_1_1 a_commits b_commits
