-- A catalog of Parquet files that says which row groups may hold a key. docs/exchange.md shows how
-- to fill it from a folder. Run this file with the extension's schema on the search_path. The
-- routines keep that path, so their callers need not have it.
--
-- A row group with no usable filter is never skipped, and nor is one whose type your key does not
-- convert to for certain. The listing script imports no filter of a column whose stored number is not
-- its value, such as a date or a decimal. Writers do not always add filters either. pyarrow needs
-- bloom_filter_options. DuckDB adds them only to columns that it encodes by dictionary, so raise
-- DICTIONARY_SIZE_LIMIT for columns of many values.
--
-- When a file is rewritten, list it again with all the columns that you search. When it is gone, delete
-- its rows. Name a field of a struct as a.b. If a column's own name is also a.b, write '"a.b"' for the
-- column or '"a"."b"' for the field, and search by the same spelling.
--
-- A writer needs SELECT on parquet_catalog, and all rights on parquet_columns.

CREATE TABLE parquet_catalog (
	file        text,
	row_group   integer,
	column_name text,
	filter      bloom,  -- NULL if the row group has none, and so may hold any key
	key_family  text GENERATED ALWAYS AS ((bloom_info(filter)).key_family) STORED,
	PRIMARY KEY (column_name, file, row_group)
);

-- An index for each family of key, so that a lookup meets no filter that cannot take its key.
CREATE INDEX ON parquet_catalog USING bloomtype_sliced (filter) WHERE key_family IN ('number', 'int32');
CREATE INDEX ON parquet_catalog USING bloomtype_sliced (filter) WHERE key_family = 'text';
CREATE INDEX ON parquet_catalog USING bloomtype_sliced (filter) WHERE key_family = 'uuid';
CREATE INDEX ON parquet_catalog USING bloomtype_sliced (filter) WHERE key_family = 'bytea';

-- Every row meets this condition. It keeps a search for one row on the primary key, where old statistics
-- would have it read a whole column's entries here.
CREATE INDEX ON parquet_catalog (column_name, coalesce(key_family, '')) WHERE coalesce(key_family, '') IS NOT NULL;

-- The columns that the catalog has for each row group, which triggers keep. Few lists differ, so the
-- row groups that lack a column can be found without reading the others.
CREATE TABLE parquet_columns (
	file      text,
	row_group integer,
	names     text[] NOT NULL,
	list      bigint GENERATED ALWAYS AS (hash_array_extended(names, 0)) STORED,
	PRIMARY KEY (file, row_group)
);
CREATE INDEX ON parquet_columns (list);

-- The catalog is asked whether a row is really there or gone, since a statement can change a row twice,
-- and a write inside another fires its triggers first. EXECUTE and the settings keep a plan or
-- statistics from when the tables were small from scanning them for each row.
CREATE FUNCTION parquet_catalog_changed() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_seqscan = off SET jit = off AS $$
DECLARE
	is_listed text := 'EXISTS (SELECT FROM parquet_catalog k WHERE (k.column_name, k.file, k.row_group) =
	                           (r.column_name, r.file, r.row_group) OFFSET 0)';
BEGIN
	-- Above READ COMMITTED, a DELETE would miss the rows that came after its snapshot.
	IF TG_OP = 'TRUNCATE' AND current_setting('transaction_isolation') = 'read committed' THEN
		DELETE FROM parquet_columns;
	ELSIF TG_OP = 'TRUNCATE' AND pg_relation_size('parquet_columns') > 0 THEN
		TRUNCATE parquet_columns;
	END IF;
	IF TG_OP IN ('DELETE', 'UPDATE') THEN
		EXECUTE format($sql$
			UPDATE parquet_columns c SET names = ARRAY(SELECT unnest(c.names) EXCEPT SELECT unnest(g.names) ORDER BY 1)
			FROM (SELECT file, row_group, array_agg(column_name) AS names FROM gone r WHERE NOT %s GROUP BY 1, 2) g
			WHERE (c.file, c.row_group) = (g.file, g.row_group);
			DELETE FROM parquet_columns WHERE (file, row_group) IN (SELECT file, row_group FROM gone) AND names = '{}'
		$sql$, is_listed);
	END IF;
	IF TG_OP IN ('INSERT', 'UPDATE') THEN
		EXECUTE format($sql$
			INSERT INTO parquet_columns AS c
			SELECT file, row_group, array_agg(DISTINCT column_name ORDER BY column_name)
			FROM added r WHERE %s GROUP BY 1, 2 ORDER BY 1, 2
			ON CONFLICT (file, row_group) DO UPDATE
			SET names = ARRAY(SELECT DISTINCT unnest(c.names || excluded.names) ORDER BY 1)
		$sql$, is_listed);
	END IF;
	RETURN NULL;
END $$;

CREATE TRIGGER inserted AFTER INSERT ON parquet_catalog REFERENCING NEW TABLE AS added
	EXECUTE FUNCTION parquet_catalog_changed();
CREATE TRIGGER updated AFTER UPDATE ON parquet_catalog REFERENCING OLD TABLE AS gone NEW TABLE AS added
	EXECUTE FUNCTION parquet_catalog_changed();
