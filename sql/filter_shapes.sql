-- Rates, capacities and layouts: defaults, limits, bloom_size, T_info and the overfull warning.
\i test/sql/filter_helpers.sql

SELECT * FROM per_type(
	$$target_fpr, capacity, layers FROM T_info(T_empty())$$,
	$$T_empty(capacity => NULL) = T_empty(0.01, 1000, NULL)$$,
	$$target_fpr, capacity FROM T_info(T_build(capacity => 7, fpr => 0.5, keys => ARRAY[1]))$$,
	$$T_build(ARRAY[1], 1e-9, 1) @> 1$$,
	$$T_empty(0.99e-9)$$, $$T_empty(0.51)$$, $$T_empty(0)$$, $$T_empty(-0.1)$$, $$T_empty('NaN')$$,
	$$T_empty('Infinity')$$, $$T_empty(NULL)$$, $$T_build(ARRAY[1], NULL)$$, $$T_agg(1, NULL)$$,
	$$T_empty(0.01, 0)$$, $$T_build(ARRAY[1], 0.01, -1)$$, $$T_agg(1, 0.01, 0)$$,
	$$T_empty(0.01, 1000000000)$$, $$T_agg(1, 0.01, 1000000000)$$,
	$$T_build(ARRAY[1], 1e-9, 9223372036854775807)$$);
SELECT * FROM outcomes(
	$$bloom_empty(layout => 'Classic') = bloom_empty(layout => 'classic')$$,
	$$bloom_empty(layout => 'block')$$,
	$$bloom_agg(1, 0.01, NULL, '')$$,
	$$bloom_size(0.01, 0)$$,
	$$bloom_size(2, 1)$$,
	$$bloom_size(0.01, NULL)$$,
	$$bloom_size(0.01, 9223372036854775807)$$);
SELECT bloom_agg(1, 1000);
SELECT bloom_empty(layout => 'sparse');
SELECT bloom_empty(0.01, 1000000000);

-- The default layout is blocked where that takes at most a fifth more space.
SELECT rate, layout, round(bloom_size(rate, 1000000) * 8 / 1e6, 1) AS bits_per_key,
       round(bloom_size(rate, 1000000, 'blocked')::numeric / bloom_size(rate, 1000000, 'classic'), 2) AS blocked_to_classic
FROM unnest('{0.5, 0.1, 0.05, 0.01, 0.001, 0.0001, 1e-9}'::float8[]) rate, bloom_info(bloom_empty(rate));

SELECT bool_and(bloom_size(rate, keys, asked) = bytes AND bytes = length(f::bytea)) AS size_is_exact,
       bool_and(bits & bits - 1 = 0) FILTER (WHERE asked = 'parquet') AS parquet_is_a_power_of_two,
       bool_and(layout = asked) AS layout_as_asked
FROM unnest('{0.5, 0.01, 1e-5}'::float8[]) rate, unnest('{1, 100, 12345}'::int[]) keys,
     unnest('{blocked, classic, parquet, NULL}'::text[]) asked, bloom_empty(rate, keys, NULL, asked) f, bloom_info(f);
SELECT round(bloom_size(0.01, 10000000000) / 1e9, 1) AS gigabytes_for_ten_billion;

SELECT * FROM bloom_info(bloom_empty());
SELECT * FROM cuckoo_info(cuckoo_empty(key_type => 'cidr'));
SELECT * FROM counting_bloom_info(counting_bloom_empty(1e-4, 10, 'numeric'));
SELECT * FROM per_type(
	$$cardinality = T_cardinality(f), fpr = T_fpr(f), bytes = length(f::bytea) FROM T_build(ints(1, 500)) f, T_info(f)$$);
SELECT fill * bits = bit_count(substr(f::bytea, 65, bits::int / 8)) AS fill_is_exact
FROM bloom_build(ints(1, 500)) f, bloom_info(f);
SELECT cardinality, load * slots AS slots_in_use, repeats FROM cuckoo_info(cuckoo_build('{1, 2, 2, 2, 3, 3}'::int[]));

-- A result over twice its target warns and says what would have done. A cuckoo makes room instead.
SELECT bloom_agg(n, 0.01, 1000) @> 1 FROM generate_series(1, 2000) n;
SELECT counting_bloom_build(ints(1, 2000), 0.01, 10) @> 1;
SELECT cuckoo_fpr(cuckoo_build(ints(1, 2000), 0.01, 10)) < 0.01;
SELECT bloom_fpr(bloom_build(ints(1, 2000), 0.01, 2165)) < 0.01;

-- Once for each call site, however many results are overfull.
\set VERBOSITY sqlstate
CREATE TABLE halves AS SELECT bloom_build(keys, 0.01, 100) AS plain, counting_bloom_build(keys, 0.01, 100) AS counted
FROM generate_series(0, 4) n, ints(100 * n, 100 * n + 99) keys;
SELECT count(f) FROM (SELECT bloom_agg(n, 0.01, 10) AS f FROM generate_series(1, 2000) n GROUP BY n % 5) g;
SELECT count(bloom_build(ints(n, 500), 0.01, 10)), count(counting_bloom_build(ints(n, 500), 0.01, 10))
FROM generate_series(1, 5) n;
SELECT count(counting_bloom_add_all(counted, ints(1000, 1500))) FROM halves;
SELECT count(a.plain | b.plain) FROM halves a, halves b;
SELECT count(f) FROM (SELECT counting_bloom_union_agg(counted) AS f FROM halves, generate_series(1, 3) g GROUP BY g) g;

-- Filters that size themselves never warn, however few their keys.
SELECT count(bloom_build(keys, rate)), count(cuckoo_build(keys, rate)), count(counting_bloom_build(keys, rate))
FROM unnest('{0.5, 0.05, 0.01, 0.001, 1e-6}'::float8[]) rate, generate_series(1, 300) n, ints(1000 * n, 1001 * n) keys;

-- A few keys can crowd a block by chance. The filter is then built again, larger.
SELECT bool_or(capacity > cardinality(keys)) AS some_rebuilt, bool_and(fpr <= 2e-6) AS within_twice_the_target,
       bool_and(f::text::bloom @> ALL (keys)) AS valid
FROM generate_series(1, 300) n, ints(1000 * n, 1001 * n) keys, bloom_build(keys, 1e-6, NULL, 'blocked') f, bloom_info(f);
