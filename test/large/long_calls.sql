-- Every call whose time grows with a value or an array, on those of values.sql.

SET client_min_messages = error;

SELECT format('SELECT (%s) IS NULL FROM values_of_%s, keys', replace(call, 'T_', type || '_'), type)
FROM (VALUES
	('{bloom, cuckoo, counting_bloom, bitset}'::text[], ARRAY[
		'T_from_bytea(x::bytea)', 'T_in(T_out(x))', 'x = x', 'T_hash(x)', 'T_add(x, -8)']),
	('{bloom, cuckoo, counting_bloom}', ARRAY[
		'T_build(keys)', 'T_add_all(x, keys)', 'T_contains_each(x, keys)']),
	('{bloom, cuckoo}', ARRAY['T_add_all(T_empty(0.01, 10000000), keys)']),
	('{cuckoo, counting_bloom}', ARRAY['T_remove(x, 7)', 'T_remove_all(x, keys)']),
	('{bloom, counting_bloom, bitset}', ARRAY['x | x', 'T_union_agg(x)']),
	('{bloom}', ARRAY[
		'x & x', 'bloom_add_each(x, keys)',
		$$bloom_from_parquet(bloom_to_parquet(bloom_empty(0.01, 2e8::bigint, 'int8', 'parquet')), 'int64')$$]),
	('{counting_bloom}', ARRAY['x::bloom']),
	('{bitset}', ARRAY[
		'bitset_build(ids)', 'bitset_add_all(bitset_range(1, 2), ids)', 'x - 7',
		'bitset_remove_all(x, ids)', 'x & x', 'x - x', 'x # x', 'x @> x',
		'x && (x - 7)', 'x::bigint[]', 'bitset_intersection_agg(x)',
		'list::bitset', 'SELECT count(*) FROM (SELECT bitset_members(x)) m'])
) v (types, calls), unnest(types) type, unnest(calls) call
\gexec
