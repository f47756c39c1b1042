# A row that another transaction has just changed is rechecked alone, against a join of one row to
# one row. No runtime filter of the whole join, or of an earlier recheck, may hide it.

setup
{
    CREATE TABLE t AS SELECT i AS id, i AS k, 0 AS n FROM generate_series(1, 2000) i;
    CREATE TABLE d (id, k) AS VALUES (1, 100), (2, 500), (3, 900);
    CREATE TABLE m AS SELECT i * 100 AS k FROM generate_series(1, 20) i;
    ANALYZE t, d, m;
    CREATE FUNCTION removed(query text) RETURNS boolean LANGUAGE plpgsql AS $$
    DECLARE
        plan jsonb;
    BEGIN
        EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) ' || query INTO plan;
        RETURN plan @? 'strict $.** ? (@."Rows Removed" > 1000)';
    END $$;
}
teardown { DROP TABLE t, d, m; DROP FUNCTION removed; }

session one
setup { BEGIN; }
step change { UPDATE t SET n = n + 10 WHERE k IN (100, 500, 900); }
step move_away { UPDATE t SET k = 501 WHERE k = 500; }
step move_both { UPDATE t SET k = k + 5000 WHERE k IN (500, 900); UPDATE d SET k = k + 5000 WHERE id > 1; }
step commit { COMMIT; }

session two
setup
{
    LOAD 'bloomtype';
    SET bloomtype.enable_runtime_filters = on;
    SET bloomtype.debug_force_runtime_filters = on;
    SET enable_nestloop = off;
    SET enable_mergejoin = off;
}
step filtered
{
    SELECT removed('UPDATE t SET n = n + 1 FROM d WHERE d.k = t.k') AS update,
           removed('SELECT FROM t JOIN d USING (k) FOR UPDATE') AS for_update;
}
step update { UPDATE t SET n = n + 1 FROM d WHERE d.k = t.k RETURNING t.k, n; }
step update_by_two { UPDATE t SET n = n + 1 FROM d, m WHERE d.k = t.k AND m.k = t.id RETURNING t.k, n; }
step update_by_group
{
    UPDATE t SET n = n + 1 FROM (SELECT k FROM d GROUP BY k) g WHERE g.k = t.k RETURNING t.k, n;
}
step delete { DELETE FROM t WHERE k IN (SELECT k FROM d) RETURNING k, n; }
step for_update { SELECT t.k, n FROM t JOIN d USING (k) FOR UPDATE; }
step merge
{
    DO $$
    BEGIN
        EXECUTE CASE WHEN current_setting('server_version_num')::int >= 150000
            THEN 'MERGE INTO t USING d ON d.k = t.k WHEN MATCHED THEN UPDATE SET n = n + 1'
            ELSE 'UPDATE t SET n = n + 1 FROM d WHERE d.k = t.k' END;
    END $$;
}
step by_bitmap
{
    CREATE INDEX ON t (k);
    SET enable_seqscan = off;
    SET enable_indexscan = off;
}
step reading_ahead { SET bloomtype.debug_runtime_filter_seed = 2; }
step update_in_range { UPDATE t SET n = n + 1 FROM d WHERE d.k = t.k AND t.k <= 500 AND n < 20 RETURNING t.k, n; }
step plain { RESET enable_seqscan; RESET enable_indexscan; RESET bloomtype.debug_runtime_filter_seed; }
step changed { SELECT k, n FROM t WHERE n > 0 ORDER BY k; }

permutation filtered commit
permutation change update commit
permutation change update_by_two commit
permutation change update_by_group commit
permutation change delete commit
permutation change for_update commit
permutation change merge commit changed
# The row no longer joins.
permutation move_away update commit
# The rows still join, on keys that the filter has never seen.
permutation move_both for_update commit
# A scan with a bitmap of its own, and a join that reads ahead.
permutation by_bitmap change update_in_range commit plain
permutation by_bitmap move_away update_in_range commit plain
permutation reading_ahead move_both for_update commit plain
