-- A runtime filter reaches every partition, and those that its keys rule out are not scanned.
\i test/sql/runtime_helpers.sql

-- Makes a copy of fact with these partitions. Their columns stand in another order.
CREATE PROCEDURE partition(name text, key text, VARIADIC bounds text[]) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE TABLE %s (id integer, k integer, j integer) PARTITION BY %s', name, key);
    FOR i IN 1..cardinality(bounds) LOOP
        EXECUTE format('CREATE TABLE %1$s_%2$s (j integer, k integer, id integer);
                        ALTER TABLE %1$s ATTACH PARTITION %1$s_%2$s %3$s', name, i,
                       CASE bounds[i] WHEN 'DEFAULT' THEN 'DEFAULT' ELSE 'FOR VALUES ' || bounds[i] END);
    END LOOP;
    EXECUTE format('INSERT INTO %1$s TABLE fact; ANALYZE %1$s', name);
END $$;

CALL partition('by_range', 'RANGE (k)', 'FROM (MINVALUE) TO (10)', 'FROM (10) TO (20)',
               'FROM (20) TO (50)', 'FROM (60) TO (MAXVALUE)', 'DEFAULT');
CALL partition('by_list', 'LIST (k)', 'IN (3, 77)', 'IN (NULL, 10)', 'IN (42)', 'DEFAULT');
CALL partition('by_hash', 'HASH (k)', 'WITH (MODULUS 2, REMAINDER 0)', 'WITH (MODULUS 2, REMAINDER 1)');
CALL partition('by_two', 'RANGE (k, j)', 'FROM (0, 0) TO (10, 3)', 'FROM (10, 3) TO (42, 1)', 'DEFAULT');
CALL partition('by_second', 'RANGE (j, k)', 'FROM (0, 0) TO (2, 5)', 'FROM (2, 5) TO (4, 9)', 'DEFAULT');
CALL partition('by_expression', 'RANGE ((100 - k))', 'FROM (0) TO (50)', 'DEFAULT');
CALL partition('by_other', 'RANGE (id)', 'FROM (0) TO (50)', 'DEFAULT');

-- An operator class of the user's may order the keys in any way.
CREATE FUNCTION descending(integer, integer) RETURNS integer LANGUAGE sql IMMUTABLE STRICT
RETURN btint4cmp($2, $1);
CREATE OPERATOR CLASS descending_ops FOR TYPE integer USING btree AS
OPERATOR 1 >, OPERATOR 2 >=, OPERATOR 3 =, OPERATOR 4 <=, OPERATOR 5 <, FUNCTION 1 descending;
CALL partition('by_descending', 'RANGE (k descending_ops)', 'FROM (50) TO (10)', 'FROM (10) TO (3)', 'DEFAULT');

CREATE FUNCTION joined(name text, keys text, key text DEFAULT 'p.k') RETURNS text LANGUAGE sql
RETURN format('SELECT p.* FROM %s p WHERE %s IN (SELECT unnest(%L::bigint[]))', name, key, keys);

-- The partitions that gave no row to their filter. The first is never among them, since the join
-- takes a row from it before it builds.
CREATE FUNCTION skipped(query text) RETURNS bigint LANGUAGE sql AS $$
    SELECT count(*) FROM probes(plan_of(query)) AS probe
    WHERE probe->'Skipped' = 'true' AND probe->'Rows Tested' = '0'
$$;

-- Keys at the bounds, in the gap that the default partition has, and beyond the column's type.
SELECT keys, rows, same, skipped(joined('by_range', keys))
FROM unnest(ARRAY['{9}', '{10}', '{9, 10}', '{19, 20}', '{49}', '{50}', '{59, 60}', '{99}', '{12, NULL}',
                  '{-5000000000, 3}', '{70, 5000000000}']) AS keys,
     compare(joined('by_range', keys));

-- Every key alone and with another, in every layout.
SELECT name, sum(rows::integer) AS rows, bool_and(same) AS same, bool_or(filtered IS NOT NULL) AS filtered
FROM unnest('{by_range, by_list, by_hash, by_two, by_second, by_expression, by_other, by_descending}'::text[]) name,
     unnest('{0, 3, 9, 10, 11, 42, 50, 77}'::integer[]) AS k,
     unnest(ARRAY[ARRAY[k]::text, ARRAY[k, k + 7]::text]) AS keys, compare(joined(name, keys))
GROUP BY name ORDER BY name;

-- PostgreSQL's own pruning serves hash partitions, default ones, and ranges of any type and order.
CREATE TABLE by_text (t text COLLATE "C", id integer) PARTITION BY RANGE (t);
CREATE TABLE by_text_1 PARTITION OF by_text FOR VALUES FROM (MINVALUE) TO ('3');
CREATE TABLE by_text_2 PARTITION OF by_text FOR VALUES FROM ('3') TO ('6');
CREATE TABLE by_text_3 PARTITION OF by_text DEFAULT;
INSERT INTO by_text SELECT k, id FROM fact;
ANALYZE by_text;
SELECT label, rows, same, skipped(query) FROM (VALUES
    ('hash', joined('by_hash', (SELECT ARRAY[min(k)]::text FROM by_hash_1))),
    ('list and default', joined('by_list', '{3, 42}')),
    ('descending', joined('by_descending', '{20}')),
    ('text', $$SELECT * FROM by_text WHERE t IN (SELECT k::text FROM dim WHERE k = 10)$$)
) AS cases (label, query), compare(query);
SET enable_partition_pruning = off;
SELECT skipped(joined('by_range', '{9}'));
RESET enable_partition_pruning;

