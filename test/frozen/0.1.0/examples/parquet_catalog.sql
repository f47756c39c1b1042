-- A catalog of Parquet files that says which row groups may hold a key. docs/parquet.md shows how
-- to fill it from a folder.

CREATE TABLE parquet_catalog (
	file        text,
	row_group   integer,
	column_name text,
	filter      bloom,  -- NULL if the row group has none, and so may hold any key
	PRIMARY KEY (column_name, file, row_group)
);

-- COPY the output of examples/parquet_list_filters.py here.
CREATE TABLE parquet_listing (
	file        text NOT NULL,
	row_group   integer NOT NULL,
	column_name text NOT NULL,
	key_type    text,
	bytes       bytea
);

-- Moves the listing into the catalog. A file that is listed again may have been rewritten, so all
-- that the catalog knew of it is replaced.
CREATE PROCEDURE parquet_catalog_load()
LANGUAGE sql AS $$
	LOCK parquet_listing IN EXCLUSIVE MODE;
	DELETE FROM parquet_catalog WHERE file IN (SELECT file FROM parquet_listing);
	INSERT INTO parquet_catalog
	SELECT file, row_group, column_name, bloom_from_parquet(bytes, key_type) FROM parquet_listing;
	DELETE FROM parquet_listing;
$$;

-- The row groups to read for a key. Only a filter rules one out, so a column that was not listed
-- for a file gives all of that file.
CREATE FUNCTION parquet_row_groups(key_column text, key anycompatible)
RETURNS TABLE (file text, row_group integer)
LANGUAGE sql STABLE STRICT PARALLEL SAFE AS $$
	SELECT c.file, c.row_group FROM parquet_catalog c
	GROUP BY c.file, c.row_group
	HAVING bool_and(c.filter @> key) FILTER (WHERE c.column_name = key_column) IS NOT FALSE
$$;
