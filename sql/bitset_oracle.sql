-- bitset: every operation against SQL's own, on pseudo-random sets of every shape.
SET jit = off;
CREATE TEMP TABLE members AS
SELECT DISTINCT shape || ' ' || seed AS name, id
FROM generate_series(1, 2) seed, generate_series(1, 1500) i,
     LATERAL (SELECT hashint8extended(i, seed) AS h) hashed,
     LATERAL (VALUES
         ('dense', h % 1000),
         ('thin', h % 60000),
         ('sparse', h % 3000000),
         ('anywhere', h),
         ('run', i - 400 * seed),
         ('runs with holes', CASE WHEN h % 1200 <> 0 THEN i + 64 * seed END),
         ('word edges', h % 40 * 64 - (h >> 20 & 1)),
         ('least', -9223372036854775808 + CASE seed WHEN 1 THEN i - 1 ELSE h & 2047 END),
         ('greatest', 9223372036854775807 - CASE seed WHEN 1 THEN i - 1 ELSE h & 2047 END),
         ('single', 64 - seed),
         ('empty', NULL)) shapes(shape, id);

CREATE TEMP TABLE sets AS
SELECT name, bitset_agg(id) AS s, array_remove(array_agg(id ORDER BY id), NULL) AS ids,
       count(id) AS n, min(id) AS least, max(id) AS greatest
FROM members GROUP BY name;

SELECT count(*) AS sets,
       bool_and(s::bigint[] = ids) AS as_array,
       bool_and(ARRAY(SELECT bitset_members(s)) = ids) AS as_rows,
       bool_and(s = ids::bitset AND s = ids::text::bitset AND s = s::text::bitset) AS same_bytes,
       bool_and(bitset_cardinality(s) = n) AS cardinality,
       bool_and((bitset_min(s), bitset_max(s)) IS NOT DISTINCT FROM (least, greatest)) AS bounds
FROM sets;

CREATE TEMP TABLE pairs AS
SELECT a.s AS a, b.s AS b, a.ids AS a_ids, b.ids AS b_ids,
       ARRAY(SELECT unnest(a.ids) UNION SELECT unnest(b.ids) ORDER BY 1) AS either,
       ARRAY(SELECT unnest(a.ids) INTERSECT SELECT unnest(b.ids) ORDER BY 1) AS common,
       ARRAY(SELECT unnest(a.ids) EXCEPT SELECT unnest(b.ids) ORDER BY 1) AS a_only
FROM sets a, sets b;

CREATE TEMP VIEW verdicts AS
SELECT count(*) AS pairs,
       bool_and(a | b = either::bitset AND bitset_add_all(a, b_ids) = a | b) AS "|",
       bool_and(a & b = common::bitset) AS "&",
       bool_and(a - b = a_only::bitset AND bitset_remove_all(a, b_ids) = a - b) AS "-",
       bool_and((a # b)::bigint[] = ARRAY(SELECT unnest(either) EXCEPT SELECT unnest(common) ORDER BY 1)) AS "#",
       bool_and((a <@ b) = (a_only = '{}') AND (b @> a) = (a_only = '{}')) AS "<@",
       bool_and((a && b) = (common <> '{}')) AS "&&",
       bool_and((a = b) = (a_ids = b_ids)) AS "="
FROM pairs;
SELECT * FROM verdicts;
SET bloomtype.enable_simd = off;
SELECT * FROM verdicts;
RESET bloomtype.enable_simd;

-- Each set is asked about a sample of the ids of all, one id at a time.
CREATE TEMP TABLE asked AS
SELECT DISTINCT id FROM members
WHERE hashint8(id) % 40 = 0 OR id IN (-1, 0, 63, 64, -9223372036854775808, 9223372036854775807);
SELECT bool_and((s @> id) = member AND (id <@ s) = member) AS probe,
       bool_and((s @> id::text::bitset) = member AND (id::text::bitset && s) = member) AS as_a_set,
       bool_and(bitset_cardinality(s | id) = n + (NOT member)::int AND (s | id) @> id) AS add,
       bool_and(bitset_cardinality(s - id) = n - member::int AND NOT (s - id) @> id) AS remove,
       bool_and(CASE WHEN member THEN (s - id) | id ELSE (s | id) - id END = s) AS undo,
       count(*) FILTER (WHERE member) > 300 AS some_were_members
FROM (SELECT s, n, id, (name, id) IN (SELECT name, id FROM members WHERE id IS NOT NULL) AS member
      FROM sets, asked OFFSET 0) questions;
