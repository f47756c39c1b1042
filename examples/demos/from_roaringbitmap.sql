-- The calls of pg_roaringbitmap 1.2 as calls on a bitset. Each column is named after the call that it
-- stands for. docs/bitset.md converts a column; for roaringbitmap64, use bitset_from_roaring64. The way
-- back is bitset_to_roaring(s)::roaringbitmap.
--
-- The operators are the same, except for shifts and n | s. Most other functions have a namesake, in
-- which "or", "and" and "andnot" are called "union", "intersection" and "difference". rb_build_agg is
-- bitset_agg, and rb_iterate is bitset_members. These things differ:
--
--   - pg_roaringbitmap's ids are unsigned, though it shows them as signed. Its integer -1 arrives as
--     4294967295. Its negative bigint ids stay negative, and come first here instead of last.
--   - Its ranges leave out their end. Ranges here include it, hence hi - 1.
--   - Its shifts drop members that leave its range. Here ids go below zero, and bitset_slice can drop them.

SELECT s::bigint[] AS "rb_to_array(s)",
       bitset_shift(s, n)::bigint[] AS "s >> n",
       bitset_shift(s, -n)::bigint[] AS "s << n",
       CASE WHEN s @> n THEN bitset_rank(s, n) - 1 ELSE -1 END AS "rb_index(s, n)",
       (s | bitset_range(lo, hi - 1))::bigint[] AS "rb_fill(s, lo, hi)",
       (s - bitset_range(lo, hi - 1))::bigint[] AS "rb_clear(s, lo, hi)",
       bitset_slice(s, lo, hi - 1)::bigint[] AS "rb_range(s, lo, hi)",
       (SELECT bitset_agg(id)::bigint[]
        FROM bitset_page(bitset_slice(s, lo, hi - 1), count, skip, descending => reverse) AS id)
           AS "rb_select(s, count, skip, reverse, lo, hi)"
FROM (VALUES (bitset '{10, 20, 22, 23, 25}', 10, 20, 25, 2, 0, true)) AS given (s, n, lo, hi, count, skip, reverse) \gx
