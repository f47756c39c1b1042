-- What 0.2.0 adds to bitset, on the sets that 0.1.0 stored.
SET search_path = stored, public;
SET enable_seqscan = off;
CREATE INDEX ON of_bitset USING gin (x);

SELECT 'bitset: an old set goes to Roaring and back', bool_and(bitset_from_roaring64(bitset_to_roaring64(x)) = x)
FROM of_bitset;
SELECT 'bitset: an old set has positions', bool_and(bitset_nth(x, bitset_rank(x, key::bigint)) = key::bigint)
FROM of_bitset JOIN key_sets USING (key_set), unnest(keys) key;
SELECT 'bitset: a GIN index finds an old set',
       bool_and(id = ANY (ARRAY(SELECT id FROM of_bitset WHERE bitset_contains_all(x, k.keys::bigint[]))))
FROM of_bitset JOIN key_sets k USING (key_set);
