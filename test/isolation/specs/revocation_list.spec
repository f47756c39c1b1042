# examples/recipes/revocation_list.sql keeps one copy in the filters for each row, whoever writes at once.

setup { DO $$ BEGIN EXECUTE pg_read_file('examples/recipes/revocation_list.sql'); END $$; }
setup
{
	CREATE FUNCTION token(n integer) RETURNS uuid IMMUTABLE RETURN md5(n::text)::uuid;
	CREATE PROCEDURE revoke_token(n integer) LANGUAGE sql
	AS $$ INSERT INTO revoked_tokens VALUES (token(n), 'infinity') ON CONFLICT DO NOTHING $$;
	CALL revoke_token(1);
	ALTER TABLE revoked_tokens DISABLE TRIGGER writing;

	-- A spare copy stands for another token with the same fingerprint. One removal too many takes it.
	UPDATE revocation_shards SET f = cuckoo_add(f, token(1)) WHERE shard = revocation_shard(token(1));
	CREATE VIEW state AS
	SELECT n, EXISTS (SELECT FROM revoked_tokens AS r WHERE r.token = token(n)) AS in_table,
	       is_revoked(token(n)), cuckoo_count(f, token(n)) - (n = 1)::integer AS copies
	FROM generate_series(1, 3) AS n JOIN revocation_shards ON shard = revocation_shard(token(n)) ORDER BY n;

	-- Another token of the same shard.
	CREATE FUNCTION beside(n integer) RETURNS integer
	RETURN (SELECT min(i) FROM generate_series(4, 20000) AS i
	        WHERE revocation_shard(token(i)) = revocation_shard(token(n)));
}

teardown
{
	DROP VIEW state, revocation_filter;
	DROP ROUTINE is_revoked, revoke_token, beside, token;
	DROP TABLE revoked_tokens, revocation_shards;
	DROP FUNCTION follow_revocations, lock_revocations, no_revocations, revocation_shard, revocation_shard_count,
	              begin_revocations, revocation_statements,
	              require_revocation_triggers, require_revocation_row_triggers;
}

session one
setup { BEGIN; }
step one_revoke_2 { CALL revoke_token(2); }
step one_revoke_3 { CALL revoke_token(3); }
step one_delete_1 { DELETE FROM revoked_tokens WHERE token = token(1); }
step one_revoke_both { INSERT INTO revoked_tokens VALUES (token(2), 'infinity'), (token(3), 'infinity'); }
step one_rebuild
{
	SET LOCAL client_min_messages = warning;
	DO $$ BEGIN EXECUTE replace(pg_read_file('examples/recipes/revocation_list.sql'), '2048', '5'); END $$;
}
step one_commit { COMMIT; }
step one_rollback { ROLLBACK; }

session two
step two_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step two_revoke_2 { CALL revoke_token(2); }
step two_revoke_3 { CALL revoke_token(3); }
step two_delete_1 { DELETE FROM revoked_tokens WHERE token = token(1); }
step two_revoke_beside_2 { INSERT INTO revoked_tokens VALUES (token(beside(2)), 'infinity'); }
step two_revoke_beside_both { INSERT INTO revoked_tokens VALUES (token(beside(3)), 'infinity'), (token(beside(2)), 'infinity'); }
step two_take_turns { ALTER TABLE revoked_tokens ENABLE TRIGGER writing; }
step two_rollback { ROLLBACK; }
step look { TABLE state; }
step count_held { SELECT count(*) FROM revoked_tokens JOIN revocation_shards ON shard = revocation_shard(token) AND f @> token; }

session holder
step hold_2 { BEGIN; UPDATE revocation_shards SET f = f WHERE shard = revocation_shard(token(2)); }
step release { COMMIT; }

# The same write twice at once counts once.
permutation one_revoke_2 look two_revoke_2 one_commit look
permutation one_delete_1 look two_delete_1 one_commit look
permutation one_delete_1 two_delete_1 one_rollback look

# Tokens of different shards do not wait. Those of one are both kept, or the later one fails.
permutation one_revoke_2 two_revoke_3 one_commit look
permutation one_revoke_2 two_revoke_beside_2 one_commit count_held
permutation one_revoke_2 two_repeatable two_revoke_beside_2 one_commit two_rollback count_held

# Batches in opposite orders, stopped midway. Locks in the order of the tokens would deadlock.
permutation hold_2 one_revoke_both two_revoke_beside_both release one_commit count_held

# Writers that take turns hold no token while they wait, so several statements cannot deadlock either.
permutation two_take_turns one_revoke_2 two_revoke_3 one_revoke_3 one_commit look

# A write that waits for a rebuild goes to the new shards, or fails if its snapshot lacks them.
permutation two_revoke_3 one_rebuild two_revoke_2 one_commit count_held
permutation one_rebuild two_repeatable two_revoke_2 one_commit two_rollback count_held
