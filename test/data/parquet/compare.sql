-- Loads what generate.py wrote in the current folder, and sets it against this extension in the
-- temporary view "comparison": one row for each filter.

CREATE TEMP TABLE written_keys (position integer, column_name text, key text);
CREATE TEMP TABLE written (file text, row_group integer, column_name text, key_type text, bytes bytea);
\copy written_keys FROM 'keys.csv' (FORMAT csv, ENCODING 'UTF8')
\copy written FROM 'filters.csv' (FORMAT csv)

CREATE TYPE pg_temp.outcome AS (found bigint, same_export boolean, same_build boolean);

-- At 5%, a key for every ten bits needs more than half of a size, so that it rounds up to it.
CREATE FUNCTION pg_temp.compare(bytes bytea, key_type text, keys anyarray) RETURNS pg_temp.outcome
LANGUAGE sql AS $$
	SELECT (SELECT count(*) FROM unnest(keys) key WHERE f @> key),
	       bloom_to_parquet(f) = bytes,
	       CASE WHEN key_type <> 'int32' THEN
	           bloom_to_parquet(bloom_build(keys, 0.05, length(bytes) / 32 * 256 / 10, 'parquet')) = bytes
	       END
	FROM bloom_from_parquet(bytes, key_type) f
$$;

CREATE TEMP VIEW comparison AS
SELECT file, column_name, cardinality(keys) AS keys, length(bytes) AS bytes, (result).*
FROM written w,
LATERAL (SELECT array_agg(key) AS keys FROM written_keys k
         WHERE k.column_name = w.column_name AND position < substring(file FROM '\d+')::integer) k,
LATERAL (SELECT CASE key_type
         WHEN 'string' THEN pg_temp.compare(bytes, key_type, keys)
         WHEN 'binary' THEN pg_temp.compare(bytes, key_type, keys::bytea[])
         WHEN 'uuid' THEN pg_temp.compare(bytes, key_type, keys::uuid[])
         ELSE pg_temp.compare(bytes, key_type, keys::bigint[]) END AS result OFFSET 0) r;
