# examples/revocation_list.sql keeps one copy in the filter for each row, whoever writes at once.

setup { DO $$ BEGIN EXECUTE pg_read_file('examples/revocation_list.sql'); END $$; }
setup
{
	CREATE FUNCTION token(n integer) RETURNS uuid IMMUTABLE RETURN md5(n::text)::uuid;
	CREATE PROCEDURE revoke_token(n integer) LANGUAGE sql
	AS $$ INSERT INTO revoked_tokens VALUES (token(n), 'infinity') ON CONFLICT DO NOTHING $$;
	CALL revoke_token(1);

	-- A spare copy stands for another token with the same fingerprint. One removal too many takes it.
	UPDATE revocation_filter SET f = cuckoo_add(f, token(1));
	CREATE VIEW state AS
	SELECT n, EXISTS (SELECT FROM revoked_tokens AS r WHERE r.token = token(n)) AS in_table,
	       is_revoked(token(n)), cuckoo_count(f, token(n)) - (n = 1)::integer AS copies
	FROM revocation_filter, generate_series(1, 3) AS n ORDER BY n;
}

teardown
{
	DROP VIEW state;
	DROP ROUTINE is_revoked, revoke_token, token;
	DROP TABLE revoked_tokens, revocation_filter;
	DROP FUNCTION follow_revocations, lock_revocations, no_revocations;
}

session one
setup { BEGIN; }
step one_revoke_2 { CALL revoke_token(2); }
step one_revoke_3 { CALL revoke_token(3); }
step one_delete_1 { DELETE FROM revoked_tokens WHERE token = token(1); }
step one_commit { COMMIT; }
step one_rollback { ROLLBACK; }

session two
step two_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step two_revoke_2 { CALL revoke_token(2); }
step two_revoke_3 { CALL revoke_token(3); }
step two_delete_1 { DELETE FROM revoked_tokens WHERE token = token(1); }
step two_rollback { ROLLBACK; }
step look { TABLE state; }

# The same write twice at once counts once.
permutation one_revoke_2 look two_revoke_2 one_commit look
permutation one_delete_1 look two_delete_1 one_commit look
permutation one_delete_1 two_delete_1 one_rollback look

# Different writes are both kept, or the later one fails.
permutation one_revoke_2 two_revoke_3 one_commit look
permutation one_revoke_2 two_repeatable two_revoke_3 one_commit two_rollback look

# The session that waits for the filter holds no token, so there is no deadlock.
permutation one_revoke_2 two_revoke_3 one_revoke_3 one_commit look
