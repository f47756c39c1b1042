-- A table that the TAP tests of the index change from many sessions, and a check of its lookups.

CREATE SEQUENCE ids;
CREATE TABLE t (id bigint PRIMARY KEY DEFAULT nextval('ids'), k integer, tags integer[], note integer DEFAULT 0)
WITH (fillfactor = 80, autovacuum_enabled = off);
CREATE INDEX t_index ON t USING bloomtype (k, tags);

-- The condition is not rechecked, so an entry that outlived its row would show as a wrong row.
CREATE INDEX t_partial ON t USING bloomtype ((id % 10)) WITH (bits = 16) WHERE k < 500;

-- Few keys, so that a freed slot often gets the same one again; and many entries, for many merges.
CREATE FUNCTION any_key() RETURNS integer RETURN nullif(floor(random() * 1000), 999);
CREATE FUNCTION any_tags() RETURNS integer[] VOLATILE
	RETURN ARRAY(SELECT (random() * 5000)::integer FROM generate_series(1, (random() * 40)::integer));

CREATE PROCEDURE add_rows(count integer) LANGUAGE sql
	AS 'INSERT INTO t (k, tags) SELECT any_key(), any_tags() FROM generate_series(1, count)';

-- Replaces a client's own rows of a few keys, whose dead entries the scans then remove.
CREATE PROCEDURE renew_rows(client integer) LANGUAGE sql SET enable_seqscan = off SET enable_bitmapscan = off AS $$
	DELETE FROM t WHERE k = 1 + client % 2 AND id % 4 = client;
	INSERT INTO t (id, k) SELECT id, 1 + id % 2 FROM (SELECT nextval('ids') FROM generate_series(1, 60)) new (id);
$$;

-- Being STABLE, these see the table as the statement that calls them does.
CREATE FUNCTION ids_by(scan text, source text) RETURNS bigint[] STABLE LANGUAGE plpgsql
SET enable_seqscan = off SET enable_indexscan = off SET enable_bitmapscan = off AS $$
DECLARE
	ids bigint[];
BEGIN
	PERFORM set_config(format('enable_%sscan', scan), 'on', true),
	        set_config('enable_hashjoin', (scan = 'seq')::text, true),
	        set_config('enable_mergejoin', 'off', true);
	EXECUTE format('SELECT ARRAY(SELECT unnest(ARRAY(SELECT id FROM %s)) ORDER BY 1)', source) INTO ids;
	RETURN ids;
END $$;

CREATE FUNCTION compare_lookups(key integer) RETURNS void STABLE LANGUAGE plpgsql AS $$
DECLARE
	source text;
	wanted bigint[];
BEGIN
	FOREACH source IN ARRAY ARRAY[
		format('generate_series(%s, %1$s + 300) n JOIN t ON k = n', key),
		format('t WHERE tags && %L', ARRAY(SELECT generate_series(key, 5000, 50))),
		format('t WHERE k IN (%s, %1$s + 1, %1$s + 2) AND tags && %L', key, ARRAY(SELECT generate_series(0, 200))),
		format('t WHERE id %% 10 = %s AND k < 500', key % 10),
		't WHERE k IS NULL']
	LOOP
		wanted := ids_by('seq', source);
		IF ids_by('index', source) <> wanted OR ids_by('bitmap', source) <> wanted THEN
			RAISE 'the index finds other rows for %', source;
		END IF;
	END LOOP;
END $$;
