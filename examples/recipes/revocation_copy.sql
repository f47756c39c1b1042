-- The other server's side of revocation_list.sql: the filters without the tokens.
-- Run this file once, fill the table from the list's table of the same name, by COPY or by logical
-- replication, and then:
--
--     SELECT may_be_revoked($1);     -- if true, ask the list's server is_revoked($1)
--
-- A copy lacks the tokens revoked since it was made. Replication sends a whole filter for each change,
-- which is more than the token's row.

CREATE TABLE revocation_shards (shard integer PRIMARY KEY, shard_count integer NOT NULL, f cuckoo NOT NULL);

-- False only if the token was not on the list that was copied. A shard that is missing, or that is
-- left from a list with another number of shards, rules nothing out.
CREATE FUNCTION may_be_revoked(token uuid) RETURNS boolean
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET search_path FROM CURRENT AS $$
DECLARE
    shards integer := (SELECT shard_count FROM revocation_shards WHERE shard = 0);
    wanted integer := bloom_shard(token, shards, 'uuid');
BEGIN
    RETURN (SELECT f @> token FROM revocation_shards WHERE shard = wanted AND shard_count = shards) IS NOT FALSE;
END $$;
