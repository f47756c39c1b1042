-- Filters compare by size and then by bytes, in btree and hash operator classes.
\i test/sql/filter_helpers.sql

-- Each value is there twice: as it comes, and compressed where it is large enough.
CALL run_per_type($$
	CREATE TABLE T_values AS
	SELECT T_build(ARRAY[key], 0.01, capacity) AS f FROM generate_series(1, 8) key, unnest('{1, 30, 9000}'::int[]) capacity;
	ALTER TABLE T_values ALTER f SET STORAGE extended;
	INSERT INTO T_values SELECT f::bytea FROM T_values;
	CREATE VIEW T_pairs AS
	SELECT a.f AS a, b.f AS b, (length(a.f::bytea), a.f::bytea) < (length(b.f::bytea), b.f::bytea) AS less,
	       a.f::bytea = b.f::bytea AS equal
	FROM T_values a, T_values b$$);
SELECT * FROM per_type(
	$$count(*), count(pg_column_compression(f)) FROM T_values$$,
	$$bool_and((a = b) = equal AND (a <> b) <> equal) FROM T_pairs$$,
	$$bool_and((a < b) = less AND (a >= b) <> less) FROM T_pairs$$,
	$$bool_and((a <= b) = (less OR equal) AND (a > b) <> (less OR equal)) FROM T_pairs$$,
	$$bool_and(T_cmp(a, b) = CASE WHEN less THEN -1 WHEN equal THEN 0 ELSE 1 END) FROM T_pairs$$,
	$$bool_and((T_hash(a) = T_hash(b)) = equal) FROM T_pairs$$,
	$$bool_and(T_hash(f)::bit(32) = T_hash_extended(f, 0)::bit(32)) FROM T_values$$,
	$$bool_and(T_hash_extended(f, 0) <> T_hash_extended(f, 1)) FROM T_values$$);

CREATE FUNCTION planned(node text, query text) RETURNS TABLE (node text, bloom text, cuckoo text, counting_bloom text)
LANGUAGE sql AS $$
	SELECT $1, bloom, cuckoo, counting_bloom FROM per_type(format('plan_has(%L, %L), %2$s', $1, $2))
$$;
SET enable_nestloop = off;
SET enable_hashjoin = off;
SET enable_hashagg = off;
SELECT * FROM planned('Merge Join', 'count(*) FROM T_values a JOIN T_values b USING (f)') UNION ALL
SELECT * FROM planned('Sort', 'count(*) FROM (SELECT DISTINCT f FROM T_values) d');
RESET enable_hashjoin;
RESET enable_hashagg;
SET enable_mergejoin = off;
SET enable_sort = off;
SELECT * FROM planned('Hash Join', 'count(*) FROM T_values a JOIN T_values b USING (f)') UNION ALL
SELECT * FROM planned('HashAggregate', 'count(*) FROM (SELECT DISTINCT f FROM T_values) d');

SET enable_seqscan = off;
CALL run_per_type('CREATE INDEX T_by_hash ON T_values USING hash (f)');
SELECT * FROM planned('by_hash', 'count(*) FROM T_values WHERE f = T_build(ARRAY[3], 0.01, 9000)');
CALL run_per_type('DROP INDEX T_by_hash; CREATE INDEX T_by_order ON T_values (f)');
SELECT * FROM planned('Index Cond', 'count(*) FROM T_values WHERE f = T_build(ARRAY[3], 0.01, 9000)') UNION ALL
SELECT * FROM planned('Index Cond', 'count(*) FROM T_values WHERE f > T_empty(0.01, 1000)');
