-- Finds the rows that have no partner, and looks up only those that a filter cannot rule out.
-- docs/recipes.md explains.

CREATE TABLE customers (email text PRIMARY KEY);
CREATE TABLE signups (id bigint PRIMARY KEY, email text);

-- A stored filter must have every customer, so triggers add each in the writer's transaction.
-- A deleted customer stays in the filter, and costs only a lookup.
CREATE TABLE customer_filter (only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row), f bloom);
INSERT INTO customer_filter (f) VALUES (bloom_empty(0.01, 10000, 'text'));

CREATE FUNCTION add_customers() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    UPDATE customer_filter SET f = bloom_add_all(f, ARRAY(SELECT email FROM written));
    RETURN NULL;
END $$;

CREATE TRIGGER inserted AFTER INSERT ON customers REFERENCING NEW TABLE AS written
FOR EACH STATEMENT EXECUTE FUNCTION add_customers();
CREATE TRIGGER updated AFTER UPDATE ON customers REFERENCING NEW TABLE AS written
FOR EACH STATEMENT EXECUTE FUNCTION add_customers();

-- Only false is certain. True may be a false positive, and NULL comes of a NULL key or filter.
-- CASE fixes the order of the two tests, which OR does not. OFFSET 0 keeps the planner from
-- hashing all customers instead of looking up a few.
CREATE VIEW new_signups AS
SELECT * FROM signups AS s
WHERE CASE WHEN ((SELECT f FROM customer_filter) @> s.email) IS FALSE THEN true
           ELSE NOT EXISTS (SELECT FROM customers AS c WHERE c.email = s.email OFFSET 0) END;

-- The same rows in two scans, which leaves the planner free to choose any kind of anti-join.
CREATE VIEW new_signups_by_join AS
SELECT * FROM signups WHERE ((SELECT f FROM customer_filter) @> email) IS FALSE
UNION ALL
SELECT * FROM signups AS s
WHERE ((SELECT f FROM customer_filter) @> email) IS NOT FALSE
  AND NOT EXISTS (SELECT FROM customers AS c WHERE c.email = s.email);

-- Sample data: of 20,000 signups, 1,000 are customers and 10 gave no address.
INSERT INTO customers SELECT i || '@example.com' FROM generate_series(1, 10000) AS i;
INSERT INTO signups
SELECT i, CASE WHEN i <= 19990 THEN 9000 + i || '@example.com' END FROM generate_series(1, 20000) AS i;
ANALYZE customers, signups;

SELECT (SELECT count(*) FROM new_signups) AS right_answer,
       (SELECT count(*) FROM signups WHERE NOT (SELECT f FROM customer_filter) @> email) AS filter_alone;
