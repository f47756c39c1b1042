-- A filter just under the limit of 500,000,000 bytes is filled and probed to its top end.
\i test/sql/filter_helpers.sql

SELECT bloom_size(0.01, 379600000) BETWEEN 499900000 AND 500000000 AS at_the_limit,
       outcome('bloom_empty(0.01, 379700000) IS NULL') AS past_it;

-- Counts the bits of 200,000 stored bytes in place; a cast to bytea would copy them all.
CREATE FUNCTION slice(bloom, int, int) RETURNS bytea LANGUAGE internal IMMUTABLE STRICT AS 'bytea_substr';
CREATE FUNCTION relative_fill(f bloom, start int) RETURNS float8
	RETURN bit_count(slice(f, start, 200000)) / (8 * 200000 * (bloom_info(f)).fill);

-- The classic layout, because it numbers all 4 billion bits.
SELECT pg_column_size(f) > 499000000 AS near_limit, all_true(bloom_contains_each(f, ints(1, 300000))) AS has_all,
       share_true(bloom_contains_each(f, ints(-100000, -1))) AS false_positives,
       relative_fill(f, 65) BETWEEN 0.85 AND 1.15 AS bottom_filled,
       relative_fill(f, pg_column_size(f) - 200003) BETWEEN 0.85 AND 1.15 AS top_filled
FROM (SELECT bloom_agg(k, 0.01, 416600000, 'classic') AS f FROM generate_series(1, 300000) k) built;
