-- A dashboard's query on a service of many shops, with an index on each foreign key.
CREATE TABLE customers AS
SELECT id, id % 50 AS shop, 'Customer ' || id AS name FROM generate_series(1, 50000) AS id;

CREATE TABLE orders AS
SELECT id, (hashint4(id) & 2147483647) % 50000 + 1 AS customer_id, id % 9000 + 100 AS total_cents
FROM (SELECT generate_series(1, 500000)) AS s (id);

ALTER TABLE customers ADD PRIMARY KEY (id);
CREATE INDEX ON customers (shop);
CREATE INDEX ON orders (customer_id);
CREATE VIEW customer_totals AS
SELECT customer_id, count(*) AS orders, sum(total_cents) AS spent_cents FROM orders GROUP BY customer_id;
VACUUM ANALYZE customers, orders;

SELECT $demo$SELECT * FROM bloomtype_compare($$
    SELECT c.name, t.orders, t.spent_cents
    FROM customers c JOIN customer_totals t ON t.customer_id = c.id
    WHERE c.shop = 7 ORDER BY t.spent_cents DESC, c.id LIMIT 20
$$)$demo$ AS query \gset
SELECT format(E'    %s;\n', replace(:'query', E'\n', E'\n    '));

SET client_min_messages = warning;
\pset tuples_only off
\pset format aligned
\pset footer off
:query \gset
SELECT :off_ms AS off_ms, :on_ms AS on_ms, :speed_up AS speed_up, :'same_rows' AS same_rows,
       :filters AS filters, :'plan_changed' AS plan_changed;
\if :same_rows
\echo 'docs/try-it.md shows how to do the same on your own database.'
\else
DO $$ BEGIN RAISE 'the query gave other rows with runtime filters'; END $$;
\endif
