-- The one conversion: a text key is read as a literal of the filter's family, under any settings.
\i test/sql/filter_helpers.sql

CREATE TABLE literals (type text, key text, spelling text);
INSERT INTO literals SELECT type, key, unnest(spellings::text[]) FROM (VALUES
	('bigint', '5', '{5, " +5 ", 5.00, 5e0}'),
	('numeric', '0.25', '{.25, 0.2500, 25e-2}'),
	('bpchar', 'ab', '{ab, "ab  "}'),
	('real', '0.1', '{0.1, 1e-1, 0.100000001}'),
	('float8', '0', '{0, -0.0}'),
	('uuid', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{A0EEBC999C0B4EF8BB6D6BB9BD380A11}'),
	('inet', '10.0.0.1', '{10.0.0.1, 10.0.0.1/32}'),
	('cidr', '10/8', '{10.0.0.0/8}'),
	('macaddr', '08:00:2b:01:02:03', '{0800.2B01.0203}'),
	('boolean', 'true', '{t, yes, on, 1}'),
	('date', '2024-03-01', '{2024-03-01, 2024-3-1, 20240301, " 2024-03-01 ", 2024-03-01T23:30:00-08}'),
	('date', '0012-03-04', '{0012-03-04, 00120304}'),
	('date', '0044-03-15 BC', '{0044-03-15 BC}'),
	('date', '-infinity', '{-Infinity}'),
	('timestamp', '2024-03-01 12:30', '{2024-03-01 12:30, 2024-03-01T12:30:00.000, 20240301T123000,
	                                    2024-03-01 12:30:00+05, 2024-03-01T12:30Z}'),
	('timestamp', '2024-03-01 00:00', '{2024-03-01, 2024-02-29 24:00:00}'),
	('timestamptz', '2024-03-01 12:30+00', '{2024-03-01 12:30:00+00, 2024-03-01T12:30:00.000Z, 2024-03-01t12:30z,
	                                         2024-03-01 18:00+05:30, 20240301T0430-0800, 2024-03-01 04:30 -8}'),
	('timestamptz', 'infinity', '{infinity}')) v (type, key, spellings);

-- Filters are stored first, so that only the reading of the text happens under other settings.
CALL run_per_type($$ALTER TABLE literals ADD T_filter T$$);
CREATE FUNCTION of_one(filter_type text, type text, key text) RETURNS bytea LANGUAGE plpgsql AS $$
DECLARE
	f bytea;
BEGIN
	EXECUTE format('SELECT %s_build(ARRAY[%L::%s], 1e-9, 1)::bytea', filter_type, key, type) INTO f;
	RETURN f;
END $$;
CALL run_per_type($$UPDATE literals SET T_filter = of_one('T', type, key)$$);

CREATE VIEW misread AS
SELECT type, spelling FROM literals
WHERE (bloom_filter @> spelling AND spelling::varchar <@ cuckoo_filter AND counting_bloom_filter @> spelling::name
       AND bloom_add(bloom_empty(1e-9, 1, type::regtype), spelling) = bloom_filter
       AND cuckoo_contains_each(cuckoo_filter, ARRAY[spelling]) = '{t}'
       AND counting_bloom_cardinality(counting_bloom_remove(counting_bloom_filter, spelling)) = 0) IS NOT TRUE;

TABLE misread;
SET DateStyle = 'German, DMY';
SET TimeZone = 'Asia/Kathmandu';
SET timezone_abbreviations = 'Australia';
SET extra_float_digits = -5;
TABLE misread;
SET DateStyle = 'SQL, MDY';
SET TimeZone = 'America/Los_Angeles';
SET timezone_abbreviations = 'India';
SET bytea_output = escape;
TABLE misread;
SET DateStyle = 'Postgres, YMD';
TABLE misread;

-- Text whose meaning depends on a setting, or on the time of day, is refused.
SELECT spelling, outcome(format($$bloom_empty(key_type => 'date') @> %L$$, spelling)) AS date,
       outcome(format($$bloom_empty(key_type => 'timestamp') @> %L$$, spelling)) AS timestamp,
       outcome(format($$bloom_empty(key_type => 'timestamptz') @> %L$$, spelling)) AS timestamptz
FROM unnest(ARRAY['2024-03-01', '2024-03-01 12:30', '2024-03-01 12:30+01', '01/03/2024', '01-03-2024', '24-03-01',
                  '240301', 'March 1, 2024', 'now', 'today', '2024-03-01 12:30 IST', '2024-03-01 12:30 Europe/Paris',
                  '2024-13-01 12:30+01', '']) spelling;
SELECT bloom_empty(key_type => 'timestamptz') @> '2024-03-01 12:30';
SELECT bloom_empty(key_type => 'date') @> '01/03/2024';

-- Text that is no literal of the family raises, and text is never read as bytea or as a row.
SELECT * FROM per_type(
	$$T_build(ARRAY[5]) @> 'five'$$,
	$$T_add(T_build(ARRAY[5]), '')$$,
	$$T_build(ARRAY[5], 1e-9) @> '5.5'$$,
	$$T_build(ARRAY[5::real]) @> '1e40'$$,
	$$T_build(ARRAY['10.0.0.1'::inet]) @> '10.0.0.256'$$,
	$$T_build(ARRAY['\x61'::bytea]) @> '\x61'$$,
	$$T_build(ARRAY[ROW(1, 2)]) @> '(1,2)'$$,
	$$T_build(ARRAY[5]) @> '5'::char$$);

-- Literals that come first make a filter of text, which is compared as text.
SELECT * FROM per_type(
	$$(T_info(T_add(T_empty(), '5'))).key_family$$,
	$$T_add(T_empty(), '5') @> '5.0'$$,
	$$T_add(T_empty(), '5') @> 5$$,
	$$T_build(ARRAY[5, 6]) @> ALL ('{5, 6.0}')$$,
	$$T_contains_each(T_build(ARRAY[5], 1e-9), '{5, 6}')$$);

-- An untyped parameter arrives as text, and one call site serves filters of several families.
PREPARE probe AS SELECT type, bloom_filter @> $1 AS found FROM literals WHERE spelling IN ('5', '.25', 'ab', '-0.0', 'on');
SELECT parameter_types FROM pg_prepared_statements WHERE name = 'probe';
SET plan_cache_mode = force_generic_plan;
EXECUTE probe('1');
PREPARE probe_numbers AS SELECT type, bloom_filter @> $1 AS found FROM literals WHERE spelling IN ('5', '.25', '-0.0');
EXECUTE probe_numbers('5');
EXECUTE probe_numbers('0');
