-- bitset: positions, ranges, counts and lists, against SQL's own on sets of every shape.
\set ECHO none
\i test/sql/bitset_shapes.sql
\set ECHO all
SET jit = off;
\pset null NULL
\set all '''-9223372036854775808..9223372036854775807''::bitset'

SELECT bitset_to_list('{20, 1, 3, 10..19, -5..-4}'), bitset_to_list('{}'), bitset_to_list(:all),
       '{-2147483648, 2147483647}'::bitset::integer[] AS integers, '{}'::bitset::integer[] AS none;
SELECT count(*), bool_and(bitset_to_list(s) = list AND list::bitset = s) AS list,
       bool_and(CASE WHEN s <@ '-2147483648..2147483647' THEN s::integer[] = ids::integer[] END) AS integers
FROM sets, LATERAL (
    SELECT '{' || coalesce(string_agg(low || CASE WHEN high > low THEN '..' || high ELSE '' END, ',' ORDER BY low), '') || '}'
    FROM (SELECT min(id) low, max(id) high FROM unnest(ids) WITH ORDINALITY u(id, i) GROUP BY id::numeric - i) r) l(list);

SELECT bool_and(bitset_rank(s, id) = i AND bitset_nth(s, i) = id AND bitset_nth(s, i - cardinality(ids) - 1) = id) AS members,
       bool_and(CASE WHEN id > -9223372036854775808 THEN bitset_rank(s, id - 1) = i - 1 END) AS between
FROM sets, unnest(ids) WITH ORDINALITY u(id, i) WHERE i % 97 = 1 OR i = cardinality(ids);
SELECT bool_and(num_nonnulls(bitset_nth(s, 0), bitset_nth(s, n + 1), bitset_nth(s, -n - 1),
                             bitset_nth(s, -9223372036854775808)) = 0) AS past_the_end,
       bool_and(bitset_rank(s, 9223372036854775807) = n) AS all
FROM sets, cardinality(ids) n;

SELECT count(*), bool_and(ARRAY(SELECT bitset_page(s, count, skip, after, descending)) = ARRAY(
           SELECT id FROM unnest(ids) id WHERE after IS NULL OR CASE WHEN descending THEN id < after ELSE id > after END
           ORDER BY CASE WHEN descending THEN ~id ELSE id END LIMIT count OFFSET skip)) AS pages
FROM sets, (VALUES (0, 0), (7, NULL), (1100, 900), (NULL, 2400)) pages(count, skip),
     unnest(ARRAY[NULL, ids[1], ids[1500] # 1, ids[cardinality(ids)]]) after, unnest('{f, t}'::bool[]) descending;
SELECT ARRAY(SELECT bitset_page('1..9', 3)) AS first, ARRAY(SELECT bitset_page('1..9', 3, after => 7)) AS after,
       ARRAY(SELECT bitset_page('1..9', 3, descending => true, skip => 1)) AS down,
       ARRAY(SELECT bitset_page(NULL, 3)) AS of_null;

SELECT count(*), bool_and(bitset_slice(s, lo, hi)::bigint[] = ARRAY(SELECT id FROM unnest(ids) id WHERE id BETWEEN lo AND hi)) AS slice,
       bool_and(bitset_flip(s, lo, hi) = (s | bitset_range(lo, hi)) - bitset_slice(s, lo, hi)) AS flip
FROM sets, LATERAL (VALUES (ids[2], ids[2000]), (5, 4), (-70000, 65536), (-9223372036854775808, 9223372036854775807)) r(lo, hi);
SELECT count(*), bool_and(bitset_shift(s, by)::bigint[] = ARRAY(SELECT id + by FROM unnest(ids) id)) AS shift
FROM sets, unnest('{0, 1, -1, 64, 65536, -100001, 4611686018427387904}'::bigint[]) by
WHERE NOT EXISTS (SELECT FROM unnest(ids) id WHERE id::numeric + by NOT BETWEEN -9223372036854775808 AND 9223372036854775807);

SELECT count(*), bool_and(bitset_intersection_cardinality(a.s, b.s) = common) AS "&",
       bool_and(bitset_union_cardinality(a.s, b.s) = m + n - common) AS "|",
       bool_and(bitset_difference_cardinality(a.s, b.s) = m - common) AS "-",
       bool_and(bitset_xor_cardinality(a.s, b.s) = m + n - 2 * common) AS "#",
       bool_and(bitset_jaccard(a.s, b.s) = coalesce(common::float8 / nullif(m + n - common, 0), 1)) AS jaccard,
       bool_and(bitset_contains_all(a.s, b.ids) = (common = n) AND bitset_contains_any(a.s, b.ids) = (common > 0)) AS arrays
FROM sets a, sets b, cardinality(a.ids) m, cardinality(b.ids) n,
     LATERAL (SELECT count(*) FROM (SELECT unnest(a.ids) INTERSECT SELECT unnest(b.ids)) i) c(common)
WHERE a.format <= b.format;
SELECT bitset_contains_all('1..3', ns) AS all, bitset_contains_any('1..3', ns) AS any
FROM (VALUES ('{1, NULL}'::int[]), ('{{1}, {4}}'), ('{}'), (NULL)) arrays(ns);

SELECT bitset_xor_agg(s)::bigint[] = ARRAY(SELECT id FROM members GROUP BY id HAVING count(id) % 2 = 1 ORDER BY id) AS odd,
       bitset_to_list(bitset_xor_agg(s) FILTER (WHERE false)) AS of_none
FROM (SELECT s FROM sets WHERE format = 1 + length(shape) % 2 UNION ALL SELECT NULL) once;

-- The set of all ids has more members than a bigint counts.
SELECT bitset_rank(:all, -2), bitset_nth(:all, 9223372036854775807), bitset_nth(:all, -9223372036854775808),
       bitset_jaccard(:all, '0..9223372036854775807'), bitset_xor_cardinality(:all, :all - 5);
SELECT bitset_page(:all, NULL, descending => true) LIMIT 2;
SELECT bitset_page(:all, 2, 9223372036854775807, -2);

\set VERBOSITY sqlstate
SELECT bitset_rank(:all, -1);
SELECT bitset_union_cardinality(:all - 5, '5');
SELECT bitset_xor_cardinality(:all - 5, '5');
SELECT bitset_intersection_cardinality(:all, :all);
SELECT bitset_difference_cardinality(:all, '{}');
\set VERBOSITY default
SELECT bitset_shift('{-5, 1}', 9223372036854775807);
SELECT bitset_shift('{-5, 1}', -9223372036854775804);
SELECT '{1, 2147483648}'::bitset::integer[];
SELECT '0..2000000000'::bitset::integer[];
SELECT bitset_page('1..9', -1);
SELECT bitset_page('1..9', 1, -1);

-- The planner knows how long a page is.
CREATE FUNCTION pg_temp.planned_rows(call text) RETURNS json LANGUAGE plpgsql AS $$
DECLARE plan json;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT json) SELECT * FROM ' || call INTO plan;
    RETURN plan->0->'Plan'->'Plan Rows';
END $$;
SELECT pg_temp.planned_rows($$bitset_page('1..500', 20)$$), pg_temp.planned_rows($$bitset_page('1..5', 20)$$),
       pg_temp.planned_rows($$bitset_page((SELECT s FROM sets LIMIT 1), 20)$$);
