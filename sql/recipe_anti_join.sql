-- An anti-join behind a filter gives exactly the rows of NOT EXISTS, however the customers were written.
SET jit = off;
\set ECHO none
\i examples/demos/anti_join.sql
\set ECHO all
CREATE VIEW exact AS SELECT * FROM signups AS s WHERE NOT EXISTS (SELECT FROM customers AS c WHERE c.email = s.email);
CREATE VIEW audited AS
SELECT count(*) AS rows,
       array_agg(id ORDER BY id) = ARRAY(SELECT id FROM new_signups ORDER BY id) AS same,
       array_agg(id ORDER BY id) = ARRAY(SELECT id FROM new_signups_by_join ORDER BY id) AS same_by_join,
       EXISTS (TABLE customer_filter) AS filtered
FROM exact;
CREATE FUNCTION emails(first integer, last integer) RETURNS SETOF text
RETURN generate_series(first, last) || '@example.com';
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

-- A batch joins the stored filter at once, and a few customers wait.
INSERT INTO customers SELECT emails(10001, 12000);
UPDATE customers SET email = '20000@example.com' WHERE email = '1@example.com';
DELETE FROM customers WHERE email LIKE '950_@example.com';
TABLE audited;
TABLE pending_customers;

-- A transaction's dead rows stay in that table, so its many small statements do not each read it.
BEGIN;
SELECT pg_stat_get_xact_numscans('pending_customers'::regclass) AS before \gset
DO $$ BEGIN FOR n IN 1..1500 LOOP INSERT INTO customers VALUES (n); END LOOP; END $$;
SELECT pg_stat_get_xact_numscans('pending_customers'::regclass) - :before < 100 AS few_scans;
SELECT count(*) < 1000 AS few_pending FROM pending_customers;
ROLLBACK;

-- A load that turns ordinary triggers off.
SET session_replication_role = replica;
INSERT INTO customers SELECT emails(12001, 15000);
UPDATE customers SET email = '20001@example.com' WHERE email = '2@example.com';
RESET session_replication_role;
TABLE audited;

-- A write that names a parent fires no statement trigger of its partition.
CREATE TABLE people (email text) PARTITION BY LIST (email);
ALTER TABLE people ATTACH PARTITION customers DEFAULT;
CALL rebuild_customer_filter();
INSERT INTO people SELECT emails(15001, 15100);
TABLE audited;
ALTER TABLE people DETACH PARTITION customers;

-- A child table has no trigger.
CALL rebuild_customer_filter();
CREATE TABLE more_customers () INHERITS (customers);
INSERT INTO more_customers SELECT emails(15101, 15200);
TABLE audited;
DROP TABLE more_customers;
TABLE audited;

-- Nor does any trigger see a filled table become a child.
CREATE TABLE more_customers (LIKE customers);
INSERT INTO more_customers SELECT emails(15101, 15200);
ALTER TABLE more_customers INHERIT customers;
TABLE audited;
DROP TABLE more_customers;

-- Triggers that were disabled leave no filter until it is built anew, even within the transaction of a build.
ALTER TABLE customers DISABLE TRIGGER ALL;
INSERT INTO customers SELECT emails(15101, 15200);
TABLE audited;
ALTER TABLE customers ENABLE TRIGGER ALL;
TABLE audited;
BEGIN;
CALL rebuild_customer_filter();
ALTER TABLE customers DISABLE TRIGGER noted;
INSERT INTO customers SELECT emails(15201, 15300);
ALTER TABLE customers ENABLE ALWAYS TRIGGER noted;
COMMIT;
TABLE audited;
CALL rebuild_customer_filter();
TABLE audited;

-- A function that a statement calls sees that statement's earlier rows, whose triggers have not fired.
CREATE FUNCTION is_new(address text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN EXISTS (SELECT FROM new_signups WHERE id = split_part(address, '@', 1)::integer - 9000);
END $$;
INSERT INTO customers SELECT email FROM unnest(array_fill('16000@example.com'::text, '{2}')) AS email WHERE is_new(email);
TABLE audited;

-- The two scans agree on the filter, though the statement starts to write between them.
BEGIN;
WITH added AS (INSERT INTO customers SELECT email FROM new_signups_by_join WHERE email IS NOT NULL RETURNING 1)
SELECT count(*) FROM added;
ROLLBACK;

-- The trigger knows its column by name, and the views by number.
ALTER TABLE customers RENAME email TO address;
ALTER TABLE customers ADD email text;
INSERT INTO customers (address) SELECT emails(16001, 16100);
ALTER TABLE customers DROP email;
ALTER TABLE customers RENAME address TO email;
TABLE audited;

-- No rewrite of the table can change the keys, and a build refuses a snapshot that may lack some.
\set VERBOSITY sqlstate
ALTER TABLE customers ALTER email TYPE text USING upper(email);
BEGIN ISOLATION LEVEL REPEATABLE READ;
CALL rebuild_customer_filter();
ROLLBACK;
CALL rebuild_customer_filter();

-- Writers and readers need no rights on the filter's tables, and cannot divert the trigger.
CREATE ROLE regress_shop;
GRANT INSERT ON customers TO regress_shop;
GRANT SELECT ON audited TO regress_shop;
SET ROLE regress_shop;
CREATE TEMP TABLE pending_customers (email text);
INSERT INTO customers SELECT emails(16101, 18000);
INSERT INTO customers SELECT emails(18001, 18100);
TABLE audited;
RESET ROLE;
DROP OWNED BY regress_shop;
DROP ROLE regress_shop;

-- With no filter, every row takes the exact test.
DELETE FROM stored_customer_filter;
TABLE audited;
