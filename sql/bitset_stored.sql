-- bitset: sets on disk give the answers of sets in memory, and are read no more than need be.
SET jit = off;
CREATE TEMP TABLE ids AS
SELECT DISTINCT shape, id
FROM generate_series(1::int8, 20000) i, hashint8extended(i, 3) h, LATERAL (VALUES
    ('one bitmap', i * 9 - 100000),
    ('scattered', h),
    ('skewed', i * i * i * sign(h)::int8),
    ('regular', i * 1024),
    ('runs', i / 2000 * 1000000 + i), ('runs', -i * 300)) shapes(shape, id);

-- Each set is kept as it is, compressed out of line, and compressed in line where it fits.
CREATE TEMP TABLE stored (shape text, plain bitset, squeezed bitset, inline bitset);
ALTER TABLE stored ALTER squeezed SET STORAGE extended, ALTER inline SET STORAGE main;
INSERT INTO stored SELECT shape, s, s, s FROM (SELECT shape, bitset_agg(id) s FROM ids GROUP BY 1) sets;
SELECT shape, pg_column_compression(plain) IS NOT NULL AS plain,
       pg_column_compression(squeezed) IS NOT NULL AS squeezed, pg_column_size(inline) < 8000 AS inline
FROM stored WHERE shape IN ('one bitmap', 'regular') ORDER BY 1;
CREATE TEMP VIEW sets AS SELECT shape, s FROM stored, LATERAL (VALUES (plain), (squeezed), (inline)) forms(s);

SELECT count(*), bool_and((bitset_cardinality(s), bitset_min(s), bitset_max(s)) = (n, least, greatest)) AS head,
       bool_and(s::bigint[] = members AND ARRAY(SELECT bitset_members(s)) = members) AS members
FROM sets JOIN (SELECT shape, count(*) n, min(id) least, max(id) greatest, array_agg(id ORDER BY id) members
                FROM ids GROUP BY 1) exact USING (shape);

CREATE TEMP TABLE asked AS
SELECT shape, id + step AS id, (shape, id + step) IN (SELECT * FROM ids) AS member
FROM ids, (VALUES (0), (1), (-64)) steps(step) WHERE hashint8(id) % 400 = 0;

-- A transaction to each id, so that every probe starts with nothing read and goes by slices.
DO $$
DECLARE
    q record;
    wrong int := 0;
BEGIN
    FOR q IN SELECT * FROM asked LOOP
        wrong := wrong + (SELECT count(*) FROM stored
                          WHERE shape = q.shape AND (plain @> q.id, plain @> q.id::text::bitset)
                                                    <> (q.member, q.member));
        COMMIT;
    END LOOP;
    RAISE NOTICE 'wrong answers: %', wrong;
END $$;

-- In one query, the probes move from slices to the cache.
SELECT count(*) FILTER (WHERE member) > 500 AND count(*) FILTER (WHERE NOT member) > 500 AS both_kinds,
       bool_and((s @> id) = member AND (s && bitset_range(id, id)) = member) AS probe,
       bool_and(s & bitset_range(id, id) = CASE WHEN member THEN bitset_range(id, id) ELSE '{}' END) AS "&",
       bool_and(NOT s <@ bitset_range(id, id)) AS "<@"
FROM sets JOIN asked USING (shape);

-- As a filter on rows, which the batch scan takes a page at a time.
SELECT count(*), bool_and(ARRAY(SELECT DISTINCT id FROM asked WHERE sets.s @> id ORDER BY 1)
                          = ARRAY(SELECT id FROM asked INTERSECT SELECT id FROM ids WHERE shape = sets.shape
                                  ORDER BY 1)) AS same_rows
FROM sets;

-- Small and large sets of members, of strangers, and of both, against a stored one.
SELECT count(*), bool_and((s @> t) = all_in AND (t <@ s) = all_in) AS subset,
       bool_and((s && t) = any_in AND (t && s) = any_in) AS overlap,
       bool_and(s @> '{}' AND NOT s && '{}') AS empty
