-- A catalog of Parquet files that says which row groups may hold a key. docs/exchange.md shows how
-- to fill it from a folder. Run this file with the extension's schema on the search_path. The
-- routines keep that path, so their callers need not have it.

CREATE TABLE parquet_catalog (
	file        text,
	row_group   integer,
	column_name text,
	filter      bloom,  -- NULL if the row group has none, and so may hold any key
	key_family  text GENERATED ALWAYS AS ((bloom_info(filter)).key_family) STORED,
	PRIMARY KEY (column_name, file, row_group)
);

-- COPY the output of examples/programs/parquet_list_filters.py here.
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
LANGUAGE sql SET search_path FROM CURRENT AS $$
	LOCK parquet_listing IN EXCLUSIVE MODE;
	DELETE FROM parquet_catalog WHERE file IN (SELECT file FROM parquet_listing);
	INSERT INTO parquet_catalog
	SELECT file, row_group, column_name, bloom_from_parquet(bytes, key_type) FROM parquet_listing;
	DELETE FROM parquet_listing;
$$;

-- The row groups to read for a key. Only a filter rules one out, so a column that was not listed
-- for a file gives all of that file.
--
-- A column's type may differ from file to file, so the key is read once for each family of filter.
-- Where it has no certain reading, the variable stays NULL, and those filters rule nothing out.
CREATE FUNCTION parquet_row_groups(key_column text, key anycompatible)
RETURNS TABLE (file text, row_group integer)
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET search_path FROM CURRENT AS $$
DECLARE
	key_type regtype := pg_typeof(coalesce(key, NULL));  -- of a domain, the base type
	literal text := key::text;
	as_number numeric;
	as_text text;
	as_uuid uuid;
	as_bytes bytea[];
BEGIN
	IF key_type = ANY ('{smallint, integer, bigint, numeric}'::regtype[]) THEN
		as_number := literal;
	ELSIF key_type = 'uuid'::regtype THEN
		as_uuid := literal;
	ELSIF key_type = 'bytea'::regtype THEN
		as_bytes := ARRAY[literal::bytea];
		-- Only ASCII is sure to be text in the server's encoding.
		IF encode(as_bytes[1], 'hex') ~ '^(0[1-9a-f]|[1-7].)*$' THEN
			as_text := convert_from(as_bytes[1], 'UTF8');
		END IF;
		IF length(as_bytes[1]) = 16 THEN
			as_uuid := encode(as_bytes[1], 'hex');
		END IF;
	ELSIF key_type = ANY ('{text, varchar, name}'::regtype[]) THEN
		as_text := literal;
		IF literal ~ '^ *[+-]?[0-9]{1,40}([.][0-9]{0,40})? *$' THEN
			as_number := literal;
		END IF;
		IF translate(literal, '{-}', '') ~ '^[0-9a-fA-F]{32}$' THEN
			as_uuid := translate(literal, '{-}', '');
		END IF;
		-- Plain bytes may be a string or a UUID. Text with a backslash may be meant as a bytea literal.
		IF strpos(literal, chr(92)) = 0 THEN
			as_bytes := array_remove(ARRAY[convert_to(literal, 'UTF8'), uuid_send(as_uuid)], NULL);
		END IF;
	END IF;

	RETURN QUERY
	SELECT c.file, c.row_group FROM parquet_catalog c
	GROUP BY c.file, c.row_group
	HAVING bool_and(CASE WHEN c.key_family IN ('number', 'int32') THEN c.filter @> as_number
	                     WHEN c.key_family = 'text' THEN c.filter @> as_text
	                     WHEN c.key_family = 'uuid' THEN c.filter @> as_uuid
	                     WHEN c.key_family = 'bytea' THEN c.filter @> ANY (as_bytes)
	                     ELSE c.filter @> key END)
	       FILTER (WHERE c.column_name = key_column) IS NOT FALSE;
END $$;
