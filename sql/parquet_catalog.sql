-- The recipe examples/parquet_catalog.sql, on the events of test/data/parquet/generate.py.
\set ECHO none
\i examples/parquet_catalog.sql
\set ECHO all
\copy parquet_listing FROM 'test/data/parquet/events.csv' (FORMAT csv)
CALL parquet_catalog_load();
SELECT file, count(*) AS column_chunks, count(filter) AS filters
FROM parquet_catalog GROUP BY file ORDER BY file;

CREATE TEMP VIEW events AS
SELECT id, md5(id::text)::uuid AS trace,
       (ARRAY['january', 'february', 'march'])[id / 60 + 1] || '.parquet' AS file,
       CASE WHEN id < 60 THEN id / 20 ELSE 0 END AS row_group
FROM generate_series(0, 179) id;

-- Every event's row group is named, for typed and untyped keys.
SELECT count(*) FILTER (WHERE (file, row_group) IN (SELECT * FROM parquet_row_groups('id', id))) AS by_id,
       count(*) FILTER (WHERE (file, row_group) IN (SELECT * FROM parquet_row_groups('trace', trace))) AS by_trace,
       count(*) FILTER (WHERE (file, row_group) IN (SELECT * FROM parquet_row_groups('trace', trace::text))) AS by_text
FROM events;

-- Others are skipped, but never march.parquet, which has no filters.
SELECT * FROM parquet_row_groups('id', 25) ORDER BY file, row_group;
SELECT * FROM parquet_row_groups('id', '1000') ORDER BY file, row_group;

-- Nothing is skipped for a column with no usable filter, or one that was not listed.
SELECT (SELECT count(*) FROM parquet_row_groups('day', date '2024-01-05')) AS day,
       (SELECT count(*) FROM parquet_row_groups('moment', timestamp '2024-01-01')) AS moment,
       (SELECT count(*) FROM parquet_row_groups('price', 0.05)) AS price,
       (SELECT count(*) FROM parquet_row_groups('counter', 18446744073709551615)) AS counter,
       (SELECT count(*) FROM parquet_row_groups('unlisted', 1)) AS unlisted;

-- A file that is listed again replaces all that was known of it.
INSERT INTO parquet_listing
VALUES ('january.parquet', 0, 'id', 'int64', bloom_to_parquet(bloom_build(ARRAY[1000], layout => 'parquet')));
CALL parquet_catalog_load();
SELECT * FROM parquet_row_groups('id', 1000) ORDER BY file, row_group;
SELECT * FROM parquet_row_groups('id', 25) ORDER BY file, row_group;
SELECT count(*) FROM parquet_listing;

DROP ROUTINE parquet_row_groups, parquet_catalog_load;
DROP TABLE parquet_catalog, parquet_listing;
