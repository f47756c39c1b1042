-- Writes a release's values into the current folder, once; docs/development.md says when.

\set ON_ERROR_STOP on
\ir tables.sql
SET client_min_messages = error;

INSERT INTO key_sets VALUES
	('none', 'bigint', '{}'),
	('numbers', 'bigint', ARRAY(SELECT generate_series(1, 600)::text)),
	('repeats', 'bigint', ARRAY(SELECT k::text FROM generate_series(1, 20) k, generate_series(1, k))),
	('smallint', 'smallint', '{0, -1, 32767, -32768}'),
	('integer', 'integer', '{0, 1, -1, 2147483647, -2147483648}'),
	('bigint', 'bigint', '{0, -1, 4294967296, 9223372036854775807, -9223372036854775808}'),
	('numeric', 'numeric', '{0, 5.00, -0.5, 1.250, 1e-30, 1e30, 9223372036854775807,
		9223372036854775808, -9223372036854775809, NaN, Infinity, -Infinity}'),
	('text', 'text', ARRAY['', 'a', 'a ', U&'cl\00E9', U&'cle\0301', U&'\+01F600', repeat('long', 30)]),
	('varchar', 'varchar', '{"", b, "b "}'),
	('name', 'name', '{"", pg_class}'),
	('char', 'char(5)', ARRAY['', 'ab', ' ab', 'abcde', U&'\00E9']),
	('real', 'real', '{0, -0, 1.5, 0.1, 1e-45, NaN, Infinity, -Infinity}'),
	('double', 'float8', '{0, -0, 1.5, 0.1, 5e-324, NaN, Infinity, -Infinity}'),
	('bytea', 'bytea', ARRAY['\x', '\x00', '\x0000', '\xff80']),
	('uuid', 'uuid', '{00000000-0000-0000-0000-000000000000, 00112233-4455-6677-8899-aabbccddeeff}'),
	('inet', 'inet', '{10.0.0.1, 10.0.0.1/8, 0.0.0.0/0, ::1, 2001:db8::1/64, ::ffff:10.0.0.1}'),
	('cidr', 'cidr', '{10.0.0.0/8, 2001:db8::/32}'),
	('macaddr', 'macaddr', '{00:00:00:00:00:00, 08:00:2b:01:02:03}'),
	('boolean', 'boolean', '{true, false}'),
	('date', 'date', '{2000-01-01, 1999-12-31, 2026-02-28, 0044-03-15 BC, infinity, -infinity}'),
	('timestamp', 'timestamp', '{2000-01-01, 1969-12-31 23:59:59.999999, infinity, -infinity}'),
	('timestamptz', 'timestamptz', '{2000-01-01 00:00Z, 2026-06-01 12:00:00.5+05:30, infinity}'),
	('pair', 'pair', ARRAY['(1,a)', '(1,"")', '(1,)', '(,a)', '(,)']),
	('every family', 'every_family', ARRAY['(,,,,,,,,,,,,)',
		'(1.50,a,b,-0,NaN,"\\x00",00112233-4455-6677-8899-aabbccddeeff,::1,08:00:2b:01:02:03,t,'
		'2026-02-28,2026-02-28 01:02:03,2026-02-28 01:02:03Z)']),
	('runs', 'bigint', ARRAY(SELECT n::text FROM generate_series(-1100, 1300) n WHERE n NOT IN (40, 1290))),
	('dense', 'bigint', ARRAY(SELECT n::text FROM generate_series(1, 1500) n WHERE n * n % 7 < 2)),
	('sparse', 'bigint', ARRAY(SELECT (n ^ 6::numeric)::bigint::text FROM generate_series(1, 700) n));
UPDATE key_sets SET shards = shards_of(key_set, key_type)
WHERE cardinality(keys) BETWEEN 1 AND 20;

-- Every family in every filter. At this rate, a key whose bytes changed would not be found.
INSERT INTO frozen (type, key_set, recipe, canonical)
SELECT type, key_set, 'T_build($1, 1e-6, 12)', type <> 'cuckoo'
FROM unnest('{bloom, cuckoo, counting_bloom}'::text[]) type, key_sets WHERE shards IS NOT NULL;

