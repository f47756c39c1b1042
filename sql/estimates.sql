-- Row estimates, against true counts. The tables are small enough for ANALYZE to read them whole.
\i test/sql/batch_helpers.sql

CREATE FUNCTION within(factor float8, query text) RETURNS text LANGUAGE sql AS $$
    SELECT CASE WHEN greatest(estimate / actual, actual / estimate) <= factor THEN 'yes'
                ELSE format('no: %s for %s rows', estimate, actual) END
    FROM plan_of(query, 'ANALYZE,') plan,
         LATERAL (SELECT (plan#>>'{0,Plan,Plan Rows}')::float8,
                         greatest((plan#>>'{0,Plan,Actual Rows}')::float8, 1)) r (estimate, actual)
$$;

CREATE TABLE fact AS
SELECT i AS id, (hashint4extended(i, 1) & 4095)::int AS a, (hashint4extended(i, 2) & 1023)::int AS b,
       (hashint4extended(i, 3) & 1023)::int AS c, CASE WHEN i % 2 = 0 THEN 0 ELSE i END AS skewed,
       CASE WHEN i % 10 = 0 THEN i END AS sparse
FROM generate_series(1, 30000) i;
CREATE TABLE dim_a AS SELECT a, a % 10 AS kind FROM generate_series(0, 4095) a;
CREATE TABLE dim_b AS SELECT b, b % 5 AS kind FROM generate_series(0, 1023) b;
CREATE TABLE dim_c AS SELECT c, c % 5 AS kind FROM generate_series(0, 1023) c;
CREATE TABLE summaries AS SELECT id / 100 AS part, bloom_agg(id) AS f FROM fact GROUP BY 1;
ANALYZE fact, dim_a, dim_b, dim_c, summaries;

SELECT what, within(1.5, 'SELECT * FROM fact WHERE ' || probe) FROM (VALUES
    ('few keys', $$bitset_range(1, 30) @> id$$),
    ('most keys', $$bitset_range(1, 27000) @> id$$),
    ('reversed', $$id <@ bitset_range(1, 300)$$),
    ('function', $$bitset_contains(bitset_range(1, 300), id)$$),
    ('negated', $$NOT bitset_range(1, 27000) @> id$$),
    ('false positives', format('%L::bloom @> id', (SELECT bloom_agg(-id, 0.2) FROM fact WHERE id < 500))),
    ('a common key', $$cuckoo_build(ARRAY[0]) @> skewed$$),
    ('all but the common key', $$bitset_range(1, 30000) @> skewed$$),
    ('NULL keys', $$bitset_range(1, 30000) @> sparse$$),
    ('empty', $$bloom_empty() @> id$$),
    ('subquery', $$(SELECT bloom_agg(a) FROM dim_a WHERE kind = 0) @> a$$),
    ('subquery with a rate', $$(SELECT bloom_agg(a, 0.3) FROM dim_a WHERE kind = 0) @> a$$),
    ('subquery with FILTER', $$(SELECT bitset_agg(a) FILTER (WHERE kind = 0) FROM dim_a) @> a$$),
    ('subquery with repeats', $$(SELECT bitset_agg(kind) FROM dim_a) @> a$$),
    ('subquery with a join', $$(SELECT cuckoo_agg(a) FROM dim_a JOIN dim_b ON a = b) @> a$$),
    ('subquery of every key', $$(SELECT counting_bloom_agg(a) FROM dim_a) @> a$$)
) v (what, probe);
SELECT within(1.5, $$WITH one AS (SELECT bloom_agg(a) AS f FROM dim_a WHERE kind = 0)
                     SELECT id FROM fact, one WHERE f @> a$$);

-- Keys of a smaller table: all occur in a dense column, and few in a scattered one.
SELECT within(1.5, 'SELECT * FROM fact WHERE (SELECT bitset_agg(a) FROM dim_a) @> id');
CREATE TABLE scattered AS SELECT hashint4extended(id, 4) & 262143 AS k FROM fact;
ANALYZE scattered;
SELECT within(4, 'SELECT * FROM scattered WHERE (SELECT bitset_agg(a) FROM dim_a) @> k');

-- A column of filters.
SELECT within(4, 'SELECT * FROM summaries WHERE f @> 12345');
SELECT within(2, 'SELECT part FROM summaries JOIN dim_b ON f @> b');

-- What postgres_fdw sends for a parameter is an unknown filter, of which 5% is assumed.
SELECT plan_of('SELECT * FROM fact WHERE (SELECT null::bloom) @> a')#>'{0,Plan,Plan Rows}' AS estimate;

-- Planning raises no error for a filter that does not suit the column.
SELECT count(*) FROM batch_scans($$SELECT * FROM fact WHERE bloom_build(ARRAY['a']) @> skewed$$);
SELECT count(*) FROM batch_scans($$SELECT * FROM fact WHERE (SELECT bloom_agg(a, 'NaN') FROM dim_a) @> a$$);

-- Prefilters do not lower the estimate of their joins, with foreign keys or without.
\set star 'SELECT id FROM fact JOIN dim_a USING (a) JOIN dim_b USING (b) JOIN dim_c USING (c) WHERE dim_a.kind = 0 AND dim_b.kind = 0 AND dim_c.kind = 0 AND (SELECT bloom_agg(a) FROM dim_a WHERE kind = 0) @> fact.a AND (SELECT bloom_agg(b) FROM dim_b WHERE kind = 0) @> fact.b AND (SELECT bloom_agg(c) FROM dim_c WHERE kind = 0) @> fact.c'
SELECT within(1.5, :'star');
SELECT within(1.5, $$SELECT id FROM fact WHERE a IN (SELECT a FROM dim_a WHERE kind = 0)
                     AND (SELECT bloom_agg(a) FROM dim_a WHERE kind = 0) @> a$$);
ALTER TABLE dim_a ADD PRIMARY KEY (a);
ALTER TABLE fact ADD FOREIGN KEY (a) REFERENCES dim_a;
SELECT within(1.5, :'star');

-- Row keys: the scan, the join, and a join in which each field has a filter of its own.
CREATE TABLE pairs AS SELECT i / 170 AS x, i % 170 AS y FROM generate_series(0, 28899) i;
CREATE TABLE some_pairs AS SELECT * FROM pairs WHERE hashint4(x * 170 + y) % 11 = 0;
ANALYZE pairs, some_pairs;
\set row_probe '(SELECT bloom_agg((x, y)) FROM some_pairs) @> (p.x, p.y)'
SELECT what, within(1.5, query) FROM (VALUES
    ('scan', 'SELECT * FROM pairs p WHERE ' || :'row_probe'),
    ('join', 'SELECT * FROM pairs p JOIN some_pairs USING (x, y) WHERE ' || :'row_probe'),
    ('semi join', 'SELECT * FROM pairs p WHERE (x, y) IN (TABLE some_pairs) AND ' || :'row_probe'),
    ('scan, whole row', 'SELECT * FROM pairs p WHERE (SELECT bloom_agg(s) FROM some_pairs s) @> p'),
    ('join, whole row', $$SELECT * FROM pairs p JOIN some_pairs USING (x, y)
                          WHERE (SELECT bloom_agg(s) FROM some_pairs s) @> p$$),
    ('filter in FROM', $$SELECT x FROM pairs p JOIN some_pairs USING (x, y),
                         (SELECT bloom_agg((x, y)) AS f FROM some_pairs) one WHERE f @> (p.x, p.y)$$),
    ('constant', format('SELECT * FROM pairs p JOIN some_pairs USING (x, y) WHERE %L::bloom @> (p.x, p.y)',
                        (SELECT bloom_agg((x, y)) FROM some_pairs))),
    ('by field', $$SELECT * FROM pairs p JOIN some_pairs s USING (x, y) WHERE s.x < 17
                   AND (SELECT bloom_agg(x) FROM some_pairs WHERE x < 17) @> p.x
                   AND (SELECT bloom_agg(y) FROM some_pairs WHERE x < 17) @> p.y$$)
) v (what, query);

-- Partitioned tables, with statistics of their own and without: by the key, by another column,
-- and by a column that the key follows.
CREATE TABLE by_key (k int, day int) PARTITION BY HASH (k);
CREATE TABLE by_day (k int, day int) PARTITION BY LIST (day);
CREATE TABLE in_order (k int, day int) PARTITION BY LIST (day);
DO $$ BEGIN FOR i IN 0..7 LOOP
    EXECUTE format('CREATE TABLE by_key_%s PARTITION OF by_key FOR VALUES WITH (MODULUS 8, REMAINDER %1$s);
                    CREATE TABLE by_day_%1$s PARTITION OF by_day FOR VALUES IN (%1$s);
                    CREATE TABLE in_order_%1$s PARTITION OF in_order FOR VALUES IN (%1$s)', i);
END LOOP; END $$;
INSERT INTO by_key SELECT a, id % 8 FROM fact;
INSERT INTO by_day SELECT a, id % 8 FROM fact;
INSERT INTO in_order SELECT id, id / 3751 FROM fact;
CREATE TABLE few AS SELECT i * 400 AS k FROM generate_series(1, 10) i;
ANALYZE few;
DO $$ BEGIN FOR i IN 0..7 LOOP EXECUTE format('ANALYZE by_key_%s, by_day_%1$s', i); END LOOP; END $$;
\set prefiltered 'SELECT * FROM %s p JOIN few USING (k) WHERE (SELECT bloom_agg(k, 0.05) FROM few) @> p.k'
SELECT t, within(5, format(:'prefiltered', t)) FROM unnest('{by_key,by_day}'::text[]) t;
ANALYZE by_key, by_day, in_order;
SELECT t, within(3, format(:'prefiltered', t)) FROM unnest('{by_key,by_day,in_order}'::text[]) t;
SELECT t, within(3, format('SELECT * FROM %s WHERE (SELECT bitset_agg(k) FROM few) @> k', t))
FROM unnest('{by_key,by_day,in_order}'::text[]) t;
SELECT t, within(3, format($$WITH one AS (SELECT bloom_agg(k, 0.05) AS f FROM few)
                             SELECT k FROM one, %s p JOIN few USING (k) WHERE f @> p.k$$, t))
FROM unnest('{by_key,by_day,in_order}'::text[]) t;
SET enable_partitionwise_join = on;
SELECT within(3, $$SELECT * FROM by_key a JOIN by_key b USING (k)
                   WHERE bitset_range(1, 100) @> a.k AND bitset_range(1, 100) @> b.k$$);
RESET enable_partitionwise_join;

-- A probe of the join's column that has nothing to do with the join is as selective as it looks.
CREATE TABLE spread AS SELECT i * 59 AS id FROM generate_series(1, 500) i;
CREATE TABLE low AS SELECT generate_series(1, 1500) AS id;
ANALYZE spread, low;
SELECT what, within(2, 'SELECT * FROM fact JOIN spread USING (id) WHERE ' || filter || ' @> fact.id')
FROM (VALUES
    ('another table', '(SELECT bloom_agg(id) FROM low)'),
    ('a constant', 'bitset_range(1, 1500)'),
    ('a constant of the join''s keys', format('%L::bloom', (SELECT bloom_agg(id) FROM spread))),
    ('the join''s keys, by way of a subquery', '(SELECT bloom_agg(id) FROM (TABLE spread OFFSET 0) s)'),
    ('the join''s keys, by way of a join', '(SELECT bloom_agg(f.id) FROM fact f JOIN spread USING (id))')
) v (what, filter);
SELECT within(2, $$SELECT id FROM fact JOIN spread USING (id), (SELECT bloom_agg(id) AS f FROM low) one
                   WHERE f @> fact.id$$) AS another_table_in_from;

-- A prefilter still counts when its table is joined through another, or has more keys than the join.
SELECT within(2, $$SELECT * FROM fact f JOIN fact g USING (id) JOIN spread USING (id)
                   WHERE (SELECT bloom_agg(id) FROM spread) @> g.id$$);
SELECT within(2, $$SELECT * FROM in_order p JOIN spread s ON k = id
                   WHERE id < 3000 AND (SELECT bloom_agg(id) FROM spread) @> k$$);

-- A prefilter that is narrower than its join. Most rows that pass are false positives, of which
-- only those with one of the join's keys find a partner.
CREATE TABLE plain AS
SELECT (hashint4extended(id, 5) & 16383)::int AS k, id % 4 AS day FROM fact;
CREATE TABLE wanted AS SELECT i * 16 AS k FROM generate_series(1, 1000) i;
CREATE TABLE hashed (LIKE plain) PARTITION BY HASH (k);
CREATE TABLE daily (LIKE plain) PARTITION BY LIST (day);
CREATE TABLE ascending (LIKE plain) PARTITION BY LIST (day);
CREATE TABLE snapshots (LIKE plain) PARTITION BY LIST (day);
CREATE TABLE inherited (LIKE plain);
CREATE TABLE wanted_hashed (LIKE wanted) PARTITION BY HASH (k);
DO $$ BEGIN FOR i IN 0..3 LOOP
    EXECUTE format('CREATE TABLE hashed_%s PARTITION OF hashed FOR VALUES WITH (MODULUS 4, REMAINDER %1$s);
                    CREATE TABLE wanted_%1$s PARTITION OF wanted_hashed FOR VALUES WITH (MODULUS 4, REMAINDER %1$s);
                    CREATE TABLE daily_%1$s PARTITION OF daily FOR VALUES IN (%1$s);
                    CREATE TABLE ascending_%1$s PARTITION OF ascending FOR VALUES IN (%1$s);
                    CREATE TABLE snapshots_%1$s PARTITION OF snapshots FOR VALUES IN (%1$s);
                    CREATE TABLE inherited_%1$s () INHERITS (inherited);
                    INSERT INTO inherited_%1$s SELECT * FROM plain WHERE k / 4096 = %1$s', i);
END LOOP; END $$;
INSERT INTO hashed TABLE plain;
INSERT INTO daily TABLE plain;
INSERT INTO ascending SELECT k, k / 4096 FROM plain;
INSERT INTO snapshots SELECT id / 4, id % 4 FROM fact;
INSERT INTO wanted_hashed TABLE wanted;
ANALYZE plain, wanted;
DO $$ BEGIN FOR i IN 0..3 LOOP
    EXECUTE format('ANALYZE hashed_%s, wanted_%1$s, daily_%1$s, ascending_%1$s, snapshots_%1$s, inherited_%1$s', i);
END LOOP; END $$;

CREATE FUNCTION narrow(factor float8, probed text, other text, OUT inner_join text, OUT semi_join text)
LANGUAGE sql AS $$
    SELECT within(factor, format('SELECT * FROM %s p JOIN %s USING (k) WHERE %s', probed, other, probe)),
           within(factor, format('SELECT * FROM %s p WHERE k IN (SELECT k FROM %s) AND %s', probed, other, probe))
    FROM format('(SELECT bloom_agg(k, 0.04) FROM %s WHERE k <= 1600) @> p.k', other) probe
$$;
CREATE VIEW narrow_joins AS
SELECT probed, other, narrow.*
FROM unnest('{plain,hashed,daily,ascending,snapshots,inherited}'::text[]) probed,
     unnest('{wanted,wanted_hashed}'::text[]) other, narrow(2, probed, other)
ORDER BY 1, 2;

-- First only the partitions have statistics, as autovacuum leaves them, and then their parents too.
-- Without the parent's, "daily" is taken to have the same keys in each partition, like "snapshots".
SELECT * FROM narrow_joins WHERE probed <> 'daily';
SELECT * FROM narrow(4, 'daily', 'wanted');
SET enable_partitionwise_join = on;
SELECT * FROM narrow(2, 'hashed', 'wanted_hashed');
RESET enable_partitionwise_join;
ANALYZE hashed, daily, ascending, snapshots, inherited, wanted_hashed;
TABLE narrow_joins;
SET enable_partitionwise_join = on;
SELECT * FROM narrow(2, 'hashed', 'wanted_hashed');
RESET enable_partitionwise_join;

-- Every false positive finds a partner if the other side has every key.
SELECT * FROM narrow(2, 'hashed', '(SELECT id AS k FROM fact) every_key');

-- The corrected estimate holds in a larger join, whichever tables the planner joins first.
SELECT within(2, $$SELECT * FROM hashed p JOIN wanted USING (k) JOIN dim_b ON b = day
                   WHERE (SELECT bloom_agg(k, 0.04) FROM wanted WHERE k <= 1600) @> p.k$$);

-- The planner's knowledge of a key that is common on both sides is kept.
CREATE TABLE lopsided AS SELECT CASE WHEN i <= 10 THEN 0 ELSE i END AS k FROM generate_series(1, 500) i;
INSERT INTO hashed SELECT 0, 0 FROM fact;
ANALYZE hashed, lopsided;
SELECT within(3, format('SELECT * FROM hashed p JOIN lopsided USING (k) WHERE %L::bloom @> p.k',
                        (SELECT bloom_agg(k) FROM lopsided)));

-- The genetic search, which frees its memory after each try, corrects joins too.
SET geqo_threshold = 2;
SELECT within(3, $$WITH one AS (SELECT bloom_agg(k, 0.05) AS f FROM few)
                   SELECT k FROM one, by_key p JOIN few USING (k) WHERE f @> p.k$$);
RESET geqo_threshold;
