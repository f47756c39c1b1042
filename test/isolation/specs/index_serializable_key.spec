# SERIALIZABLE lookups of a whole key, in both layouts that have one. Each session looks for a key
# and then inserts one, so both may commit only if one of them inserts what the other did not seek.

setup
{
	CREATE TABLE t (tenant integer, number integer);
	INSERT INTO t SELECT i % 10, i FROM generate_series(100, 200) i;
}

teardown { DROP TABLE t; }

session a
setup { SET enable_seqscan = off; SET default_transaction_isolation = serializable; }
step with_columns { CREATE INDEX ON t USING bloomtype (tenant, number); }
step key_only { CREATE INDEX ON t USING bloomtype (tenant, number) WITH (each_column = off); }
step a_seeks_key { BEGIN; SELECT count(*) FROM t WHERE tenant = 1 AND number = 1; }
step a_seeks_many { BEGIN; SELECT count(*) FROM t WHERE tenant = 1 AND number = ANY (ARRAY(SELECT generate_series(1, 50))); }
step a_seeks_part { BEGIN; SELECT count(*) FROM t WHERE number = 1; }
step a_inserts { INSERT INTO t VALUES (2, 2); COMMIT; }

session b
setup { SET enable_seqscan = off; SET default_transaction_isolation = serializable; }
step b_seeks { BEGIN; SELECT count(*) FROM t WHERE tenant = 2 AND number = 2; }
step b_inserts_key { INSERT INTO t VALUES (1, 1); }
step b_inserts_other_number { INSERT INTO t VALUES (1, 77); }
step b_inserts_other_tenant { INSERT INTO t VALUES (3, 1); }
step b_commits { COMMIT; }

permutation with_columns a_seeks_key b_seeks b_inserts_key a_inserts b_commits
permutation with_columns a_seeks_key b_seeks b_inserts_other_number a_inserts b_commits
permutation with_columns a_seeks_many b_seeks b_inserts_key a_inserts b_commits
permutation with_columns a_seeks_many b_seeks b_inserts_other_tenant a_inserts b_commits
permutation key_only a_seeks_key b_seeks b_inserts_key a_inserts b_commits
permutation key_only a_seeks_key b_seeks b_inserts_other_number a_inserts b_commits
permutation key_only a_seeks_part b_seeks b_inserts_key a_inserts b_commits