CREATE TRIGGER deleted AFTER DELETE ON parquet_catalog REFERENCING OLD TABLE AS gone
	EXECUTE FUNCTION parquet_catalog_changed();
CREATE TRIGGER truncated AFTER TRUNCATE ON parquet_catalog EXECUTE FUNCTION parquet_catalog_changed();

-- Logical replication fires only row triggers, so this does the same for one row. Its plans outlast
-- the tables' growth, so they must use the primary keys.
CREATE FUNCTION parquet_catalog_replicated() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_seqscan = off AS $$
BEGIN
	IF TG_OP <> 'INSERT' AND NOT EXISTS (SELECT FROM parquet_catalog WHERE (column_name, file, row_group) =
	                                     (OLD.column_name, OLD.file, OLD.row_group)) THEN
		UPDATE parquet_columns SET names = array_remove(names, OLD.column_name)
		WHERE (file, row_group) = (OLD.file, OLD.row_group);
		DELETE FROM parquet_columns WHERE (file, row_group) = (OLD.file, OLD.row_group) AND names = '{}';
	END IF;
	IF TG_OP <> 'DELETE' AND EXISTS (SELECT FROM parquet_catalog WHERE (column_name, file, row_group) =
	                                 (NEW.column_name, NEW.file, NEW.row_group)) THEN
		INSERT INTO parquet_columns AS c VALUES (NEW.file, NEW.row_group, ARRAY[NEW.column_name])
		ON CONFLICT (file, row_group) DO UPDATE
		SET names = ARRAY(SELECT DISTINCT unnest(c.names || excluded.names) ORDER BY 1);
	END IF;
	RETURN NULL;
END $$;

CREATE TRIGGER replicated AFTER INSERT OR UPDATE OR DELETE ON parquet_catalog
	FOR EACH ROW EXECUTE FUNCTION parquet_catalog_replicated();
ALTER TABLE parquet_catalog ENABLE REPLICA TRIGGER replicated, ENABLE ALWAYS TRIGGER truncated;

-- Only those triggers write parquet_columns. Rows from a publisher, or from a dump of data alone, would
-- collide with theirs, and are passed over.
CREATE FUNCTION parquet_columns_unchanged() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN NULL; END $$;
CREATE TRIGGER derived BEFORE INSERT OR UPDATE OR DELETE ON parquet_columns
	FOR EACH ROW WHEN (pg_trigger_depth() = 0) EXECUTE FUNCTION parquet_columns_unchanged();
ALTER TABLE parquet_columns ENABLE ALWAYS TRIGGER derived;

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
	family text;
	listed parquet_columns;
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

	-- Each family of the column's filters, in turn. '' stands for none.
	family := (SELECT min(coalesce(c.key_family, '')) FROM parquet_catalog c WHERE c.column_name = key_column);
	WHILE family IS NOT NULL LOOP
		IF family IN ('number', 'int32') AND as_number IS NOT NULL THEN
			RETURN QUERY SELECT c.file, c.row_group FROM parquet_catalog c
			WHERE c.column_name = key_column AND c.key_family IN ('number', 'int32') AND c.key_family = family
			  AND c.filter @> as_number;
		ELSIF family = 'text' AND as_text IS NOT NULL THEN
			RETURN QUERY SELECT c.file, c.row_group FROM parquet_catalog c
			WHERE c.column_name = key_column AND c.key_family = 'text' AND c.filter @> as_text;
		ELSIF family = 'uuid' AND as_uuid IS NOT NULL THEN
			RETURN QUERY SELECT c.file, c.row_group FROM parquet_catalog c
			WHERE c.column_name = key_column AND c.key_family = 'uuid' AND c.filter @> as_uuid;
		ELSIF family = 'bytea' AND as_bytes IS NOT NULL THEN
			RETURN QUERY SELECT c.file, c.row_group FROM parquet_catalog c
			WHERE c.column_name = key_column AND c.key_family = 'bytea' AND c.filter @> ANY (as_bytes);
		ELSE
			RETURN QUERY SELECT c.file, c.row_group FROM parquet_catalog c
			WHERE c.column_name = key_column AND coalesce(c.key_family, '') = family
			  AND CASE WHEN family IN ('number', 'int32', 'text', 'uuid', 'bytea') THEN true
			           ELSE c.filter @> key IS NOT FALSE END;
		END IF;
		family := (SELECT min(coalesce(c.key_family, '')) FROM parquet_catalog c
		           WHERE c.column_name = key_column AND coalesce(c.key_family, '') > family);
	END LOOP;

	-- Each list of columns, in turn.
	SELECT * INTO listed FROM parquet_columns c ORDER BY c.list LIMIT 1;
	WHILE FOUND LOOP
		IF key_column <> ALL (listed.names) THEN
			RETURN QUERY SELECT c.file, c.row_group FROM parquet_columns c WHERE c.list = listed.list;
		END IF;
		SELECT * INTO listed FROM parquet_columns c WHERE c.list > listed.list ORDER BY c.list LIMIT 1;
	END LOOP;
END $$;
