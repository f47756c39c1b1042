-- What must hold once the writers have stopped, as sequential scans see it.

SET enable_indexscan = off;
SET enable_bitmapscan = off;
DO $$
BEGIN
	ASSERT NOT EXISTS (SELECT FROM t GROUP BY tenant, k HAVING count(*) > 1), 'a key is in two rows';
	ASSERT EXISTS (SELECT FROM refusals WHERE tenant = 1), 'no two writers have met';
	ASSERT NOT EXISTS (SELECT k FROM refusals WHERE tenant = 1 EXCEPT SELECT k FROM t WHERE tenant = 1),
	       'a key was refused that no row has';
	ASSERT ARRAY(SELECT (k, hits::bigint) FROM counters ORDER BY k) =
	       ARRAY(SELECT (k, count(*)) FROM upserts GROUP BY k ORDER BY k), 'an upsert was lost or made a second row';
END $$;
SELECT bloomtype_index_check('t_key'), bloomtype_index_check('counters_key');

-- Every key is still refused.
DO $$
BEGIN
	INSERT INTO t SELECT * FROM t ON CONFLICT (tenant, k) DO NOTHING;
	ASSERT NOT FOUND;
END $$;
