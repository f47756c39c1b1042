# A row that another transaction has just updated is rechecked against each filter in turn. One that
# fails it must not hide it from the next. Every statement here finds the keys 100 and 500.

setup
{
    CREATE TABLE t AS SELECT i AS k, 0 AS n FROM generate_series(1, 10000) i;
    CREATE TABLE f1 AS SELECT bloom_build(ARRAY[100], 1e-9) AS f;
    CREATE TABLE f2 AS SELECT bloom_build(ARRAY[500], 1e-9) AS f;
    ANALYZE t, f1, f2;
    CREATE VIEW filters AS SELECT f FROM f1 UNION ALL SELECT f FROM f2;
}
teardown { DROP VIEW filters; DROP TABLE t, f1, f2; }

session one
setup { BEGIN; }
step change { UPDATE t SET n = n + 10 WHERE k = 500; }
step commit { COMMIT; }

session two
setup { LOAD 'bloomtype'; }
step plan { EXPLAIN (COSTS OFF) UPDATE t SET n = n + 1 FROM filters u WHERE u.f @> t.k; }
step update { UPDATE t SET n = n + 1 FROM filters u WHERE u.f @> t.k RETURNING k, n; }
step delete { DELETE FROM t USING filters u WHERE u.f @> t.k RETURNING k, n; }
step for_update { SELECT k, n FROM t, filters u WHERE u.f @> t.k FOR UPDATE OF t; }
step for_share { SELECT k, n FROM t, filters u WHERE u.f @> t.k FOR SHARE OF t; }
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

permutation plan commit
permutation change update commit
permutation change delete commit
permutation change for_update commit
permutation change for_share commit
permutation change merge commit changed
