# A row that a runtime filter removes, or a partition that it skips, hides no conflict. Each
# transaction writes what would have changed the other's count, so the second must fail.

setup
{
    CREATE TABLE t AS SELECT i AS k FROM generate_series(1, 2000) i;
    CREATE TABLE p (k integer) PARTITION BY RANGE (k);
    CREATE TABLE p_low PARTITION OF p FOR VALUES FROM (0) TO (1000);
    CREATE TABLE p_high PARTITION OF p DEFAULT;
    INSERT INTO p TABLE t;
    CREATE TABLE d (k) AS VALUES (100), (500);
    CREATE TABLE totals (n bigint);
    ANALYZE t, p, d;
}
teardown { DROP TABLE t, p, d, totals; }

session one
setup
{
    BEGIN ISOLATION LEVEL SERIALIZABLE;
    LOAD 'bloomtype';
    SET bloomtype.enable_runtime_filters = on;
    SET bloomtype.debug_force_runtime_filters = on;
}
step total { INSERT INTO totals SELECT count(*) FROM t JOIN d USING (k) RETURNING n; }
step total_partitions { INSERT INTO totals SELECT count(*) FROM p JOIN d USING (k) RETURNING n; }
step commit_one { COMMIT; }

session two
setup { BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT count(*) FROM totals; }
step make_match { UPDATE t SET k = 100 WHERE k = 1500; }
step move_in { UPDATE p SET k = 100 WHERE k = 1500; }
step commit_two { COMMIT; }

permutation total make_match commit_one commit_two
permutation make_match total commit_one commit_two
permutation total_partitions move_in commit_one commit_two
permutation move_in total_partitions commit_one commit_two
