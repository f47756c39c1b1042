-- Measured false-positive rates, and the estimates of them, for keys of several kinds.
\i test/sql/filter_helpers.sql

CREATE TABLE keys AS
SELECT array_agg(n) AS integers, array_agg(md5(n::text)::uuid) AS uuids, array_agg('word' || n) AS words
FROM generate_series(1, 220000) n;
CREATE TABLE members AS SELECT integers[:20000], uuids[:20000], words[:20000] FROM keys;
CREATE TABLE others AS SELECT integers[20001:], uuids[20001:], words[20001:] FROM keys;

CREATE TABLE rates AS
SELECT type || coalesce(' ' || layout, '') AS filter, kind, target, string_to_array(outcome(for_type(type, format($$
	all_true(T_contains_each(f, m.%1$s))::int, share_true(T_contains_each(f, o.%1$s)), T_fpr(f), T_cardinality(f)
	FROM members m, others o, T_build(m.%1$s, %2$s%3$s) f
$$, kind, target, ', layout => ' || quote_literal(layout)))), ',')::float8[] AS result
FROM (VALUES ('bloom', 'blocked'), ('bloom', 'classic'), ('bloom', 'parquet'), ('cuckoo', NULL), ('counting_bloom', NULL))
     v (type, layout),
     (VALUES ('integers', 0.1), ('integers', 0.01), ('integers', 0.001), ('integers', 0.000001), ('uuids', 0.01), ('words', 0.01))
     k (kind, target);

-- The slack is three standard deviations of a count out of 200,000, and one key.
SELECT filter, count(*) AS cases, bool_and(result[1] = 1) AS has_all,
       bool_and(measured <= 1.2 * target + slack) AS meets_target,
       bool_and(abs(reported - measured) <= 0.25 * measured + slack) AS fpr_is_close,
       bool_and(abs(result[4] / 20000 - 1) < 0.04) AS cardinality_is_close
FROM rates, LATERAL (VALUES (result[2], result[3], 3 * sqrt(result[3] / 200000) + 1.0 / 200000)) r (measured, reported, slack)
GROUP BY filter ORDER BY filter;

-- Bits for each key, at a million keys.
SELECT target, round(bloom_size(target, 1000000) * 8 / 1e6, 1) AS bloom,
       round((cuckoo_info(cuckoo_empty(target, 1000000))).bytes * 8 / 1e6, 1) AS cuckoo
FROM unnest('{0.01, 0.002, 0.001, 0.0001}'::float8[]) target;
SELECT load >= 0.95 AS cuckoo_is_full FROM keys, cuckoo_info(cuckoo_build(integers));
