-- Key families: equal keys are found, whatever their types and spellings, or the call raises.
\i test/sql/filter_helpers.sql

CREATE TABLE spellings (type text, literals text[]);
INSERT INTO spellings VALUES
	('smallint', '{0, 1, 5, -5, 32767, -32768}'),
	('integer', '{0, 1, 5, -5, 32767, -32768, 2147483647, -2147483648}'),
	('bigint', '{0, 5, -5, -2147483648, 9223372036854775807, -9223372036854775808}'),
	('numeric', '{0, -0.00, 5, 5.00, -5.0, 0.5, 0.500, 5e-1, 500, 5.0e2, 9223372036854775807.0,
	              -9223372036854775808.00, 9223372036854775808, 9223372036854775808.0, 1e30,
	              1000000000000000000000000000000.000, NaN, Infinity, -Infinity}'),
	('real', '{0, -0, 5, 0.5, 0.1, NaN, -NaN, Infinity, -Infinity}'),
	('double precision', '{0, -0, 5, 0.5, 0.1, NaN, -NaN, Infinity, -Infinity}'),
	('text', '{"", " ", a, "a ", A, é, 5}'),
	('varchar', '{"", " ", a, "a ", A, é, 5}'),
	('name', '{"", " ", a, "a ", A, é, 5}'),
	('bpchar', '{"", " ", a, "a ", "a   ", A, é, 5}'),
	('bytea', '{"", a, "a ", "\\x00", "\\x0000"}'),
	('uuid', '{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11, A0EEBC999C0B4EF8BB6D6BB9BD380A11,
	           00000000-0000-0000-0000-000000000000}'),
	('inet', '{10.0.0.1, 10.0.0.1/32, 10.0.0.1/8, 10.0.0.0/8, ::1, 0:0::1/128, ::ffff:10.0.0.1}'),
	('cidr', '{10.0.0.1, 10/8, 10.0.0.0/8, 10.0.0.0/16, ::1}'),
	('macaddr', '{08:00:2b:01:02:03, 0800.2B01.0203, 08:00:2b:01:02:04}'),
	('boolean', '{t, yes, f}'),
	('date', '{2024-03-01, 2000-01-01, 0044-03-15 BC, infinity, -infinity}'),
	('timestamp', '{2024-03-01, 2024-02-29 24:00, 2024-03-01 00:00:00.000001, infinity}'),
	('timestamptz', '{2024-03-01 00:00+00, 2024-03-01 05:30+05:30, 2024-03-01 00:00+01, infinity}'),
	('time', '{00:00, 24:00, 12:30, 12:30:00.000, 12:30:00.000001}'),
	('interval', '{0, 1 day, 24:00, 1 month, 30 days, 1 year, 360 days, 365 days, -1 day +23:00, -01:00}'),
	('oid', '{0, 5, 4294967295}');

-- A table of keys for each type, with the same keys in a domain over a domain over it.
DO $$
DECLARE
	s spellings;
BEGIN
	FOR s IN TABLE spellings LOOP
		EXECUTE format('CREATE DOMAIN %I AS %s', s.type || ' inner', s.type);
		EXECUTE format('CREATE DOMAIN %I AS %I', s.type || ' outer', s.type || ' inner');
		EXECUTE format('CREATE TABLE %I AS SELECT k::%s AS key, k::%I AS wrapped FROM unnest($1) k',
		               s.type || ' keys', s.type, s.type || ' outer') USING s.literals;
	END LOOP;
END $$;

-- Every way in gives the same family and finds every key.
SELECT type, outcome(format('(bloom_info(bloom_agg(key))).key_family FROM %I', type || ' keys')) AS family,
       p.bloom, p.cuckoo, p.counting_bloom
FROM spellings, per_type(format($$
	bool_and(f @> key AND key <@ f AND T_contains(f, wrapped) AND T_add(T_empty(), key) @> wrapped)
	AND bool_and(f = from_domain AND f = from_array AND all_true(T_contains_each(f, keys)))
	AND bool_and(T_add(T_empty(), key) = T_add(T_empty(key_type => pg_typeof(wrapped)), key))
	FROM %1$I, (SELECT T_agg(key) AS f, T_agg(wrapped) AS from_domain, array_agg(key) AS keys,
	                   T_build(array_agg(wrapped)) AS from_array FROM %1$I) built
$$, type || ' keys')) p;

-- For each pair of types that "=" takes: does a filter of one key answer just as "=" does?
CREATE TABLE pairs AS
SELECT a.type AS added, b.type AS probed, outcome(format(
	'bool_and((bloom_build(ARRAY[a.key], 1e-9) @> b.key) = (a.key = b.key)) FROM %I a, %I b',
	a.type || ' keys', b.type || ' keys'))
FROM spellings a, spellings b;

SELECT added, string_agg(probed, ', ' ORDER BY probed) FILTER (WHERE outcome = 't') AS answers_as_equality,
       string_agg(probed, ', ' ORDER BY probed) FILTER (WHERE outcome = 'error 42804') AS raises
FROM pairs GROUP BY added ORDER BY added;

-- The rest have no "=", but for these, where text that is read as char loses its trailing spaces and
-- so matches more.
SELECT *, outcome(format('bool_and(bloom_build(ARRAY[a.key], 1e-9) @> b.key) FROM %I a, %I b
                          WHERE a.key = b.key', added || ' keys', probed || ' keys')) AS finds_equal_keys
FROM pairs WHERE outcome NOT IN ('t', 'error 42804', 'error 42883') ORDER BY 1, 2;

-- NaNs with other bits, lengths and precisions of a type, and keys that are themselves toasted.
CREATE TABLE long_keys (packed text, apart text, bytes bytea, padded char(3000), digits numeric);
ALTER TABLE long_keys ALTER apart SET STORAGE external;
INSERT INTO long_keys VALUES (repeat('ab', 5000), repeat('ab', 5000), repeat('ab', 5000)::bytea, 'a',
                              repeat('12', 5000)::numeric);
SELECT * FROM per_type(
	$$T_build(ARRAY['NaN'::float8]) @> ('Infinity'::float8 - 'Infinity')$$,
	$$T_build(ARRAY['NaN'::float4]) @> ('Infinity'::float4 * 0::float4)$$,
	$$T_build(ARRAY['a'::char(2)]) @> 'a'::char(9)$$,
	$$T_build(ARRAY[5::numeric(9, 4)]) @> 5::int2$$,
	$$T_build(ARRAY[repeat('ab', 5000)]) @> packed FROM long_keys$$,
	$$T_build(ARRAY[repeat('ab', 5000)]) @> apart FROM long_keys$$,
	$$T_agg(bytes) @> repeat('ab', 5000)::bytea FROM long_keys$$,
	$$T_agg(padded) @> 'a'::char FROM long_keys$$,
	$$T_agg(digits) @> repeat('12', 5000) FROM long_keys$$);