-- Which slot a cuckoo gives a key, and when a filter grows, may change.
INSERT INTO frozen (type, key_set, recipe, canonical)
SELECT type, key_set, recipe, canonical AND type <> 'cuckoo'
FROM (VALUES
	('{bloom, cuckoo, counting_bloom}'::text[], 'none', 'T_empty(0.01, 10)', true),
	('{bloom, cuckoo, counting_bloom}', 'none', $$T_empty(0.01, 10, 'bigint')$$, true),
	('{bloom, cuckoo, counting_bloom}', 'numbers', 'T_build($1)', false),
	('{bloom, cuckoo, counting_bloom}', 'numbers', 'T_build($1, 0.2, 600)', true),
	('{bloom, cuckoo, counting_bloom}', 'numbers', 'T_build($1, 1e-9, 600)', true),
	('{bloom, counting_bloom}', 'numbers', 'T_build($1, 0.01, 200)', true),
	('{bloom, counting_bloom}', 'numbers', 'T_build($1[:300], 0.01, 600) | T_build($1[301:], 0.01, 600)', true),
	('{bloom, cuckoo}', 'numbers', 'T_add_all(T_empty(0.01, 20), $1)', false),
	('{bloom, cuckoo}', 'numbers', 'T_add_all(T_build($1[:50], 1e-5), $1[51:])', false),
	('{cuckoo, counting_bloom}', 'numbers', 'T_remove_all(T_build($1 || ARRAY[-5, -6]::bigint[], 0.01, 700), ARRAY[-5, -6])', false),
	('{cuckoo, counting_bloom}', 'repeats', 'T_build($1, 0.001, 30)', true),
	('{cuckoo}', 'repeats', 'T_add_all(T_empty(0.001, 4), $1)', false),
	('{bloom}', 'numbers', $$T_build($1, 0.01, 600, 'blocked')$$, true),
	('{bloom}', 'numbers', $$T_build($1, 0.01, 600, 'classic')$$, true),
	('{bloom}', 'numbers', $$T_build($1, 0.01, 600, 'parquet')$$, true),
	('{bloom}', 'numbers', $$T_add_all(T_empty(0.01, 100, NULL, 'parquet'), $1)$$, false),
	('{bloom}', 'numbers', 'T_build($1[:100]) | T_build($1[101:350], 1e-4) | T_build($1[351:], 0.01, 250)', false),
	('{bloom}', 'numbers', 'T_add_all(T_empty(0.01, 20), $1[:300]) | T_add_all(T_empty(0.01, 20), $1[301:])', false),
	('{bloom}', 'numbers', 'T_build($1 || -1::bigint, 0.01, 700) & T_build($1 || -2::bigint, 0.01, 700)', false),
	('{bloom}', 'numbers', 'counting_bloom_build($1, 0.01, 600)::bloom', true),
	('{bloom}', 'numbers', $$T_from_parquet(T_to_parquet(T_build($1, 0.01, 600, 'parquet')), 'int64')$$, false),
	('{bloom}', 'integer', $$T_add_all(T_from_parquet(T_to_parquet(T_empty(1e-6, 12, 'bigint', 'parquet')), 'int32'), $1)$$, false)
) v (types, key_set, recipe, canonical), unnest(types) type;

INSERT INTO frozen (type, key_set, recipe, canonical)
SELECT 'bitset', unnest('{none, numbers, smallint, bigint, runs, dense, sparse}'::text[]), 'T_build($1)', true;

UPDATE frozen SET value = evaluate(recipe, key_set, type);
UPDATE frozen SET strangers = strangers_of(type, value) WHERE key_set = 'numbers';
UPDATE frozen SET family = evaluate('(T_info($2)).key_family', key_set, type, value),
                  layers = evaluate('(T_info($2)).layers', key_set, type, value)::integer
WHERE type <> 'bitset';

INSERT INTO shapes
SELECT s.*
FROM (VALUES ('bloom', NULL), ('bloom', 'blocked'), ('bloom', 'classic'), ('bloom', 'parquet'),
             ('cuckoo', NULL), ('counting_bloom', NULL)) v (type, layout),
     unnest('{0.5, 0.1, 0.06, 0.05, 0.0123, 0.01, 0.001, 0.0009, 1e-4, 1e-6, 1e-9}'::float8[]) fpr,
     unnest('{1, 7, 1000, 99991, 1000000, 300000000, 1000000000000}'::bigint[]) capacity,
     LATERAL (SELECT (shape_of(type, layout, fpr, capacity)).*
              WHERE type = 'bloom' OR capacity <= 1000000 OFFSET 0) s;

\copy (SELECT * FROM key_sets ORDER BY key_set) TO 'key_sets.tsv'
\copy (SELECT * FROM frozen ORDER BY type, key_set, recipe) TO 'values.tsv'
\copy (SELECT * FROM shapes ORDER BY type, layout, fpr, capacity) TO 'shapes.tsv'
