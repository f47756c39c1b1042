# The batch scan rechecks its probe on a row's newer version, and keeps serializable isolation,
# also for rows that the probe rejects.

setup
{
    CREATE TABLE items AS SELECT i AS id, i AS k, 0 AS n FROM generate_series(1, 1000) i;
    ANALYZE items;
}
teardown { DROP TABLE items; }

session one
step one_begin { BEGIN; }
step one_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step one_moves_500_out { UPDATE items SET k = -1 WHERE id = 500; }
step one_moves_600_within { UPDATE items SET k = 700 WHERE id = 600; }
step one_reads { SELECT count(*) FROM items WHERE bitset_build(ARRAY[2001]) @> k; }
step one_inserts { INSERT INTO items VALUES (2002, 2002, 0); }
step one_moves_in { UPDATE items SET k = 2002 WHERE id = 800; }
step one_commit { COMMIT; }

session two
step two_plan { EXPLAIN (COSTS OFF) SELECT id FROM items WHERE bitset_range(1, pg_backend_pid()) @> k FOR UPDATE; }
step two_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step two_locks
{
    SELECT id, k FROM items WHERE (SELECT bloom_build(ARRAY[500, 600, 700], 1e-9)) @> k FOR UPDATE;
}
step two_updates
{
    UPDATE items SET n = n + 1 WHERE bitset_build(ARRAY[500, 600, 700]) @> k RETURNING id, k, n;
}
step two_deletes { DELETE FROM items WHERE bitset_build(ARRAY[500, 600, 700]) @> k RETURNING id, k; }
step two_reads { SELECT count(*) FROM items WHERE bitset_build(ARRAY[2002]) @> k; }
step two_inserts { INSERT INTO items VALUES (2001, 2001, 0); }
step two_commit { COMMIT; }

permutation two_plan

# Row 500 no longer passes; row 600 still does.
permutation one_begin one_moves_500_out one_moves_600_within two_locks one_commit
permutation one_begin one_moves_500_out one_moves_600_within two_updates one_commit
permutation one_begin one_moves_500_out one_moves_600_within two_deletes one_commit

# Each writes what the other found absent: after the read, then before it.
permutation one_serializable two_serializable one_reads two_reads one_inserts two_inserts one_commit two_commit
permutation one_serializable two_serializable one_moves_in two_inserts one_reads two_reads one_commit two_commit
