-- Entries that wait in memory hold no lock that a B-tree's insert would not hold.
CREATE TABLE parted (n integer, k integer) PARTITION BY LIST (n);
DO $$
BEGIN
	FOR n IN 1 .. 20 LOOP
		EXECUTE format('CREATE TABLE part_%s PARTITION OF parted FOR VALUES IN (%1$s)', n);
	END LOOP;
END $$;

-- Inserts through the parent and into each partition, and counts the locks that are left.
CREATE FUNCTION locks_after_inserts(OUT on_tables bigint, OUT on_indexes bigint) LANGUAGE plpgsql AS $$
BEGIN
	INSERT INTO parted SELECT n, n FROM generate_series(1, 20) n;
	FOR n IN 1 .. 20 LOOP
		EXECUTE format('INSERT INTO part_%s VALUES (%1$s, -%1$s)', n);
	END LOOP;
	SELECT count(*) FILTER (WHERE relkind = 'r'), count(*) FILTER (WHERE relkind = 'i')
	INTO on_tables, on_indexes
	FROM pg_locks JOIN pg_class c ON c.oid = relation WHERE pid = pg_backend_pid() AND relname LIKE 'part%';
END $$;

CREATE INDEX parted_index ON parted USING btree (k);
SELECT * FROM locks_after_inserts();
DROP INDEX parted_index;
CREATE INDEX parted_index ON parted USING bloomtype (k);
SELECT * FROM locks_after_inserts();

-- Nor does a COPY.
BEGIN;
SELECT * FROM locks_after_inserts();
COPY parted FROM STDIN;
1	0
2	0
\.
SELECT count(*) FROM pg_locks JOIN pg_class c ON c.oid = relation
WHERE pid = pg_backend_pid() AND relname LIKE 'part%' AND relkind = 'i';
COMMIT;
SELECT sum(entries) FROM pg_partition_tree('parted_index'), bloomtype_index_info(relid), bloomtype_index_check(relid)
WHERE isleaf;
