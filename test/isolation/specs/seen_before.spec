# examples/recipes/seen_before.sql calls a key new in one session only.

setup { DO $$ BEGIN EXECUTE pg_read_file('examples/recipes/seen_before.sql'); END $$; }
setup
{
	CREATE TABLE beside_a AS
	SELECT n::text AS key FROM generate_series(1, 20000) AS n WHERE seen_shard(n::text) = seen_shard('a') LIMIT 1;
}

teardown
{
	DROP TABLE seen, beside_a;
	DROP FUNCTION mark_seen, mark_seen_in, mark_seen_past, split_seen, seen_fanout, seen_shard, seen_shards;
}

session one
step one_begin { BEGIN; }
step one_mark { SELECT key, is_new FROM mark_seen(ARRAY['a', 'b']) ORDER BY place; }
step one_mark_a { SELECT key, is_new FROM mark_seen(ARRAY['a']); }
step one_commit { COMMIT; }
step one_rollback { ROLLBACK; }

session two
step two_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step two_mark { SELECT key, is_new FROM mark_seen(ARRAY['c', 'b', 'a']) ORDER BY place; }
step two_mark_elsewhere { SELECT key, is_new, seen_shard(key) NOT IN (seen_shard('a'), seen_shard('b')) AS elsewhere FROM mark_seen(ARRAY['c']); }
step two_mark_a { SELECT key, is_new FROM mark_seen(ARRAY['a']); }
step two_mark_beside { SELECT is_new FROM mark_seen(ARRAY(TABLE beside_a)); }
step two_mark_both { SELECT place, is_new FROM mark_seen(ARRAY(TABLE beside_a) || 'a'::text) ORDER BY place; }
step two_rollback { ROLLBACK; }

session holder
step hold_a { BEGIN; UPDATE seen SET f = f WHERE shard = seen_shard('a'); }
step nearly_fill { UPDATE seen SET room = 1 WHERE shard = seen_shard('a'); }
step release { COMMIT; }

permutation one_begin one_mark two_mark one_commit one_mark
permutation one_begin one_mark two_mark one_rollback one_mark

# Keys of other shards do not wait.
permutation one_begin one_mark two_mark_elsewhere one_commit

# An old snapshot fails, and is not told that the keys are new.
permutation one_begin one_mark two_repeatable two_mark one_commit two_rollback

# Batches in opposite orders, stopped midway. Locks in the order of the keys would deadlock.
permutation hold_a one_mark two_mark(one_mark) release

# One key a call.
permutation one_begin one_mark_a two_mark_a one_commit
permutation one_begin one_mark_a two_mark_a one_rollback one_mark_a
permutation one_begin one_mark_a two_repeatable two_mark_a one_commit two_rollback

# A shard fills and splits while another session waits for it. That one's new key goes to the next level.
permutation nearly_fill one_begin one_mark_a two_mark_beside one_commit two_mark_both
permutation nearly_fill one_begin one_mark_a two_mark_both one_commit two_mark_beside
permutation nearly_fill one_begin one_mark two_mark_a one_commit
