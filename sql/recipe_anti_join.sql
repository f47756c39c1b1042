-- An anti-join behind a filter gives exactly the rows of NOT EXISTS.
SET jit = off;
\set ECHO none
\i examples/recipes/anti_join.sql
\set ECHO all
CREATE VIEW exact AS SELECT * FROM signups AS s WHERE NOT EXISTS (SELECT FROM customers AS c WHERE c.email = s.email);
CREATE VIEW audited AS
SELECT count(*) AS rows,
       array_agg(id ORDER BY id) = ARRAY(SELECT id FROM new_signups ORDER BY id) AS same,
       array_agg(id ORDER BY id) = ARRAY(SELECT id FROM new_signups_by_join ORDER BY id) AS same_by_join
FROM exact;
TABLE audited;

-- The data has both kinds of row that the filter alone would drop.
SELECT count(*) FILTER (WHERE f @> email) > 0 AS false_positives, count(*) FILTER (WHERE email IS NULL) AS nulls
FROM exact, customer_filter;

-- Customers are looked up only for the signups that the filter does not rule out.
BEGIN;
SELECT pg_stat_get_xact_numscans('customers_pkey'::regclass) AS before \gset
SELECT count(*) FROM new_signups;
SELECT pg_stat_get_xact_numscans('customers_pkey'::regclass) - :before BETWEEN 1000 AND 1300 AS few_lookups;
COMMIT;

INSERT INTO customers SELECT i || '@example.com' FROM generate_series(10001, 15000) AS i;
UPDATE customers SET email = '20000@example.com' WHERE email = '1@example.com';
DELETE FROM customers WHERE email LIKE '950_@example.com';
TABLE audited;

-- With no filter, every row takes the exact test.
DELETE FROM customer_filter;
TABLE audited;
