# A snapshot that is older than a partition's bounds sees rows outside them, so they rule nothing out.

setup
{
    CREATE TABLE parent (k int) PARTITION BY RANGE (k);
    CREATE TABLE first PARTITION OF parent FOR VALUES FROM (-10) TO (0);
    INSERT INTO first VALUES (-1);
    CREATE TABLE part AS SELECT i % 10000 AS k FROM generate_series(1, 20000) i;
    INSERT INTO part SELECT generate_series(50001, 50100);
    CREATE TABLE wanted AS SELECT generate_series(50001, 50100) AS k;
    ANALYZE parent, part, wanted;
}

teardown { DROP TABLE parent, wanted; }

session reader
setup
{
    LOAD 'bloomtype';
    SET bloomtype.enable_runtime_filters = on;
    SET bloomtype.debug_force_runtime_filters = on;
}
step snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM wanted; }
step by_name { SELECT count(*) FROM part JOIN wanted USING (k); }
step by_parent { SELECT count(*) FROM parent JOIN wanted USING (k); }
step commit { COMMIT; }

session owner
step delete { DELETE FROM part WHERE k >= 10000; }
step attach { ALTER TABLE parent ATTACH PARTITION part FOR VALUES FROM (0) TO (10000); }
step lock_parent { BEGIN; LOCK ONLY parent; }
step unlock { COMMIT; }

permutation snapshot delete attach by_name by_parent commit by_parent

# A join on the partition alone does not wait for its parent.
permutation delete attach lock_parent by_name unlock
