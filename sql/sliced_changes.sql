-- A sliced index gives the rows of a scan, for every shape of bloom and after random changes.
\i test/sql/sliced_helpers.sql
SELECT setseed(0.27);

CREATE FUNCTION pick(count integer) RETURNS integer RETURN floor(random() * count);

-- A few shapes are common enough to be sliced, and the others are rare. Keys are below 3,000.
CREATE FUNCTION random_filter() RETURNS bloom LANGUAGE plpgsql AS $$
DECLARE
	first bigint := pick(2900);
	keys bigint[] := ints(first, first + pick(20));
	layout text := (ARRAY['blocked', 'classic', 'parquet'])[pick(3) + 1];
BEGIN
	RETURN CASE pick(12)
		WHEN 0 THEN (ARRAY[NULL, bloom_empty(), bloom_build('{}'::bigint[], 0.01, 50)])[pick(3) + 1]
		WHEN 1 THEN bloom_build(keys, 10 ^ (-0.4 - 8 * random()))
		WHEN 2 THEN bloom_build(keys, 0.001, 20 + pick(3000), layout)
		WHEN 3 THEN bloom_add_all(bloom_empty(0.01, 2), ints(first, first + 60))
		WHEN 4 THEN bloom_build(keys) | bloom_build(ARRAY[pick(3000)], 0.0001, 100)
		WHEN 5 THEN bloom_from_parquet(bloom_to_parquet(bloom_build(keys, layout => 'parquet')),
		                               (ARRAY['int32', 'int64'])[pick(2) + 1])
		WHEN 6 THEN bloom_build(ints(first, first + 99), 0.3, 100, layout)
		ELSE bloom_build(keys, 0.001, 200, layout) END;
END $$;

CREATE TABLE files (id serial, f bloom) WITH (autovacuum_enabled = off);
INSERT INTO files (f) SELECT random_filter() FROM generate_series(1, 1000);
CREATE INDEX files_index ON files USING bloomtype_sliced (f);

-- The last query has no recheck, so it would show any row that the index gave in vain.
CREATE VIEW agreement AS
SELECT bool_and(same) AS same, bool_and(rows::integer > 0) AS has_rows,
       (SELECT bloomtype_index_check('files_index'::text)::text = '') AS is_sound
FROM (SELECT pick(2900) AS key) chosen, unnest(ARRAY[
	format('SELECT id, k FROM generate_series(%s, 3500, 101) k JOIN files ON f @> k', key % 101),
	format('SELECT id FROM files WHERE f @> ANY (%L::bigint[])', ints(key, key + 9)),
	format('SELECT id FROM files WHERE f @> %s AND f @> %s', key, key + 1),
	format('SELECT id FROM files WHERE f @@> ARRAY[%s, %s]', key, 2900 - key)]) query,
	compare(query);
TABLE agreement;

CREATE FUNCTION change(OUT same boolean, OUT has_rows boolean, OUT is_sound boolean) LANGUAGE plpgsql AS $$
BEGIN
	INSERT INTO files (f) SELECT random_filter() FROM generate_series(1, 200 + pick(600));
	UPDATE files SET f = bloom_add(f, pick(3000)) WHERE id % 29 = (SELECT pick(29));
	UPDATE files SET f = random_filter() WHERE id % 31 = (SELECT pick(31));
	DELETE FROM files WHERE id % 7 = (SELECT pick(7)) OR id / 300 = (SELECT pick(20));
	BEGIN
		INSERT INTO files (f) SELECT random_filter() FROM generate_series(1, pick(100));
		RAISE SQLSTATE 'UNDO1';
	EXCEPTION WHEN SQLSTATE 'UNDO1' THEN
	END;
	SELECT * INTO same, has_rows, is_sound FROM agreement;
END $$;

-- New rows take the slots that VACUUM frees.
SELECT * FROM change() UNION ALL SELECT * FROM change();
SELECT runs > 1 AS has_runs, pending > 0 AS has_pending FROM bloomtype_index_info('files_index');
VACUUM (INDEX_CLEANUP on) files;
SELECT * FROM change() UNION ALL SELECT * FROM change();
VACUUM (INDEX_CLEANUP on) files;
TABLE agreement;
SELECT * FROM change();
REINDEX INDEX CONCURRENTLY files_index;
SELECT * FROM change();

-- A filter too large for the pending list is a run by itself, and a still larger one is not read.
INSERT INTO files (f) SELECT bloom_build(ARRAY[-n], 0.01, 220000) FROM generate_series(1, 9) n;
INSERT INTO files (f) VALUES (bloom_build(ARRAY[-3], 0.01, 4000000));
SELECT * FROM compare('SELECT id FROM files WHERE pg_column_size(f) > 100000 AND f @> -3');
TABLE agreement;

-- The least memory, and more columns than one group holds.
CREATE TABLE many AS SELECT n, bloom_build(ARRAY[n % 5000]) AS f FROM generate_series(1, 33000) n;
CREATE INDEX many_index ON many USING bloomtype_sliced (f);
SELECT * FROM compare('SELECT n FROM many WHERE f @> ANY (ARRAY[1, 2999, 3000])');
SET maintenance_work_mem = '1MB';
REINDEX TABLE many;
RESET maintenance_work_mem;
SELECT * FROM compare('SELECT n FROM many WHERE f @> ANY (ARRAY[1, 2999, 3000])');

-- Merges keep the runs few, the file small, and a lookup short. A temporary table's dead rows go at
-- once, whatever other sessions do.
CREATE TEMP TABLE growing (n integer, f bloom);
CREATE INDEX growing_index ON growing USING bloomtype_sliced (f);
CREATE VIEW growth AS
SELECT entries, runs < 25 AS few_runs, bytes < 1.5 * 584 * 12000 AS is_small
FROM bloomtype_index_info('growing_index');
INSERT INTO growing SELECT n, bloom_build(ARRAY[n], 0.001, 200) FROM generate_series(1, 12000) n;
TABLE growth;
DELETE FROM growing WHERE n % 2 = 0 OR n < 3000;
VACUUM growing;
TABLE growth;
INSERT INTO growing SELECT n, bloom_build(ARRAY[n], 0.001, 200) FROM generate_series(1, 7500) n;
TABLE growth;
SELECT * FROM compare('SELECT n FROM growing WHERE f @> ANY (ARRAY[2, 4001, 4002, 11999])');
DELETE FROM growing;
VACUUM growing;
SELECT entries, runs, pending, false_rows, bits FROM bloomtype_index_info('growing_index');
DROP TABLE growing CASCADE;
