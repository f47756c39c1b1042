# Sessions that meet at one key of a unique index. Before PostgreSQL 18 a B-tree takes the index's
# place, so the _1.out file shows that the two behave alike.

setup
{
	CREATE TABLE t (k integer, other integer, note text);
	CREATE FUNCTION method() RETURNS text
		RETURN CASE WHEN current_setting('server_version_num')::integer >= 180000 THEN 'bloomtype' ELSE 'btree' END;
	CREATE FUNCTION gate(n integer) RETURNS integer IMMUTABLE LANGUAGE plpgsql AS $$
	BEGIN
		PERFORM pg_advisory_xact_lock_shared(n);
		RETURN n;
	END $$;
	DO $$ BEGIN EXECUTE format('CREATE UNIQUE INDEX t_key ON t USING %s (k)', method()); END $$;
	CREATE INDEX ON t (gate(other));
	INSERT INTO t VALUES (1, 0, 'old');

	CREATE TABLE lists (k text[], note char(1000), active boolean) WITH (fillfactor = 10, autovacuum_enabled = off);
	ALTER TABLE lists ALTER k SET STORAGE EXTERNAL;
	CREATE FUNCTION gated(note text) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS $$
	BEGIN
		IF note = 'gate' THEN PERFORM pg_advisory_lock_shared(7), pg_advisory_unlock_shared(7); END IF;
		RETURN true;
	END $$;
	DO $$ BEGIN EXECUTE format('CREATE UNIQUE INDEX ON lists USING %s (gated(note), k) WHERE active', method()); END $$;
	INSERT INTO lists VALUES (ARRAY[['x']], 'gate', true), (ARRAY['x'], 'deleted', true);
}

teardown
{
	DROP TABLE t, lists;
	DROP FUNCTION method, gate, gated;
}

session a
step version
{
	DO $$ BEGIN
		IF method() = 'btree' THEN RAISE NOTICE 'skipped: a unique index needs PostgreSQL 18'; END IF;
	END $$;
}
step a_begins { BEGIN; }
step a_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; SET LOCAL enable_seqscan = off; SELECT * FROM t WHERE k = 2; }
step a_inserts { INSERT INTO t VALUES (2, 0, 'a'); }
step a_inserts_again { DELETE FROM t WHERE k = 2; INSERT INTO t VALUES (2, 0, 'a again'); }
step a_inserts_3 { INSERT INTO t VALUES (3, 0, 'a'); }
step a_deletes { DELETE FROM t WHERE k = 1; }
step a_updates { UPDATE t SET note = 'a' WHERE k = 1; }
step a_upserts_slowly { INSERT INTO t VALUES (2, 7, 'a') ON CONFLICT (k) DO NOTHING; }
step a_inserts_wide { INSERT INTO lists VALUES (ARRAY[repeat('x', 3000)], 'gate', true); }
step a_deletes_x { DELETE FROM lists WHERE note = 'deleted'; }
step a_commits { COMMIT; }
step a_aborts { ROLLBACK; }

session b
step b_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM t; }
step b_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; SET LOCAL enable_seqscan = off; SELECT * FROM t WHERE k = 2; }
step b_seeks_3 { BEGIN ISOLATION LEVEL SERIALIZABLE; SET LOCAL enable_seqscan = off; SELECT * FROM t WHERE k = 3; }
step b_inserts { INSERT INTO t VALUES (2, 0, 'b'); }
step b_inserts_1 { INSERT INTO t VALUES (1, 0, 'b'); }
step b_inserts_3 { INSERT INTO t VALUES (3, 0, 'b'); }
step b_ignores { INSERT INTO t VALUES (2, 0, 'b') ON CONFLICT (k) DO NOTHING; }
step b_upserts { INSERT INTO t VALUES (2, 0, 'b') ON CONFLICT (k) DO UPDATE SET note = t.note || ', b'; }
step b_inserts_wide { INSERT INTO lists VALUES (ARRAY[repeat('x', 3000)], 'b', true); }
step b_inserts_x { INSERT INTO lists VALUES (ARRAY['x'], 'b', true); }
step b_commits { COMMIT; }

session c
step c_shuts_gate { SELECT pg_advisory_lock(7); }
step c_opens_gate { SELECT pg_advisory_unlock(7); }
step c_vacuums { VACUUM (INDEX_CLEANUP ON, TRUNCATE OFF) lists; }
step c_inserts_inactive { INSERT INTO lists VALUES (ARRAY['x'], 'c', false); }
step lists { SELECT note::text, active FROM lists ORDER BY 1; }
step rows { SELECT k, note FROM t ORDER BY k; }

permutation version

# The second inserter waits for the first, which does not wait for it in turn.
permutation a_begins a_inserts b_inserts a_inserts_again a_commits rows
permutation a_begins a_inserts b_inserts a_aborts rows
permutation a_begins a_inserts b_inserts_3 a_commits rows

# It also waits for a deleter or an updater.
permutation a_begins a_deletes b_inserts_1 a_commits rows
permutation a_begins a_deletes b_inserts_1 a_aborts rows
permutation a_begins a_updates b_inserts_1 a_commits rows

permutation a_begins a_inserts b_ignores a_commits rows
permutation a_begins a_inserts b_upserts a_commits rows
permutation a_begins a_inserts b_upserts a_aborts rows

# A speculative insertion has its entry, and is not yet confirmed.
permutation c_shuts_gate a_upserts_slowly b_inserts(a_upserts_slowly) c_opens_gate rows
permutation c_shuts_gate a_upserts_slowly b_upserts(a_upserts_slowly) c_opens_gate rows

# A row that the snapshot does not see still has its key.
permutation b_repeatable a_inserts b_inserts b_commits rows
permutation b_repeatable a_inserts b_upserts b_commits rows

# Whoever has looked for the key first gets 40001, not 23505. Write skew is caught too.
permutation a_serializable b_serializable a_inserts b_inserts a_commits b_commits rows
permutation a_serializable b_seeks_3 a_inserts_3 b_inserts a_commits b_commits rows

# The gate stops a check as it reads another row, which a B-tree never does. Meanwhile that row is
# taken back, and its TOAST data goes.
permutation a_begins a_inserts_wide c_shuts_gate b_inserts_wide a_aborts c_vacuums c_opens_gate lists

# The arrays {{x}} and {x} share their hash. While the check reads the first, the second's slot goes
# to a row that has the key, and is not in the index.
permutation a_deletes_x c_shuts_gate b_inserts_x c_vacuums c_inserts_inactive c_opens_gate lists
