-- bitset: the recipes of examples/, and their answers by plain SQL.
CREATE SCHEMA recipes;
SET search_path = recipes, public;

\set ECHO none
\i examples/demos/logged_in_users.sql
\set ECHO all
DO $$ BEGIN
    PERFORM log_in(i * 997) FROM generate_series(-100, 100) i;
    PERFORM log_out(i * 997) FROM generate_series(-100, 100, 2) i;
END $$;
SELECT bool_and(is_logged_in(i * 997) = (i % 2 <> 0)) AS odd_ones_remain FROM generate_series(-100, 100) i;

\set ECHO none
\i examples/demos/sort_and_deduplicate.sql
\set ECHO all
SELECT count(DISTINCT user_id) AS visitors FROM page_views;
SELECT ARRAY(SELECT * FROM visitors) = ARRAY(SELECT DISTINCT user_id::int8 FROM page_views ORDER BY 1) AS sorted;
SELECT users::bigint[] = ARRAY(SELECT generate_series(0::int8, 49999) EXCEPT SELECT user_id FROM page_views ORDER BY 1) AS gaps
FROM absent;

\set ECHO none
\i examples/demos/audience_overlap.sql
\set ECHO all
SELECT a.channel AS one, b.channel AS other, count(*) AS shared
FROM subscriptions a JOIN subscriptions b ON a.user_id = b.user_id AND a.channel < b.channel
GROUP BY 1, 2 ORDER BY 1, 2;
SELECT count(*) AS reach, count(*) FILTER (WHERE channels = 3) AS loyal
FROM (SELECT count(*) AS channels FROM subscriptions GROUP BY user_id) users;
SELECT channel, count(*) FROM subscriptions WHERE user_id % 3 = 0 AND user_id % 2 <> 0 GROUP BY 1 ORDER BY 1;

SET client_min_messages = warning;
DROP SCHEMA recipes CASCADE;
