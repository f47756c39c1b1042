# examples/recipes/seen_before.sql calls a key new in one session only.

setup { DO $$ BEGIN EXECUTE pg_read_file('examples/recipes/seen_before.sql'); END $$; }

teardown
{
	DROP TABLE seen;
	DROP FUNCTION mark_seen;
}

session one
step one_begin { BEGIN; }
step one_lock { LOCK seen IN SHARE ROW EXCLUSIVE MODE; }
step one_mark { SELECT key, is_new FROM mark_seen(ARRAY['a', 'b', 'c']) ORDER BY place; }
step one_mark_c { SELECT key, is_new FROM mark_seen(ARRAY['c']); }
step one_commit { COMMIT; }
step one_rollback { ROLLBACK; }

session two
step two_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step two_mark { SELECT key, is_new FROM mark_seen(ARRAY['d', 'c', 'b', 'a']) ORDER BY place; }
step two_mark_e { SELECT key, is_new FROM mark_seen(ARRAY['e']); }
step two_rollback { ROLLBACK; }

session holder
step hold_b { BEGIN; SELECT key, is_new FROM mark_seen(ARRAY['b']); }
step release { ROLLBACK; }

permutation one_begin one_mark two_mark one_commit one_mark
permutation one_begin one_mark two_mark one_rollback one_mark

# Other keys do not wait.
permutation one_begin one_mark two_mark_e one_commit

# An old snapshot fails, and is not told that the keys are new.
permutation one_begin one_mark two_repeatable two_mark one_commit two_rollback

# Batches in opposite orders, stopped midway. Inserts in the order of the arrays would deadlock.
permutation hold_b one_mark two_mark(one_mark) release

# A transaction that makes several calls locks the table first. Without that, these would deadlock.
permutation one_begin one_lock one_mark_c two_mark one_mark one_commit
