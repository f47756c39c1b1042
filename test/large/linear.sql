-- Each call at the usual size, and at ten times that.

SET client_min_messages = error;

SELECT format('SELECT %s IS NULL FROM (SELECT hashint8extended(generate_series(1, %s), 0) AS k) s',
              call, keys)
FROM unnest(ARRAY[
	'count(k)', 'array_agg(k)', 'bloom_agg(k)', 'cuckoo_agg(k)', 'counting_bloom_agg(k)', 'bitset_agg(k)',
	'bloom_add_all(bloom_empty(), array_agg(k))', 'cuckoo_add_all(cuckoo_empty(), array_agg(k))',
	'cuckoo_remove_all(cuckoo_agg(k), array_agg(k))', 'bitset_union_agg(bitset_range(k, k))'
]) WITH ORDINALITY c (call, position), unnest(ARRAY[1000000, 10000000]) keys
ORDER BY position, keys
\gexec
