# The check of an exclusion constraint, while the rows that its entries lead to change. The gate
# stops a check as it forms the key of another row.

setup
{
	CREATE FUNCTION gated(note text) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS $$
	BEGIN
		IF note = 'gate' THEN PERFORM pg_advisory_lock_shared(7), pg_advisory_unlock_shared(7); END IF;
		RETURN true;
	END $$;
	CREATE TABLE lists (k text[], note char(1000), active boolean,
		EXCLUDE USING bloomtype (gated(note) WITH =, k WITH =) WHERE (active))
		WITH (fillfactor = 10, autovacuum_enabled = off);
	INSERT INTO lists VALUES (ARRAY[['x']], 'gate', true), (ARRAY['x'], 'deleted', true);
	CREATE TABLE wide (k text, note text, EXCLUDE USING bloomtype (gated(note) WITH =, k WITH =))
		WITH (autovacuum_enabled = off);
	ALTER TABLE wide ALTER k SET STORAGE EXTERNAL;
}

teardown
{
	DROP TABLE lists, wide;
	DROP FUNCTION gated;
}

session a
step a_begins { BEGIN; }
step a_inserts_wide { INSERT INTO wide VALUES (repeat('x', 3000), 'gate'); }
step a_deletes_x { DELETE FROM lists WHERE note = 'deleted'; }
step a_commits { COMMIT; }
step a_aborts { ROLLBACK; }

session b
step b_inserts_wide { INSERT INTO wide VALUES (repeat('x', 3000), 'b'); }
step b_tries_wide { INSERT INTO wide VALUES (repeat('x', 3000), 'b') ON CONFLICT DO NOTHING; }
step b_inserts_x { INSERT INTO lists VALUES (ARRAY['x'], 'b', true); }
step b_tries_x { INSERT INTO lists VALUES (ARRAY['x'], 'b', true) ON CONFLICT DO NOTHING; }

session c
step c_shuts_gate { SELECT pg_advisory_lock(7); }
step c_opens_gate { SELECT pg_advisory_unlock(7); }
step c_vacuums { VACUUM (INDEX_CLEANUP ON, TRUNCATE OFF) lists, wide; }
step c_inserts_inactive { INSERT INTO lists VALUES (ARRAY['x'], 'c', false); }
step lists { SELECT note::text, active FROM lists ORDER BY 1; }
step wide { SELECT note FROM wide; }

# The other row is taken back, and its TOAST data goes.
permutation a_begins a_inserts_wide c_shuts_gate b_inserts_wide a_aborts c_vacuums c_opens_gate wide
permutation a_begins a_inserts_wide c_shuts_gate b_tries_wide a_aborts c_vacuums c_opens_gate wide

# If it stays, it is a conflict.
permutation a_begins a_inserts_wide b_tries_wide a_commits wide

# The arrays {{x}} and {x} share their entries. While the check reads the first, the second's slot
# goes to a row that has the key, and is outside the constraint.
permutation a_deletes_x c_shuts_gate b_inserts_x c_vacuums c_inserts_inactive c_opens_gate lists
permutation a_deletes_x c_shuts_gate b_tries_x c_vacuums c_inserts_inactive c_opens_gate lists
