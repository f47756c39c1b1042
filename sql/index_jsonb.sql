-- The index on jsonb, against a sequential scan.
\i test/sql/index_helpers.sql
\i test/sql/pages_read.sql

CREATE TEMP TABLE t (doc jsonb);
CREATE TEMP TABLE samples (doc) AS SELECT unnest(ARRAY[
	'1', '1.0', '1e0', '"1"', 'true', '"true"', 'false', 'null', '""', '[]', '{}', '[1]', '[[1]]', '[1, 1.00, 2]',
	'[2, 1]', '[[]]', '[{}]', '[null]', '{"a": 1}', '{"a": 1.000}', '{"a": "1"}', '{"a": [1]}', '{"a": [1, 2], "b": null}',
	'{"a": {}}', '{"b": {}}', '{"a": []}', '{"a": {"b": 1}}', '{"b": {"a": 1}}', '{"ab": 1}', '{"": {"a": 1}}',
	'{"a": {"b": 1}, "c": 2}', '{"c": 2}', '[{"a": 1}, 2]', '[{"a": 1}, {"b": 2}]', '[{"a": 1, "b": 2}]', '[2]',
	'{"a": [{"b": 1}, 3]}', '{"a": [3]}', '-0.0', '0', '1e30', '1000000000000000000000000000000.00', '0.10', '1e-1',
	repeat('{"a": [', 100) || '1' || repeat(']}', 100), to_jsonb(ints(1, 100))::text, to_jsonb(ints(1, 101))::text
]::jsonb[]);

-- One copy of the rows goes through the build, and one through inserts.
INSERT INTO t TABLE samples UNION ALL SELECT NULL;
CREATE INDEX t_index ON t USING bloomtype (doc);
INSERT INTO t TABLE samples UNION ALL SELECT NULL;
CREATE TEMP VIEW answers AS
SELECT sum(agreed(format('t WHERE doc = %L', doc))) AS equal, sum(agreed(format('t WHERE doc @> %L', doc))) AS containing
FROM samples;
SELECT * FROM answers, checked('t_index');
SELECT * FROM agreed('t',
	$$doc = '1.00'$$, $$doc @> '{"a": 1.0}'$$, $$'{"c": 2}' <@ doc$$, $$doc @> '{}'$$, 'doc IS NULL',
	$$doc IN ('1', '{}', '[2, 1]')$$, $$doc @> ANY (ARRAY['{"c": 2}', '[2]', NULL]::jsonb[])$$,
	$$doc @> ANY (ARRAY['{"c": 2}', '[]']::jsonb[])$$, $$doc @> '[1]' AND doc @> '[2]'$$,
	$$doc = '{"a": 1}' AND doc @> '{"a": 2}'$$, 'doc @> (SELECT NULL::jsonb)');

-- One entry for the whole document serves =, and is still right for @>.
ALTER INDEX t_index SET (each_column = off);
REINDEX INDEX t_index;
SELECT * FROM answers, checked('t_index');
DROP TABLE t;

-- A rare value is found in a few pages beside a common one, and under its own path only.
CREATE TEMP TABLE t AS
SELECT jsonb_build_object('kind', 'click', 'user', jsonb_build_object('id', i), 'id', 7) AS doc
FROM generate_series(1, 10000) i;
INSERT INTO t SELECT jsonb_build_object('long', repeat('x', 100000), 'kind', 'toasted');
CREATE INDEX t_index ON t USING bloomtype (doc);
ANALYZE t;
SELECT agreed('t WHERE ' || condition) AS rows, pages_read('t WHERE ' || condition) < 20 AS few_pages,
       plan_has('t_index', '* FROM t WHERE ' || condition) AS picked, condition
FROM unnest(ARRAY[$$doc @> '{"user": {"id": 7}}'$$, $$doc @> '{"kind": "click", "user": {"id": 8.0}}'$$,
                  $$doc @> '{"id": 8}'$$, $$doc @> '{"user": {"id": "7"}}'$$, $$doc @> '{"kind": "toasted"}'$$,
                  $$doc @> '{"kind": "click"}'$$, $$doc @> '{"other": {}}'$$]) condition;
