-- bitset: each call once, its NULLs, and how its arguments resolve.
\pset null NULL
CREATE FUNCTION pg_temp.show(s bitset) RETURNS bigint[] LANGUAGE sql AS 'SELECT s::bigint[]';
CREATE FUNCTION pg_temp.sqlstate_of(query text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE query;
    RETURN 'no error';
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE;
END $$;

SELECT call, pg_temp.show(result)
FROM (SELECT '{1,2,3}'::bitset AS s, '{3,4}'::bitset AS t, NULL::bitset AS unknown) sets, LATERAL (VALUES
    ('build', bitset_build(ARRAY[5, -1, NULL, 5])),
    ('build, two dimensions', bitset_build('{{1,NULL},{3,2}}')),
    ('build, no elements', bitset_build('{}')),
    ('build, only NULLs', bitset_build('{NULL,NULL}')),
    ('build, NULL', bitset_build(NULL)),
    ('integer[]', ARRAY[NULL, 2147483647, -2147483648, 0]::int4[]::bitset),
    ('bigint[]', ARRAY[4000000000, NULL, 1]::bitset),
    ('NULL integer[]', NULL::int4[]::bitset),
    ('range', bitset_range(-2, 2)),
    ('range of one', bitset_range(7, 7)),
    ('range backwards', bitset_range(2, 1)),
    ('range backwards, far', bitset_range(9223372036854775807, -9223372036854775808)),
    ('range to NULL', bitset_range(1, NULL)),
    ('add', bitset_add(s, 9)),
    ('add a member', bitset_add(s, 2)),
    ('add NULL', bitset_add(s, NULL)),
    ('add to NULL', bitset_add(unknown, 1)),
    ('remove', bitset_remove(s, 2)),
    ('remove a stranger', bitset_remove(s, 9)),
    ('remove NULL', bitset_remove(s, NULL)),
    ('remove from NULL', bitset_remove(unknown, 1)),
    ('add_all', bitset_add_all(s, ARRAY[9, NULL, 1])),
    ('add_all NULL', bitset_add_all(s, NULL)),
    ('add_all to NULL', bitset_add_all(unknown, '{1}')),
    ('remove_all', bitset_remove_all(s, ARRAY[9, NULL, 1])),
    ('remove_all NULL', bitset_remove_all(s, NULL)),
    ('s | 9', s | 9),
    ('s | smallint', s | 9::int2),
    ('s | literal', s | '9'),
    ('s - 1', s - 1),
    ('s - bigint', s - 1::int8),
    ('s - literal', s - '{1,2}'),
    ('s | t', s | t),
    ('s & t', s & t),
    ('s - t', s - t),
    ('s # t', s # t),
    ('s | NULL set', s | unknown)) calls(call, result);

SELECT call, result
FROM (SELECT '{1,2,3}'::bitset AS s) sets, LATERAL (VALUES
    ('s @> 2', s @> 2), ('s @> 4', s @> 4), ('s @> smallint', s @> 2::int2),
    ('bigint <@ s', 2::int8 <@ s), ('contains', bitset_contains(s, '3')),
    ('s @> literal', s @> '2'), ('literal <@ s', '4' <@ s), ('s @> NULL', s @> NULL::int8),
    ('ANY', s @> ANY (ARRAY[0, 3])), ('ALL', s @> ALL (ARRAY[0, 3])),
    ('s @> s', s @> s), ('s @> {}', s @> '{}'), ('s @> {3,4}', s @> '{3,4}'),
    ('s <@ {0..9}', s <@ '{0..9}'), ('s <@ {}', s <@ '{}'),
    ('s && {3,4}', s && '{3,4}'), ('s && {0,4}', s && '{0,4}'), ('s && {}', s && '{}'),
    ('s = {3,1..2}', s = '{3,1..2}'), ('s <> {1,2}', s <> '{1,2}')) calls(call, result);

-- A driver's untyped parameter is read as a set, and a bare number is a set of one.
PREPARE untyped AS SELECT '{1,2,3}'::bitset @> $1 AS found, pg_temp.show('{1,2,3}'::bitset | $2);
EXECUTE untyped('2', '7');
EXECUTE untyped('{2,4}', '{"7","8"}');

-- The operators of arrays and integers resolve as before.
SELECT ARRAY[1, 2] @> ARRAY[1], ARRAY[1::int8] && '{1}', 1::int8 | '2', '5' - 1::int8;

SELECT list, bitset_cardinality(s), bitset_min(s), bitset_max(s)
FROM unnest(ARRAY['{}', '{-5, 64}', '{1..9223372036854775807}', NULL]) list,
     LATERAL (SELECT list::bitset) sets(s);
SELECT bitset_cardinality('{0..9223372036854775807}');
SELECT pg_temp.sqlstate_of($$SELECT bitset_cardinality('-9223372036854775808..9223372036854775807')$$);

-- Members stream, and the planner is told how many there are.
SELECT bitset_members('-9223372036854775808..9223372036854775807') LIMIT 2;
SELECT * FROM bitset_members('{9223372036854775806..9223372036854775807, -1}');
SELECT count(*) FROM bitset_members('{}');
DO $$
DECLARE plan json;
BEGIN
    EXECUTE $q$EXPLAIN (FORMAT json) SELECT * FROM bitset_members('1..54321')$q$ INTO plan;
    RAISE NOTICE 'estimated rows: %', plan->0->'Plan'->>'Plan Rows';
END $$;

SELECT bitset_range(1, 1000000000000)::bigint[];
SELECT pg_temp.sqlstate_of($$SELECT '-9223372036854775808..9223372036854775807'::bitset::bigint[]$$);
SELECT bitset_range(1, 300000)::bigint[] = ARRAY(SELECT generate_series(1::int8, 300000)) AS long_array;

-- Sizes.
SELECT octet_length('{1,4000000000}'::bitset::bytea) AS far_apart,
       octet_length(bitset_range(1, 1000000000000000000)::bytea) AS run,
       (SELECT octet_length(bitset_agg(i * 1000003)::bytea) FROM generate_series(1::int8, 10000) i) AS scattered,
       (SELECT octet_length(bitset_agg(i)::bytea) * 8 / 100000.0 < 1.01
        FROM generate_series(7000000000001, 7000000100000, 2) i) AS dense;
