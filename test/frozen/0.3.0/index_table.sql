-- The table that index_pages.txt has the indexes of: one for each layout, and between them each way
-- of hashing that came with 0.3.0. Each has a run and pending entries.

CREATE TABLE frozen (tenant integer, number text, doc jsonb, tags text[], span int8range, places pg_lsn[])
WITH (autovacuum_enabled = off);

CREATE PROCEDURE add_frozen_rows(first integer, last integer) LANGUAGE sql AS $$
	INSERT INTO frozen
	SELECT nullif(i % 7, 0), 'n' || i / 7,
	       CASE i % 10 WHEN 0 THEN '{"none": []}' WHEN 1 THEN to_jsonb(i * 0.50)
	       ELSE jsonb_build_object('id', i, 'user', jsonb_build_object('name', U&'\00E9' || i, 'is', i % 2 = 0),
	                               'list', jsonb_build_array(NULL, ARRAY[i * 0.250])) END,
	       ARRAY['t' || i % 5, NULL, 'u' || i], int8range(-i, i), ARRAY['0/0'::pg_lsn + i]
	FROM generate_series(first, last) i
$$;

CALL add_frozen_rows(1, 100);
CREATE INDEX frozen_columns ON frozen USING bloomtype (doc);
CREATE INDEX frozen_both ON frozen USING bloomtype (tenant, span, places);
CREATE INDEX frozen_key ON frozen USING bloomtype (tenant, number, doc, tags) WITH (each_column = off);
CALL add_frozen_rows(101, 110);
