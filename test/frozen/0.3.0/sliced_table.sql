-- The table that sliced_pages.txt is an index of. The index has a run from its build and one from
-- VACUUM, a dead column, pending records, and a group of every form.

CREATE FUNCTION frozen_filter(n integer) RETURNS bloom IMMUTABLE RETURN CASE
	WHEN n <= 70 OR n > 100 THEN bloom_build(ARRAY[n], 0.01, 30)
	WHEN n <= 75 THEN bloom_build(ARRAY[n], 0.0001, 20, 'classic')
	WHEN n <= 78 THEN bloom_build(ARRAY[n], 0.01, 10, 'parquet') | bloom_build(ARRAY[-n], 0.01, 30)
	WHEN n = 79 THEN bloom_build(ARRAY[(n, 'k'::text)], 0.01, 10)
	WHEN n = 80 THEN bloom_build(ARRAY['k'], 0.01, 10)
	WHEN n = 81 THEN bloom_empty(0.01, 10)
	WHEN n = 82 THEN bloom_build(ARRAY[n], 0.01, 4000000) END;

CREATE TABLE frozen WITH (autovacuum_enabled = off) AS SELECT generate_series(1, 83) AS n;
CREATE INDEX frozen_index ON frozen USING bloomtype_sliced (frozen_filter(n));
INSERT INTO frozen VALUES (101), (102);
DELETE FROM frozen WHERE n = 5;
VACUUM (INDEX_CLEANUP on) frozen;
INSERT INTO frozen VALUES (103), (76), (79);
