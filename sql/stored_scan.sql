-- The batch scan of a column of filters gives the rows and the errors of a plain scan.
\i test/sql/batch_helpers.sql

-- Row n holds the keys from 10 n to 10 n + 14. Its filters are in line, a few chunks long or many.
CREATE TABLE files (n int, bloom bloom, cuckoo cuckoo, counting counting_bloom, fuse binary_fuse);
INSERT INTO files
SELECT n, bloom_build(keys, 0.001, capacity, (ARRAY['blocked', 'classic'])[n % 2 + 1]),
       cuckoo_build(keys, 0.001, capacity), counting_bloom_build(keys, 0.001, capacity / 4),
       binary_fuse_build(keys, 0.00001)
FROM generate_series(1, 400) n, LATERAL (SELECT ARRAY(SELECT generate_series(10 * n, 10 * n + 14))) k (keys),
     LATERAL (SELECT CASE WHEN n % 50 = 0 THEN 50000 WHEN n < 150 THEN 80 ELSE 10 * n END) c (capacity);

-- Some have layers or are NULL, and some values are now out of their rows' order.
UPDATE files SET bloom = bloom | bloom_build(ARRAY[-1], 0.001, 3000 + n) WHERE n % 7 = 0;
UPDATE files SET bloom = NULL WHERE n % 30 = 1;
UPDATE files SET n = n WHERE n % 3 = 0;
CREATE TABLE packed (n int, bloom bloom);
ALTER TABLE packed ALTER bloom SET STORAGE extended;
INSERT INTO packed SELECT n, bloom::bytea::bloom FROM files;

SELECT test, (compare('SELECT n FROM ' || test)).* FROM unnest(ARRAY[
	'files WHERE bloom @> 1002', 'files WHERE bloom @> 3002', 'files WHERE -1 <@ bloom',
	'files WHERE bloom_contains(bloom, 2502::bigint)', $$files WHERE bloom @> '2502'$$,
	'files WHERE bloom @> (SELECT NULL::int)', 'files WHERE bloom @> 3002 AND bloom @> 3009',
	'files WHERE n % 2 = 0 AND bloom @> -1', 'files WHERE cuckoo @> 3502 AND bloom @> 3502',
	'files WHERE counting @> 3502', 'files WHERE fuse @> 52', 'packed WHERE bloom @> -1']) test;

-- Every key is found, in passes that first bypass the cache and then use it.
SELECT * FROM compare($$
	SELECT key, ARRAY(SELECT n FROM files WHERE bloom @> key ORDER BY n) FROM generate_series(10, 4000, 31) key$$);

-- A filter that cannot take the key raises its error only if the other conditions keep its row.
CREATE TABLE mixed AS
SELECT n, kind, CASE kind WHEN 0 THEN bloom_build(ARRAY[n]) WHEN 1 THEN bloom_build(ARRAY['k' || n])
                          WHEN 2 THEN bloom_build(ARRAY[(n, n)]) ELSE bloom_empty() END AS f
FROM generate_series(1, 400) n, mod(n, 4) kind;
SELECT test, (compare('SELECT n FROM mixed WHERE ' || test)).* FROM unnest(ARRAY[
	'f @> 8', 'kind IN (0, 3) AND f @> 8', $$kind < 2 AND f @> '8'$$, $$kind < 2 AND f @> 'k9'$$,
	$$kind = 1 AND f @> 'k9'$$, 'kind = 2 AND f @> (6, 6)', 'kind = 2 AND f @> (6, 6, 6)',
	$$kind = 9 AND f @> point '1,1'$$, $$kind = 0 AND f @> point '1,1'$$,
	'kind = 9 AND f @> 1 / (SELECT 0)', 'kind = 0 AND f @> 1 / (SELECT 0)']) test;

-- No value is read for a row that a cheaper condition removes, and passes soon read none at all.
CREATE FUNCTION fetched(query text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
	chunks oid := reltoastrelid FROM pg_class WHERE oid = 'files'::regclass;
	before bigint := pg_stat_get_xact_blocks_fetched(chunks);
BEGIN
	EXECUTE query;
	RETURN pg_stat_get_xact_blocks_fetched(chunks) - before;
END $$;
SELECT fetched('SELECT count(*) FROM files WHERE n = 300 AND bloom @> 1') BETWEEN 1 AND 4 AS one_value;
BEGIN;
SELECT pass, fetched('SELECT count(*) FROM files WHERE n % 50 > 0 AND bloom @> 1') > 0 AS reads
FROM generate_series(1, 9) pass;
COMMIT;

-- A cursor may turn back, and outlive a subtransaction that moved it.
BEGIN;
DECLARE passing SCROLL CURSOR FOR SELECT n FROM files WHERE n % 3 > 0 AND n > 350 AND bloom @> -1;
SAVEPOINT moved;
FETCH 2 FROM passing;
ROLLBACK TO moved;
FETCH 1 FROM passing;
FETCH BACKWARD 2 FROM passing;
COMMIT;
