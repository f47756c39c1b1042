-- A recheck tests a partial index's predicate before its expression, which may fail for other rows.
\i test/sql/index_helpers.sql
CREATE TABLE attributes AS
SELECT id, CASE WHEN id % 2 = 0 THEN 'number' ELSE 'word' END AS kind,
	CASE WHEN id % 2 = 0 THEN (id % 1000)::text ELSE 'word ' || id END AS value
FROM generate_series(1, 4000) id;

CREATE VIEW answers AS
SELECT label, cardinality(scanned) AS rows, rows_by('bitmap', source) = scanned AS agrees
FROM (VALUES
	('one key', $$(kind = 'number' AND value::integer = 6) OR id = 7$$),
	('a subquery', $$(kind = 'number' AND value::integer = (SELECT 6)) OR id = (SELECT 7)$$),
	('long lists', $$(kind = 'number' AND value::integer = ANY (ARRAY(SELECT generate_series(1, 100))))
		OR id = ANY (ARRAY(SELECT generate_series(101, 200)))$$),
	('an OR within an arm', $$(kind = 'number' AND (value::integer = 6 OR id = 8)) OR id = 7$$)
) cases (label, test), concat('attributes WHERE ', test) source, rows_by('seq', source) scanned;

CREATE INDEX by_id ON attributes (id);
CREATE INDEX by_number ON attributes USING bloomtype ((value::integer)) WHERE kind = 'number';
SELECT * FROM answers;

-- The rows that a bloomtype index finds are rechecked against a B-tree's conditions too.
DROP INDEX by_id, by_number;
CREATE INDEX by_id ON attributes USING bloomtype (id);
CREATE INDEX by_number ON attributes ((value::integer)) WHERE kind = 'number';
SELECT * FROM answers;

-- The predicate may itself be about one of the expressions.
DROP INDEX by_number;
CREATE INDEX ON attributes USING bloomtype ((value::integer), length(kind)) WHERE length(kind) = 6;
SELECT cardinality(rows_by(scan, 'attributes WHERE (length(kind) = 6 AND value::integer = 6) OR id = 7'))
FROM unnest('{seq, bitmap}'::text[]) scan;

-- So it is for partitions, whose columns may stand in another order, and within a subquery.
CREATE TABLE parted (LIKE attributes) PARTITION BY RANGE (id);
CREATE TABLE low (value text, kind text, id integer);
ALTER TABLE parted ATTACH PARTITION low FOR VALUES FROM (0) TO (1000);
CREATE TABLE high PARTITION OF parted DEFAULT;
INSERT INTO parted SELECT * FROM attributes;
CREATE INDEX ON parted USING bloomtype (id);
CREATE INDEX ON parted USING bloomtype ((value::integer)) WHERE kind = 'number';
SET enable_seqscan = off;
SELECT n, (SELECT sum(id) FROM parted WHERE (kind = 'number' AND value::integer = n) OR id = n + 1)
FROM (VALUES (6), (8)) v (n);

-- A sliced index has its rows rechecked if nearly every filter passes.
CREATE TABLE filtered AS
SELECT kind, value, (SELECT bloom_agg(1)) AS f FROM attributes, generate_series(1, 2);
CREATE INDEX ON filtered USING bloomtype_sliced (f);
CREATE INDEX ON filtered ((value::integer)) WHERE kind = 'number';
ANALYZE filtered;
SELECT cardinality(rows_by(scan, $$filtered WHERE (kind = 'number' AND value::integer = 6) OR f @> 1$$))
FROM unnest('{seq, bitmap}'::text[]) scan;

-- An AND within an OR goes on after a NULL, but a row whose predicate is null is not in the index.
CREATE TABLE loose AS SELECT * FROM attributes UNION ALL VALUES (0, NULL, 'no number');
CREATE INDEX ON loose USING bloomtype (id);
CREATE INDEX partial ON loose USING bloomtype ((value::integer)) WHERE value IS NOT NULL AND kind = 'number';
CREATE FUNCTION counts(test text) RETURNS integer[] LANGUAGE sql AS $$
	SELECT array_agg(cardinality(rows_by(scan, 'loose WHERE ' || test))) FROM unnest('{seq, bitmap}'::text[]) scan $$;
SELECT counts($$kind = 'number' AND (value::integer = 6 OR id = 0)$$);
DELETE FROM loose WHERE id = 0;

-- The planner leaves out a part of the predicate that a condition implies. It may guard another part, or a column.
DROP INDEX partial;
CREATE INDEX partial ON loose USING bloomtype (upper(kind))
WHERE upper(kind) IN ('NUMBER', 'YEAR') AND value::integer > 996;
SELECT counts($$(upper(kind) = 'NUMBER' AND value::integer > 996) OR id = 7$$);
DROP INDEX partial;
CREATE INDEX partial ON loose USING bloomtype ((value::integer), upper(kind)) WHERE upper(kind) IN ('NUMBER', 'YEAR');
SELECT counts($$(upper(kind) = 'NUMBER' AND value::integer = 6) OR id = 7$$);

-- An arm of the predicate that the query does not need is not run.
DROP INDEX partial;
CREATE FUNCTION is_year(kind text) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN RETURN kind = 'year'; END $$;
CREATE INDEX partial ON loose USING bloomtype ((value::integer), upper(kind)) WHERE is_year(kind) OR upper(kind) = 'NUMBER';
REVOKE EXECUTE ON FUNCTION is_year FROM PUBLIC;
SET ROLE pg_read_all_data;
SELECT counts($$(upper(kind) = 'NUMBER' AND value::integer = 6) OR id = 7$$);
RESET ROLE;
