# examples/seen_before.sql calls a key new in one session only.

setup { DO $$ BEGIN EXECUTE pg_read_file('examples/seen_before.sql'); END $$; }

teardown
{
	DROP TABLE seen;
	DROP FUNCTION mark_seen, seen_shard, seen_shards;
}

session one
step one_begin { BEGIN; }
step one_mark { SELECT key, is_new FROM mark_seen(ARRAY['a', 'b']) ORDER BY place; }
step one_commit { COMMIT; }
step one_rollback { ROLLBACK; }

session two
step two_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step two_mark { SELECT key, is_new FROM mark_seen(ARRAY['c', 'b', 'a']) ORDER BY place; }
step two_mark_elsewhere { SELECT key, is_new, seen_shard(key) NOT IN (seen_shard('a'), seen_shard('b')) AS elsewhere FROM mark_seen(ARRAY['c']); }
step two_rollback { ROLLBACK; }

session holder
step hold_a { BEGIN; UPDATE seen SET f = f WHERE shard = seen_shard('a'); }
step release { COMMIT; }

permutation one_begin one_mark two_mark one_commit one_mark
permutation one_begin one_mark two_mark one_rollback one_mark

# Keys of other shards do not wait.
permutation one_begin one_mark two_mark_elsewhere one_commit

# An old snapshot fails, and is not told that the keys are new.
permutation one_begin one_mark two_repeatable two_mark one_commit two_rollback

# Batches in opposite orders, stopped midway. Locks in the order of the keys would deadlock.
permutation hold_a one_mark two_mark(one_mark) release
