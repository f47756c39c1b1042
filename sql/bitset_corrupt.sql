-- bitset: a damaged stored set raises XX001. The damage comes through a function that checks nothing.
CREATE FUNCTION pg_temp.unchecked(bytea) RETURNS bitset LANGUAGE internal STRICT AS 'byteasend';

CREATE FUNCTION pg_temp.on_disk(bitset) RETURNS bytea LANGUAGE internal STRICT AS 'byteasend';

-- In format 1 the stored bytes are the outside form less its checksum. docs/formats.md has the offsets.
CREATE FUNCTION pg_temp.damaged(s bitset, place int, byte int) RETURNS bitset LANGUAGE sql AS $$
    SELECT pg_temp.unchecked(set_byte(substr(s::bytea, 1, octet_length(s::bytea) - 8), place, byte))
$$;

-- In line and out of line: each member is a segment of one word, so the directory is at 40 + 8 n.
CREATE TEMP TABLE sets AS
SELECT n, damage, pg_temp.damaged(s, place, byte) AS s
FROM (VALUES (3), (3000)) sizes(n),
     LATERAL (SELECT bitset_agg(i * 1000) AS s FROM generate_series(1, n) i) sound,
     LATERAL (VALUES ('none', 11, 0), ('count of segments', 11, 1), ('first entry', 40 + 8 * n + 3, 127))
         damages(damage, place, byte);

CREATE FUNCTION pg_temp.outcome(call text, s bitset) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('SELECT %s FROM (SELECT $1 AS s) sets', call) USING s;
    RETURN 'no error';
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE;
END $$;
SELECT n, damage, pg_temp.outcome(call, s), count(*) AS calls
FROM sets, unnest(ARRAY[
    's @> 1000', $$s @> '1000'$$, $$s && '1..1000'$$, $$s <@ '0..9000000'$$, 's | 1001', 's - 1000',
    $$s | '5'$$, $$'1..5000' & s$$, 's # s', 's::bigint[]', 'bitset_members(s)', 'bitset_union_agg(s)']) call
GROUP BY 1, 2, 3 ORDER BY 1, 2, 3;

-- Format 2, which output and hash must read too: the count of segments, and the start of the first one.
SELECT n, damage, pg_temp.outcome(call, pg_temp.unchecked(set_byte(bytes, place, byte))), count(*) AS calls
FROM (VALUES (3), (30000)) sizes(n),
     LATERAL (SELECT pg_temp.on_disk(bitset_agg(i * 1000)) FROM generate_series(1, n) i) sound(bytes),
     LATERAL (VALUES ('none', 10, 0), ('count of segments', 10, 1),
                     ('first entry', 48 + get_byte(bytes, 12) + 256 * get_byte(bytes, 13) + 3, 127))
         damages(damage, place, byte),
     unnest(ARRAY[
    's @> 1000', 's | 1001', 's # s', 's::text', 's::bytea', 'bitset_hash(s)', 's::integer[]', 'bitset_to_list(s)',
    'bitset_rank(s, 1500)', 'bitset_nth(s, 2)', 'bitset_page(s, 2)', 'bitset_shift(s, 1)', 'bitset_jaccard(s, s)',
    'bitset_to_roaring(s)', 'bitset_to_roaring64(s)']) call
GROUP BY 1, 2, 3 ORDER BY 1, 2, 3;
