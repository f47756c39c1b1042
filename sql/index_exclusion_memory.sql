-- The check of an exclusion constraint keeps no memory for each row that it compares.
CREATE FUNCTION memory() RETURNS numeric LANGUAGE sql AS 'SELECT sum(total_bytes) FROM pg_backend_memory_contexts';
CREATE TABLE seen (url text, is_live boolean DEFAULT true,
	EXCLUDE USING bloomtype (lower(url) WITH =) WHERE (is_live));
INSERT INTO seen SELECT n FROM generate_series(1, 10000) n;

-- Only the first and the last row are new.
WITH added AS (
	INSERT INTO seen SELECT n FROM generate_series(0, 10001) n ON CONFLICT DO NOTHING RETURNING memory()
)
SELECT count(*) AS added, max(memory) - min(memory) < 1000000 AS is_steady FROM added;
