-- One value of each type just under the size limit, each with the key 7, and long arrays of other keys.

-- A bitset holds only 25 million scattered ids.
CREATE UNLOGGED TABLE keys (keys bigint[], ids bigint[], list text);
ALTER TABLE keys ALTER keys SET STORAGE external, ALTER ids SET STORAGE external,
	ALTER list SET STORAGE external;
INSERT INTO keys (keys)
SELECT array_agg(hashint8extended(n, 0)) FROM (SELECT generate_series(1, 60000000) AS n) s;
UPDATE keys SET ids = keys[:24000000], list = '{' || repeat('1, 500..900, ', 30000000) || '0}';

-- The capacity at which a filter just fits, from the size of one a hundredth as large.
SELECT format($$
	CREATE UNLOGGED TABLE values_of_%1$s AS
	SELECT %1$s_build(bitset_range(1, 1000000)::bigint[], 0.01, %2$s) AS x
$$, type, (4000000 * 499900000.0 / bytes)::bigint)
FROM (VALUES ('bloom', length(bloom_empty(0.01, 4000000)::bytea)),
             ('cuckoo', length(cuckoo_empty(0.01, 4000000)::bytea)),
             ('counting_bloom', length(counting_bloom_empty(0.01, 4000000)::bytea))) v (type, bytes)
\gexec

CREATE FUNCTION sparse_set(members bigint) RETURNS bitset LANGUAGE sql AS $$
	SELECT bitset_agg(n) FROM (SELECT generate_series(7, members << 36, 1::bigint << 36) AS n) s
$$;
CREATE UNLOGGED TABLE values_of_bitset AS
SELECT sparse_set((1000000 * 499900000.0 / length(sparse_set(1000000)::bytea))::bigint) AS x;
