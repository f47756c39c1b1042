-- bitset: a damaged stored set raises XX001. The damage comes through a function that checks nothing.
CREATE FUNCTION pg_temp.unchecked(bytea) RETURNS bitset LANGUAGE internal STRICT AS 'byteasend';

-- The stored bytes lack the checksum. docs/format-bitset.md gives the offsets.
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
