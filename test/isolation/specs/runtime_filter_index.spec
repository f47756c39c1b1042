# A scan that may look its keys up in an index neither waits for that index nor outlives it.

setup
{
    CREATE TABLE orders AS SELECT i AS id, i % 10000 AS k FROM generate_series(1, 60000) i;
    CREATE INDEX by_k ON orders (k);
    CREATE TABLE wanted AS SELECT generate_series(1, 3) AS k;
    ANALYZE orders, wanted;
}

teardown { DROP TABLE orders, wanted; }

session reader
setup
{
    LOAD 'bloomtype';
    SET bloomtype.enable_runtime_filters = on;
    SET enable_nestloop = off;
    SET enable_mergejoin = off;
    SET max_parallel_workers_per_gather = 0;
}
step prepare { PREPARE joined AS SELECT count(id) FROM orders JOIN wanted USING (k); }
step join { EXECUTE joined; }
step repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step want { INSERT INTO wanted VALUES (-1); }
step update { UPDATE orders o SET id = -id FROM wanted w WHERE w.k = o.k; }
step updated { SELECT count(*) FROM orders WHERE id < 0; }
step commit { COMMIT; }
teardown { DEALLOCATE ALL; }

session other
step reindex { BEGIN; REINDEX INDEX by_k; }
step drop { DROP INDEX CONCURRENTLY by_k; }
step begin { BEGIN; }
step move { UPDATE orders SET k = CASE k WHEN 1 THEN 5000 ELSE 1 END WHERE id IN (1, 7, 8); }
step add { BEGIN ISOLATION LEVEL SERIALIZABLE; INSERT INTO orders SELECT 0, min(k) FROM wanted; }
step end { COMMIT; }

permutation prepare join reindex join end
permutation prepare repeatable join drop join commit join
permutation prepare repeatable join move join commit join
permutation begin move update end updated

# Each transaction writes what the other has read, so one must fail.
permutation prepare serializable join add want end commit
