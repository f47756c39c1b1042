\i test/sql/filter_helpers.sql
\set ECHO none
-- What the regression tests of the index share.

-- The rows that "SELECT FROM source" finds by one kind of scan. No table may be read in another way.
CREATE FUNCTION rows_by(scan text, source text) RETURNS tid[] LANGUAGE plpgsql
SET enable_seqscan = off SET enable_indexscan = off SET enable_bitmapscan = off
SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
	query text := 'ctid FROM ' || source;
	found tid[];
BEGIN
	PERFORM set_config(format('enable_%sscan', scan), 'on', true);
	IF scan <> 'seq' AND (plan_has('Seq Scan', query) OR plan_has('Bitmap', query) <> (scan = 'bitmap')) THEN
		RAISE 'no % scan for %', scan, source;
	END IF;
	EXECUTE format('SELECT ARRAY(SELECT %s ORDER BY 1)', query) INTO found;
	RETURN found;
END $$;

-- The number of rows, after checking that both scans of the index find just those of a sequential scan.
CREATE FUNCTION agreed(source text) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
	wanted tid[] := rows_by('seq', source);
BEGIN
	IF rows_by('index', source) <> wanted OR rows_by('bitmap', source) <> wanted THEN
		RAISE 'the index finds other rows for %', source;
	END IF;
	RETURN cardinality(wanted);
END $$;

CREATE FUNCTION agreed(name text, VARIADIC conditions text[]) RETURNS TABLE (rows integer, condition text)
LANGUAGE sql AS $$ SELECT agreed(name || ' WHERE ' || c), rtrim(abridged(c)) FROM unnest(conditions) c $$;

-- Checks the index, and counts its entries.
CREATE FUNCTION checked(index regclass) RETURNS bigint
	RETURN (SELECT entries FROM bloomtype_index_check(index), bloomtype_index_info(index));
\set ECHO all
