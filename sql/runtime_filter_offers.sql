-- The planner is offered a filtered hash join in place of many lookups.
\i test/sql/runtime_helpers.sql
SET bloomtype.debug_force_runtime_filters = off;
RESET cpu_tuple_cost;
RESET enable_nestloop;
SET random_page_cost = 1.1;
SET default_statistics_target = 400;

CREATE TABLE orders AS
SELECT i AS id, i * 7919 % 20000 AS k, md5((i * 7919 % 20000)::text)::uuid AS token,
       (i * 7919 % 20000)::varchar AS code
FROM generate_series(1, 120000) i;
CREATE TABLE by_id (id integer, k integer) PARTITION BY RANGE (id);
CREATE TABLE by_id_old PARTITION OF by_id FOR VALUES FROM (0) TO (60000);
CREATE TABLE by_id_new PARTITION OF by_id DEFAULT PARTITION BY HASH (id);
CREATE TABLE by_id_even PARTITION OF by_id_new FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE by_id_odd PARTITION OF by_id_new FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO by_id SELECT id, k FROM orders;
CREATE INDEX ON orders (k);
CREATE INDEX ON orders (token);
CREATE INDEX ON orders (code);
CREATE INDEX ON by_id (k);
CREATE INDEX ON by_id (id);
CREATE TABLE chosen AS
SELECT k, md5(k::text)::uuid AS token, k::varchar AS code FROM generate_series(1, 20000, 17) k;
ANALYZE orders, by_id, chosen;

-- Only a plan that is without lookups with filters on, and has them with filters off, took an offer.
CREATE FUNCTION offered(query text, OUT rows text, OUT same boolean, OUT offered boolean) LANGUAGE sql AS $$
    SELECT rows, same, off @? loop AND NOT plan_of(query) @? loop
    FROM compare(query), CAST(outcome('EXPLAIN (FORMAT JSON) ' || query, false) AS jsonb) AS off,
         CAST('strict $.** ? (@."Node Type" == "Nested Loop")' AS jsonpath) AS loop
$$;
SELECT label, offered.* FROM (VALUES
    ('integer', 'SELECT o.id FROM orders o JOIN chosen USING (k)'),
    ('uuid', 'SELECT o.id FROM orders o JOIN chosen USING (token)'),
    ('varchar', 'SELECT o.id FROM orders o JOIN chosen USING (code)'),
    ('partitions', 'SELECT o.id FROM by_id o JOIN chosen USING (k)'),
    ('the partition key', 'SELECT o.k FROM by_id o JOIN chosen c ON c.k = o.id'),
    ('lookups that read only the index', 'SELECT k FROM orders o JOIN chosen USING (k)')
) AS cases (label, query), offered(query);

-- With far fewer keys than were expected, each partition looks them up in its own index.
DELETE FROM chosen WHERE k > 100;
SELECT node->>'Relation Name' AS partition, node->>'Access' AS access
FROM nodes(plan_of('SELECT o.id FROM by_id o JOIN chosen USING (k)')) AS node WHERE node ? 'Access' ORDER BY 1;

SET enable_seqscan = off;
SELECT * FROM offered('SELECT o.id FROM orders o JOIN chosen USING (k)');
