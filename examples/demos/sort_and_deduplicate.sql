-- Sort and de-duplicate ids in one pass, in memory that follows the distinct ids and not the rows.

CREATE TABLE page_views AS
SELECT abs(hashint4(i) % 50000) AS user_id FROM generate_series(1, 200000) i;

-- In place of count(DISTINCT user_id).
SELECT bitset_cardinality(bitset_agg(user_id)) AS visitors FROM page_views;

-- In place of SELECT DISTINCT user_id ... ORDER BY user_id. In the select list, the members stream.
CREATE VIEW visitors AS SELECT bitset_members(bitset_agg(user_id)) AS user_id FROM page_views;
SELECT * FROM visitors LIMIT 5;

-- The ids that never came, and the lowest of them.
CREATE VIEW absent AS SELECT bitset_range(0, 49999) - bitset_agg(user_id) AS users FROM page_views;
SELECT bitset_cardinality(users) AS absent, bitset_min(users) AS lowest FROM absent;

-- The same for an array.
SELECT ARRAY[30, 10, 20, 10]::bitset::bigint[] AS tidy;
