-- The anti-join recipe on sample data, beside the wrong answer that a filter gives alone.

\ir ../recipes/anti_join.sql

-- Sample data: of 20,000 signups, 1,000 are customers and 10 gave no address.
INSERT INTO customers SELECT i || '@example.com' FROM generate_series(1, 10000) AS i;
INSERT INTO signups
SELECT i, CASE WHEN i <= 19990 THEN 9000 + i || '@example.com' END FROM generate_series(1, 20000) AS i;
ANALYZE customers, signups;

SELECT (SELECT count(*) FROM new_signups) AS right_answer,
       (SELECT count(*) FROM signups WHERE NOT (SELECT f FROM customer_filter) @> email) AS filter_alone;
