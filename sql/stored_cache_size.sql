-- bloomtype.cache_size bounds what a transaction keeps, and changes no answer.
\i test/sql/filter_helpers.sql

-- Twelve filters of about 130 kB.
CREATE TABLE filters AS SELECT n, bloom_build(ints(1, 300), 0.01, 100000 + n) AS f FROM generate_series(1, 12) n;
SHOW bloomtype.cache_size;

CREATE FUNCTION probe_all(cache_size text, OUT hits int8, OUT kept_whole int8) LANGUAGE plpgsql AS $$
BEGIN
	PERFORM set_config('bloomtype.cache_size', cache_size, true);
	hits := sum((SELECT count(*) FROM filters WHERE f @> k)) FROM generate_series(1, 300) k;
	kept_whole := count(*) FROM pg_backend_memory_contexts WHERE name = 'bloomtype value';
END $$;

-- As many as fit, and one besides, whatever work_mem is.
SET work_mem = '1GB';
SELECT * FROM probe_all('128MB');
SELECT * FROM probe_all('600kB');
SELECT * FROM probe_all('64kB');

-- Lowered within a transaction, it takes effect when the next new value is probed.
CREATE TABLE other AS SELECT bloom_build(ARRAY[1], 0.01, 100000) AS f;
BEGIN;
SELECT * FROM probe_all('128MB');
SET LOCAL bloomtype.cache_size = '64kB';
SELECT f @> 1 AS found FROM other;
SELECT count(*) <= 1 AS shrunk FROM pg_backend_memory_contexts WHERE name = 'bloomtype value';
COMMIT;
SELECT outcome($$set_config('bloomtype.cache_size', '63kB', true)$$);

-- A first probe that fails leaves no scan behind for the next one to read from.
BEGIN;
SELECT n, outcome(format('f @> true FROM filters WHERE n = %s', n)) AS failed,
       outcome(format('f @> 7 FROM filters WHERE n = %s', n)) AS next FROM generate_series(1, 2) n;
COMMIT;
