-- Audience overlap: keep one set of users for each channel, and compare sets in place of joining rows.

CREATE TABLE subscriptions AS
SELECT channel, user_id
FROM (VALUES ('news', 2), ('sport', 3), ('travel', 5)) channels(channel, step),
     generate_series(step, 60000, step) user_id;

CREATE TABLE audiences AS
SELECT channel, bitset_agg(user_id) AS users FROM subscriptions GROUP BY channel;

-- Each pair of channels: the users they share, and that as a part of the users of either.
CREATE VIEW audience_overlaps AS
SELECT a.channel AS one, b.channel AS other,
       bitset_cardinality(a.users & b.users) AS shared,
       round(bitset_cardinality(a.users & b.users)::numeric
             / bitset_cardinality(a.users | b.users), 3) AS jaccard
FROM audiences a JOIN audiences b ON a.channel < b.channel;
SELECT * FROM audience_overlaps ORDER BY one, other;

-- Users of any channel, and of every channel.
SELECT bitset_cardinality(bitset_union_agg(users)) AS reach,
       bitset_cardinality(bitset_intersection_agg(users)) AS loyal
FROM audiences;

-- A set as an exact filter on rows: what else do those subscribe to who take sport but not news?
SELECT channel, count(*)
FROM subscriptions
WHERE (SELECT sport.users - news.users FROM audiences sport, audiences news
       WHERE sport.channel = 'sport' AND news.channel = 'news') @> user_id
GROUP BY channel ORDER BY channel;
