# A snapshot that is older than a partition's bounds sees rows outside them, so they rule nothing out.

setup
{
    CREATE TABLE parent (k int, other int) PARTITION BY RANGE (k);
    CREATE TABLE first PARTITION OF parent FOR VALUES FROM (-10) TO (0);
    CREATE TABLE middle PARTITION OF parent FOR VALUES FROM (10000) TO (20000) PARTITION BY LIST (other);
    CREATE TABLE rest PARTITION OF parent DEFAULT;
    INSERT INTO first SELECT -1 FROM generate_series(1, 2000);
    INSERT INTO rest SELECT generate_series(60001, 60010);
    CREATE TABLE leaf AS SELECT 50001 AS k, 1 AS other;
    CREATE TABLE part AS SELECT i % 10000 AS k, 0 AS other FROM generate_series(1, 20000) i;
    INSERT INTO part SELECT generate_series(50001, 50100);
    CREATE TABLE wanted AS SELECT generate_series(50001, 50100) AS k;
    CREATE TABLE in_rest AS SELECT generate_series(60001, 60010) AS k;
    ANALYZE parent, part, leaf, wanted, in_rest;
}

teardown { SET client_min_messages = warning; DROP TABLE IF EXISTS parent, part, leaf, wanted, in_rest; }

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
step by_default { SELECT count(*) FROM parent JOIN in_rest USING (k); }
step commit { COMMIT; }

session owner
step delete { DELETE FROM part WHERE k >= 10000; }
step attach { ALTER TABLE parent ATTACH PARTITION part FOR VALUES FROM (0) TO (10000); }
step attach_leaf { DELETE FROM leaf; ALTER TABLE middle ATTACH PARTITION leaf FOR VALUES IN (1); }
step narrow_default { DELETE FROM rest; CREATE TABLE sibling PARTITION OF parent FOR VALUES FROM (60000) TO (70000); }
step lock_parent { BEGIN; LOCK ONLY parent; }
step unlock { COMMIT; }

permutation snapshot delete attach by_name by_parent commit by_parent

# The same holds of the bounds that it takes on from higher levels, and of a default partition's.
permutation snapshot attach_leaf by_parent commit
permutation snapshot narrow_default by_default commit

# A join on the partition alone does not wait for its parent.
permutation delete attach lock_parent by_name unlock
