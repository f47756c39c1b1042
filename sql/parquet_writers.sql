-- Filters that DuckDB and pyarrow wrote. Every key is found; the filter exports as it came; and,
-- but for int32, a filter built here from the same keys at the same size has the same bytes.
\set ECHO none
\cd test/data/parquet
\i compare.sql
\set ECHO all
SELECT * FROM comparison ORDER BY column_name, file;

-- Text keys are read as the imported family. A text is never read as bytea.
SELECT column_name, count(*) AS keys, count(*) FILTER (WHERE f @> key) AS found
FROM written JOIN written_keys USING (column_name), bloom_from_parquet(bytes, key_type) f
WHERE file = 'pyarrow-60.parquet' AND key_type <> 'binary'
GROUP BY column_name ORDER BY column_name;

-- Other keys are ruled out, at about the rate and the count that the filter reports.
SELECT column_name, (bloom_info(f)).key_family, (bloom_info(f)).layers,
       bloom_cardinality(f) BETWEEN 50 AND 70 AS about_60_keys,
       rate < 0.01 AS under_target, rate / bloom_fpr(f) BETWEEN 0.5 AND 2 AS as_reported
FROM written, bloom_from_parquet(bytes, key_type) f,
LATERAL (SELECT avg((f @> n)::integer) AS rate FROM generate_series(100001, 200000) n) r
WHERE file = 'duckdb-60.parquet' AND column_name IN ('int32', 'int64') ORDER BY column_name;

-- An int32 filter hashes four bytes, whatever the SQL type of the integer.
SELECT bytes AS int32 FROM written WHERE file = 'duckdb-3.parquet' AND column_name = 'int32' \gset
SELECT f @> 1::smallint AS int2, f @> 1 AS int4, f @> 1::bigint AS int8, f @> 1.00 AS numeric,
       f @> 2 AS absent, f @> 4294967297 AS too_large, f @> 1.5 AS fraction
FROM bloom_from_parquet(:'int32', 'int32') f;

-- Adding the writer's keys to a zeroed int32 filter gives the writer's bytes.
SELECT column_name, bloom_to_parquet(bloom_add_all(zeroed, keys)) = bytes AS same_bytes
FROM written w,
bloom_from_parquet(substr(bytes, 1, 15) || decode(repeat('00', 32), 'hex'), key_type) zeroed,
LATERAL (SELECT array_agg(key::bigint) AS keys FROM written_keys k
         WHERE k.column_name = w.column_name AND position < 3) k
WHERE file = 'duckdb-3.parquet' AND key_type = 'int32' ORDER BY column_name;

-- Parquet hashes the number that it stores. The rewrites of docs/exchange.md find all 60 events.
CREATE TEMP TABLE stored (column_name text, physical_type text, bytes bytea);
\copy stored FROM 'stored.csv' (FORMAT csv)
SELECT column_name, physical_type,
       count(*) FILTER (WHERE bloom_from_parquet(bytes, physical_type) @> key) AS found
FROM (SELECT date '2024-01-01' + id AS day, timestamp '2024-01-01' + id * interval '1s' AS moment,
             id / 100.0 AS price, 18446744073709551615 - id AS counter
      FROM generate_series(60, 119) id) events,
LATERAL (VALUES ('day', day - date '1970-01-01'),
                ('moment', extract(epoch FROM moment) * 1000000),
                ('price', price * 100),
                ('counter', counter - 18446744073709551616)) keys (column_name, key)
JOIN stored USING (column_name)
GROUP BY column_name, physical_type ORDER BY column_name;

-- Imports survive the text form, and merge with filters of their family and no other.
SELECT count(*) AS filters, count(*) FILTER (WHERE f::text::bloom = f) AS unchanged
FROM written, bloom_from_parquet(bytes, key_type) f;
SELECT count(*) FILTER (WHERE merged @> key) AS found, bool_and(merged @> 77) AS own_key
FROM written_keys,
(SELECT bloom_union_agg(bloom_from_parquet(bytes, key_type)) | bloom_build(ARRAY[77]) AS merged
 FROM written WHERE column_name = 'int64') m
WHERE column_name = 'int64';
\set VERBOSITY sqlstate
SELECT bloom_from_parquet(:'int32', 'int32') | bloom_build(ARRAY[1]);
SELECT bloom_from_parquet(:'int32', 'int32') @> gen_random_uuid();
