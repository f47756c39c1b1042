-- Who is logged in, at one bit a user.
--
-- An UPDATE writes the whole set again and locks its row, so a row holds one block of 65,536 ids:
-- at most about 8 kB, however many users there are.

CREATE TABLE logged_in (
    block bigint PRIMARY KEY,
    users bitset NOT NULL
);

CREATE FUNCTION log_in(user_id bigint) RETURNS void LANGUAGE sql AS $$
    INSERT INTO logged_in VALUES (user_id >> 16, bitset_range(user_id, user_id))
    ON CONFLICT (block) DO UPDATE SET users = logged_in.users | user_id
$$;

CREATE FUNCTION log_out(user_id bigint) RETURNS void LANGUAGE sql AS $$
    UPDATE logged_in SET users = users - user_id WHERE block = user_id >> 16
$$;

CREATE FUNCTION is_logged_in(user_id bigint) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT EXISTS (SELECT FROM logged_in WHERE block = user_id >> 16 AND users @> user_id)
$$;

SELECT user_id, log_in(user_id) FROM unnest('{7, 42, 42, 99, 4000000000}'::bigint[]) user_id;
SELECT log_out(7);

SELECT is_logged_in(42) AS user_42, is_logged_in(7) AS user_7;
SELECT sum(bitset_cardinality(users)) AS how_many, bitset_union_agg(users)::bigint[] AS who
FROM logged_in;
