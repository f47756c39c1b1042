# A row that another transaction has just updated is rechecked against each filter in turn. One that
# fails it must not hide it from the next. Every statement here finds the keys 100 and 500.

setup
{
    CREATE TABLE t AS SELECT i AS k, 0 AS n FROM generate_series(1, 10000) i;
    CREATE TABLE f1 AS SELECT bloom_build(ARRAY[100], 1e-9) AS f;
    CREATE TABLE f2 AS SELECT bloom_build(ARRAY[500], 1e-9) AS f;
    CREATE TABLE parted (k int, n int) PARTITION BY RANGE (k);
    CREATE TABLE low PARTITION OF parted FOR VALUES FROM (MINVALUE) TO (400);
    CREATE TABLE high PARTITION OF parted DEFAULT;
    INSERT INTO parted TABLE t;
    ANALYZE t, f1, f2, parted;
    CREATE VIEW filters AS SELECT f FROM f1 UNION ALL SELECT f FROM f2;
}
teardown { DROP VIEW filters; DROP TABLE t, f1, f2, parted; }

session one
setup { BEGIN; }
step change { UPDATE t SET n = n + 10 WHERE k = 500; }
step change_parted { UPDATE parted SET n = n + 10 WHERE k = 500; }
step commit { COMMIT; }

session two
setup { LOAD 'bloomtype'; }
step plan { EXPLAIN (COSTS OFF) UPDATE t SET n = n + 1 FROM filters u WHERE u.f @> t.k; }
step plan_joined { EXPLAIN (COSTS OFF) UPDATE parted p SET n = p.n + 1 FROM filters u, t WHERE u.f @> t.k AND t.k = p.k; }
step plan_parted { EXPLAIN (COSTS OFF) UPDATE parted SET n = n + 1 FROM filters u WHERE u.f @> parted.k; }
step update { UPDATE t SET n = n + 1 FROM filters u WHERE u.f @> t.k RETURNING k, n; }
step delete { DELETE FROM t USING filters u WHERE u.f @> t.k RETURNING k, n; }
step for_update { SELECT k, n FROM t, filters u WHERE u.f @> t.k FOR UPDATE OF t; }
step for_share { SELECT k, n FROM t, filters u WHERE u.f @> t.k FOR SHARE OF t; }
step for_no_key_update { SELECT k, n FROM t, filters u WHERE u.f @> t.k FOR NO KEY UPDATE OF t; }
step update_parted { UPDATE parted SET n = n + 1 FROM filters u WHERE u.f @> parted.k RETURNING k, n; }
# The probed table is only read, so its row comes back for the recheck without being locked.
step update_joined
{
    UPDATE parted p SET n = p.n + 1 FROM filters u, t WHERE u.f @> t.k AND t.k = p.k RETURNING p.k, p.n;
}
step merge
{
    DO $$
    BEGIN
        EXECUTE CASE WHEN current_setting('server_version_num')::int >= 150000
            THEN 'MERGE INTO t USING filters u ON u.f @> t.k WHEN MATCHED THEN UPDATE SET n = n + 1'
            ELSE 'UPDATE t SET n = n + 1 FROM filters u WHERE u.f @> t.k' END;
    END $$;
}
step changed { SELECT k, n FROM t WHERE n > 0 ORDER BY k; }

permutation plan plan_joined plan_parted commit
permutation change update commit
permutation change delete commit
permutation change for_update commit
permutation change for_share commit
permutation change for_no_key_update commit
permutation change_parted update_parted commit
permutation change_parted update_joined commit
permutation change merge commit changed
