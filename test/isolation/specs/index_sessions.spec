# The index between sessions: EXCLUDE, an open cursor, and builds beside an open transaction.

setup
{
	CREATE TABLE seen (k integer, EXCLUDE USING bloomtype (k WITH =));
	CREATE TABLE t (k integer, n integer) WITH (autovacuum_enabled = off);
	INSERT INTO t SELECT i % 2, i FROM generate_series(1, 4000) i;
	CREATE INDEX t_index ON t USING bloomtype (k);
}

teardown { DROP TABLE seen, t; }

session a
setup { SET enable_seqscan = off; SET enable_bitmapscan = off; }
step a_begins { BEGIN; }
step a_sees_1 { INSERT INTO seen VALUES (1); }
step a_adds { INSERT INTO t VALUES (7, -1); }
step a_opens { DECLARE c NO SCROLL CURSOR FOR SELECT n FROM t WHERE k = 1; MOVE 10 c; }
step a_fetches { MOVE 988 c; FETCH ALL c; }
step a_commits { COMMIT; }
step a_rolls_back { ROLLBACK; }

session b
setup { SET enable_seqscan = off; }
step b_sees_1 { INSERT INTO seen VALUES (1); }
step b_tries_1 { INSERT INTO seen VALUES (1), (2) ON CONFLICT DO NOTHING RETURNING k; }
step b_deletes { DELETE FROM t WHERE n % 4 = 1; }
step b_vacuums { VACUUM (INDEX_CLEANUP on, TRUNCATE off) t; }
step b_adds { INSERT INTO t SELECT i % 2, i FROM generate_series(5001, 15000) i; }
step b_builds { CREATE INDEX CONCURRENTLY t_other ON t USING bloomtype (n); }
step b_finds { SELECT * FROM t WHERE n = -1; SELECT * FROM t WHERE k = 7; }
step b_checks { SELECT count(bloomtype_index_check(indexrelid)) FROM pg_index WHERE indrelid = 't'::regclass; }

permutation a_begins a_sees_1 b_sees_1 a_commits
permutation a_begins a_sees_1 b_sees_1 a_rolls_back
permutation a_begins a_sees_1 b_tries_1 a_commits
permutation a_begins a_sees_1 b_tries_1 a_rolls_back

# Every page that the cursor began with is replaced and used again. It still ends with 3995 and 3999.
permutation b_deletes b_vacuums a_begins a_opens b_adds b_vacuums b_adds a_fetches a_commits b_checks

# An entry that is not yet written outlasts VACUUM, and a build that starts meanwhile.
permutation a_begins a_adds b_deletes b_vacuums b_checks a_commits b_finds b_checks
permutation a_begins a_adds b_builds a_commits b_finds b_checks