-- With too many keys to keep their values, their range still rules partitions out.
SET bloomtype.runtime_filter_memory = '64kB';
\set many 'SELECT p.* FROM by_range p WHERE k IN (SELECT 15 - i FROM generate_series(1, 1500) i)'
SELECT rows, same, skipped(:'many') FROM compare(:'many');
RESET bloomtype.runtime_filter_memory;

-- The bounds are compared in the partition key's own width.
CREATE TABLE by_oid (k oid, id integer) PARTITION BY LIST (k);
CREATE TABLE by_oid_1 PARTITION OF by_oid FOR VALUES IN (8);
CREATE TABLE by_oid_2 PARTITION OF by_oid FOR VALUES IN (4294967289);
INSERT INTO by_oid SELECT (ARRAY[4294967289, 8])[1 + id % 2], id FROM fact;
CREATE INDEX ON by_oid (id);
ANALYZE by_oid;
SELECT rows, same FROM compare(
    'SELECT z.k FROM (SELECT k::integer::bigint AS k FROM by_oid WHERE id < 20 UNION ALL SELECT id FROM fact) z
     JOIN (VALUES (-7), (-8)) d (k) USING (k)');

-- The bounds say nothing about an expression of the partition key.
SELECT key, rows, same
FROM unnest(ARRAY['p.k + 30', '100 - p.k', 'coalesce(p.k, 35)', 'p.k::bigint', 'p.k::numeric']) AS key,
     compare(joined('by_range', '{35}', key));

-- Two levels, dates, and inheritance.
CREATE TABLE events (day date, k integer) PARTITION BY RANGE (day);
CREATE TABLE events_old PARTITION OF events FOR VALUES FROM ('-infinity') TO ('2000-01-01');
CREATE TABLE events_new PARTITION OF events FOR VALUES FROM ('2000-01-01') TO (MAXVALUE) PARTITION BY LIST (k);
CREATE TABLE events_new_3 PARTITION OF events_new FOR VALUES IN (3);
CREATE TABLE events_new_rest PARTITION OF events_new DEFAULT;
INSERT INTO events SELECT date '1999-12-01' + k, j FROM fact WHERE k IS NOT NULL;
CREATE TABLE parent AS SELECT * FROM fact WHERE k < 50;
CREATE TABLE child (extra text, CHECK (k >= 50)) INHERITS (parent);
INSERT INTO child SELECT * FROM fact WHERE k >= 50;
ANALYZE events, parent, child;
SELECT label, rows, same, skipped(query) FROM (VALUES
    ('old days', $$SELECT * FROM events WHERE day IN (SELECT date '1999-12-28' + k FROM dim WHERE k = 3)$$),
    ('new days', $$SELECT * FROM events WHERE day IN (SELECT date '1999-12-29' + k FROM dim WHERE k = 3)$$)
) AS cases (label, query), compare(query);
SELECT label, rows, same, filtered IS NOT NULL AS filtered FROM compare_each(
    'the second level', 'SELECT e.* FROM events e JOIN dim d ON d.k = e.k',
    'inheritance', 'SELECT p.* FROM parent p JOIN dim d ON d.k = p.k');

-- A partition that was skipped in one round is needed in the next.
SELECT rows, same FROM compare(
    'SELECT n, (SELECT count(*) FROM by_range p JOIN dim d ON d.k = p.k WHERE d.j = n)
     FROM generate_series(0, 6) n');

-- The bounds of a default partition's own partitions widen when its sibling goes.
CREATE TABLE widening (k integer) PARTITION BY RANGE (k);
CREATE TABLE widening_low PARTITION OF widening FOR VALUES FROM (MINVALUE) TO (1000);
CREATE TABLE widening_rest PARTITION OF widening DEFAULT PARTITION BY HASH (k);
CREATE TABLE widening_leaf PARTITION OF widening_rest FOR VALUES WITH (MODULUS 1, REMAINDER 0);
INSERT INTO widening SELECT generate_series(1, 2000);
ANALYZE widening;
SELECT rows, same FROM compare('SELECT w.k FROM widening w JOIN dim d ON d.k = w.k');
DROP TABLE widening_low;
INSERT INTO widening VALUES (42);
SELECT rows, same FROM compare('SELECT w.k FROM widening w JOIN dim d ON d.k = w.k');

-- With PostgreSQL's own pruning at run time, ordered appends, and joins of partition to partition.
CREATE INDEX ON by_range (id);
CALL partition('by_hash_too', 'HASH (k)', 'WITH (MODULUS 2, REMAINDER 0)', 'WITH (MODULUS 2, REMAINDER 1)');
SET enable_partitionwise_join = on;
SET enable_sort = off;
SELECT label, rows, same, filtered IS NOT NULL AS filtered FROM compare_each(
    'pruned at the start',
    $$SELECT p.id FROM by_range p JOIN dim d ON d.k = p.k WHERE p.k > length(current_user) * 0 + 25$$,
    'pruned by an initplan', 'SELECT p.id FROM by_range p JOIN dim d ON d.k = p.k WHERE p.k > (SELECT 25)',
    'merged in order', 'SELECT p.id FROM (SELECT * FROM by_range ORDER BY id) p JOIN dim d ON d.k = p.k',
    'partitionwise', 'SELECT p.id FROM by_hash p JOIN by_hash_too q ON q.k = p.k WHERE q.id < 9');
