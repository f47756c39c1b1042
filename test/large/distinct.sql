-- The most distinct keys that a filter sizes itself for, and the hints past that.

CREATE FUNCTION hint_of(call text, keys bigint) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	hint text;
BEGIN
	EXECUTE format('SELECT %s IS NULL FROM (SELECT generate_series(1, %s) AS n) s', call, keys);
	RETURN 'no error';
EXCEPTION WHEN program_limit_exceeded THEN
	GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
	RETURN hint;
END
$$;

DO $$
DECLARE
	test record;
	hint text;
BEGIN
	FOR test IN
		SELECT * FROM (VALUES
			('bloom_agg(n)', 64000000, 'no error'),
			('cuckoo_agg(n)', 64000000, 'no error'),
			('counting_bloom_agg(n)', 64000000, 'no error'),
			('bloom_agg(n)', 64000001, 'capacity'),
			('cuckoo_agg(n)', 64000001, 'capacity'),
			('counting_bloom_agg(n, 0.0001)', 64000001, 'bloom_shard'),
			('bloom_agg(n, 0.01, 64000001)', 64000001, 'no error'),
			('cuckoo_agg(n, 0.01, 64000001)', 64000001, 'no error')
		) v (call, keys, expected)
	LOOP
		hint := hint_of(test.call, test.keys);
		RAISE NOTICE '% of % keys: %', test.call, test.keys, hint;
		ASSERT strpos(hint, test.expected) > 0;
	END LOOP;
END
$$;
