-- Bitsets as release 0.2.0 stored them. Every later release must pass this test, unchanged.
CREATE TEMP TABLE frozen (name text, list text, stored bytea, outside_md5 text, hash integer);
\copy frozen FROM 'test/frozen/0.2.0/bitsets.tsv'
CREATE FUNCTION pg_temp.as_bitset(bytea) RETURNS bitset LANGUAGE internal STRICT AS 'byteasend';

SELECT count(*) AS sets, bool_and(get_byte(stored, 1) = 2) AS in_format_2, bool_and(bitset_to_list(s) = list) AS members,
       bool_and(s = list::bitset) AS equal, bool_and(md5(s::bytea) = outside_md5) AS outside_form,
       bool_and(bitset_hash(s) = hash) AS hash
FROM frozen, pg_temp.as_bitset(stored) s;

SELECT count(*) AS probes, bool_and(s @> id) AS found, bool_and(bitset_nth(s, bitset_rank(s, id)) = id) AS positions
FROM frozen, pg_temp.as_bitset(stored) s, unnest(regexp_split_to_array(trim(list, '{}'), ',|\.\.')::bigint[]) id
WHERE name NOT IN ('empty', 'all ids');