FROM sets JOIN (SELECT shape, bitset_agg(id) AS t, bool_and(member) AS all_in, bool_or(member) AS any_in
                FROM (TABLE asked UNION ALL SELECT shape, id, true FROM ids WHERE id % 7 = 0) mixed
                GROUP BY shape, ROLLUP (member, id % 7 = 0)) others USING (shape);

CREATE FUNCTION pg_temp.pages_read(query text) RETURNS int LANGUAGE plpgsql AS $$
DECLARE plan json;
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, BUFFERS, FORMAT json) ' || query INTO plan;
    RETURN (plan->0->'Plan'->>'Local Hit Blocks')::int + (plan->0->'Plan'->>'Local Read Blocks')::int;
END $$;
CREATE TEMP TABLE large AS SELECT bitset_agg(i * 150) AS s FROM generate_series(1, 1000000) i;
SELECT pg_temp.pages_read('SELECT s::bytea FROM large') AS whole \gset

-- One question reads a small part of the set.
SELECT call, pg_temp.pages_read('SELECT ' || call || ' FROM large') < :whole / 10 AS by_slices
FROM unnest(ARRAY['bitset_cardinality(s)', 'bitset_max(s)', 's @> 7500000', $$s @> '6000000'$$,
                  $$s && '{1, 4500000}'$$, 's | 9000000', 's - 9000001', 's | 9000001']) call;

-- So do positions, pages, and operations with a set that spans little of it.
CREATE TEMP TABLE larger AS SELECT bitset_union_agg(bitset_shift(s, i * 200000000)) AS s FROM large, generate_series(0, 4) i;
SELECT call, pg_temp.pages_read('SELECT (' || call || ') FROM larger') < 5 * :whole / 10 AS by_slices
FROM unnest(ARRAY['bitset_rank(s, 500000000)', 'bitset_nth(s, -1234567)', 'SELECT max(n) FROM bitset_page(s, 50, 3000000) n',
                  'SELECT max(n) FROM bitset_page(s, 50, after => 500000000, descending => true) n',
                  'bitset_slice(s, 500000000, 500100000)', $$bitset_intersection_cardinality(s, '{150, 900000000}')$$,
                  $$'500000000..500100000' - s$$, 'bitset_slice(s, 1, 900000000)']) call;
SELECT bitset_rank(s, 500000000), bitset_nth(s, -1234567), ARRAY(SELECT bitset_page(s, 2, 3000000)),
       ARRAY(SELECT bitset_page(s, 2, after => 500000000, descending => true)),
       bitset_cardinality(bitset_slice(s, 500000000, 501500000))
FROM larger;

-- Many questions do not read it many times. Each statement starts with an empty cache.
\set rows ' FROM large, generate_series(1, 500) i'
SELECT pg_temp.pages_read('SELECT s @> i * 9973' || :'rows') < :whole * 3 AS cached;
SELECT pg_temp.pages_read('SELECT s @> bitset_range(i * 9973, i * 9973)' || :'rows') < :whole * 3 AS cached;
SELECT pg_temp.pages_read('SELECT s && bitset_range(i, i + 1000)' || :'rows') < :whole * 3 AS cached;
SELECT pg_temp.pages_read('SELECT bitset_range(i, i + 1000) & s' || :'rows') < :whole * 3 AS cached;

-- A change that changes nothing leaves the stored set in place.
SELECT pg_total_relation_size('large') AS before \gset
UPDATE large SET s = bitset_add_all((s | 150) - 151, '{300, 450}') & '0..150000000';
SELECT pg_total_relation_size('large') = :before AS not_rewritten;
UPDATE large SET s = s | 151;
SELECT pg_total_relation_size('large') > :before AS rewritten, s @> 151 AS added FROM large;
