-- The recipe examples/recipes/parquet_catalog.sql, on the events of test/data/parquet/generate.py.
\set ECHO none
\i examples/recipes/parquet_catalog.sql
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

-- Files that give a column different types. No key fails, or loses a file that has it in any form.
-- The caller has neither the extension nor the catalog on its path.
TRUNCATE parquet_catalog;
\copy parquet_listing FROM 'test/data/parquet/mixed.csv' (FORMAT csv)
CREATE DOMAIN pg_temp.code AS varchar(10);
CREATE FUNCTION pg_temp.files(key anycompatible) RETURNS text LANGUAGE sql
AS $$ SELECT string_agg(file, ' ' ORDER BY file) FROM public.parquet_row_groups('k', key) $$;
SET search_path = '';
CALL public.parquet_catalog_load();
SELECT * FROM (VALUES
	('text in both', pg_temp.files('both')),
	('text in string', pg_temp.files('string')),
	('text in binary', pg_temp.files('binary'::varchar)),
	('text beyond ASCII in both', pg_temp.files(U&'cl\00E9')),
	('text in neither', pg_temp.files('neither')),
	('domain in neither', pg_temp.files('neither'::pg_temp.code)),
	('bytes in both', pg_temp.files('both'::bytea)),
	('bytes in string', pg_temp.files('string'::bytea)),
	('bytes in binary', pg_temp.files('binary'::bytea)),
	('bytes that are no text', pg_temp.files('\x00ff'::bytea)),
	('the same, untyped', pg_temp.files('\x00ff')),
	('number in three', pg_temp.files(7)),
	('the same, untyped', pg_temp.files('7')),
	('number in int64', pg_temp.files(1099511627776)),
	('uuid in three', pg_temp.files(md5('1')::uuid)),
	('the same, as text', pg_temp.files(upper(md5('1')::uuid::text))),
	('the same, as bytes', pg_temp.files(decode(md5('1'), 'hex'))),
	('uuid in none', pg_temp.files(md5('2')::uuid::text)),
	('a type of no filter', pg_temp.files(time '12:00'))) AS v (key, files);
RESET search_path;

DROP TABLE parquet_catalog, parquet_columns, parquet_listing;
DROP ROUTINE parquet_row_groups, parquet_catalog_load, parquet_catalog_changed;
