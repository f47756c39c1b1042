-- A committed key is refused, and one in doubt is waited for.

SET lock_timeout = '20ms';
DO $$
BEGIN
	INSERT INTO t VALUES (3, 2);
	ASSERT false, 'the key of a prepared transaction was taken';
EXCEPTION WHEN lock_not_available THEN
	NULL;
END $$;
RESET lock_timeout;
COMMIT PREPARED 'in doubt';
CALL try_insert(3, 1);
CALL try_insert(3, 2);
DO $$ BEGIN ASSERT (SELECT count(*) FROM refusals WHERE tenant = 3) = 2; END $$;
