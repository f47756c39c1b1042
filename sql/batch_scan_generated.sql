-- Generated queries on tables with awkward rows give the same with the batch scan as without.
\i test/sql/batch_helpers.sql

CREATE FUNCTION pick(seed text, VARIADIC choices text[]) RETURNS text LANGUAGE sql AS $$
    SELECT choices[1 + (hashtext(seed) & 2147483647) % cardinality(choices)]
$$;
CREATE DOMAIN code AS varchar(20);

-- Keys at fixed offsets, behind padding, behind NULLs and behind values of varying length.
CREATE TABLE awkward (
    flag boolean, c code, i2 int2, i8 int8, gone int4, u uuid, i4 int4, d date, m macaddr,
    s text, n numeric, ip inet, b bytea, ch char(9), f8 float8, nm name, late int8
) WITH (fillfactor = 70, autovacuum_enabled = off);
CREATE TABLE tidy (
    i2 int2, i8 int8, u uuid, i4 int4, d date, m macaddr, f8 float8, flag boolean, nm name,
    s text, c code, n numeric, ip inet, b bytea, ch char(9), late int8, added int8
);
INSERT INTO awkward
SELECT nullif(i % 7, 0) > 3, nullif(i % 301, 5), nullif(i % 211, 7), nullif(i % 503, 9), i,
       md5(nullif(i % 97, 1)::text)::uuid, nullif(i, 77), date '2020-01-01' + i % 400,
       lpad(to_hex(i % 300), 12, '0')::macaddr,
       CASE i % 101 WHEN 0 THEN repeat('compressed', 2000)
                    WHEN 1 THEN (SELECT string_agg(md5((i % 3 + j)::text), '') FROM generate_series(1, 200) j)
                    WHEN 2 THEN repeat('x', 200) WHEN 3 THEN NULL ELSE (i % 150)::text END,
       i % 333 / 2.0, '10.0.0.0'::inet + i % 250, int4send(i % 123), i % 89, i % 55 / 3.0, i % 66, i % 999
FROM generate_series(1, 1500) i;
ALTER TABLE awkward DROP gone, ADD added int8 DEFAULT 42;
INSERT INTO awkward (i4, i8, s, added) SELECT i, i % 503, i, nullif(i % 50, 0) FROM generate_series(1501, 2000) i;
INSERT INTO tidy SELECT i2, i8, u, i4, d, m, f8, flag, nm, s, c, n, ip, b, ch, late, added FROM awkward;
VACUUM ANALYZE awkward, tidy;

-- Dead rows, rows that were never committed, and HOT chains.
DELETE FROM awkward WHERE i4 % 13 = 0 OR i4 BETWEEN 300 AND 500;
UPDATE awkward SET i8 = i8 + 1 WHERE i4 % 5 = 0;
UPDATE awkward SET i8 = i8 + 1, late = NULL WHERE i4 % 10 = 0;
BEGIN;
UPDATE tidy SET i8 = 1 WHERE i4 % 3 = 0;
ROLLBACK;

-- High rates, so that false positives must agree too.
CREATE FUNCTION probe(seed text) RETURNS text LANGUAGE sql AS $$
    SELECT format(pick(seed || 'form', '%s @> a.%s', 'a.%2$s <@ %1$s'),
        CASE WHEN col IN ('i2', 'i4', 'i8', 'late', 'added') AND pick(seed || 'exact', 'y', 'n') = 'y'
             THEN format('(SELECT bitset_agg(%s) FROM tidy WHERE %s)', col, rows)
             ELSE format('(SELECT %s_agg(%s, %s) FROM tidy WHERE %s)',
                         pick(seed || 'type', 'bloom', 'cuckoo', 'counting_bloom'), col,
                         pick(seed || 'rate', '0.3', '0.01', '0.0001'), rows) END, col)
    FROM pick(seed || 'column', VARIADIC '{flag,c,i2,i8,u,i4,d,m,s,s,s,n,ip,b,ch,f8,nm,late,added}') col,
         pick(seed || 'rows', 'i4 < 60', 'i4 % 101 < 3', 'i4 % 2 = 0', 'i4 % 17 = 0', 'true', 'true', 'false',
              'true HAVING false') rows
$$;
CREATE TABLE queries AS
SELECT format(pick(i || 'statement',
           'SELECT * FROM %s a WHERE %s',
           'SELECT a.ctid, a.i4 + 1 FROM %s a WHERE %s',
           'SELECT a.i4 FROM %s a WHERE %s LIMIT 5',
           'SELECT a.i4, b.i8 FROM tidy b LEFT JOIN %s a ON a.i4 = b.i4 AND %s',
           'SELECT a.i4, b.i8 FROM %s a LEFT JOIN tidy b ON a.i4 = b.late WHERE %s',
           'SELECT b.i4 FROM tidy b WHERE NOT EXISTS (SELECT FROM %s a WHERE a.i4 = b.i4 AND %s)',
           'SELECT a.i4 FROM %s a WHERE %s FOR UPDATE',
           'UPDATE %s a SET i8 = i8 + 1, (late, added) = (SELECT a.i4, 1) WHERE %s RETURNING a.i4, a.i8, a.late',
           'DELETE FROM %s a WHERE %s RETURNING a.i4'),
       pick(i || 'table', 'awkward', 'tidy'),
       probe(i || 'first') || pick(i || 'more', '', '', ' AND a.i4 % 3 = 0', ' AND ' || probe(i || 'second'),
                                   ' AND a.i2 IN (SELECT i2 FROM tidy WHERE i4 < 99) AND ' || probe(i || 'third')))
       AS query
FROM generate_series(1, 300) i;

SET client_min_messages = error;
CREATE TABLE results AS SELECT query, c.* FROM queries, compare(query) c;
SELECT * FROM results WHERE NOT same OR batch_scans = 0 OR rows LIKE 'error%';
SELECT count(*) AS queries, count(*) FILTER (WHERE rows <> '0') > 150 AS most_have_rows FROM results;
