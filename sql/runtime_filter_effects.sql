-- With runtime filters, volatile functions see the same rows, and no new error is raised.
\i test/sql/runtime_helpers.sql
SET join_collapse_limit = 1;

-- Keeps a digest of its arguments, in order, in a sequence, which no rollback undoes.
CREATE SEQUENCE calls MINVALUE 0;
CREATE FUNCTION seen(n integer) RETURNS integer LANGUAGE plpgsql VOLATILE AS $$
BEGIN
    PERFORM setval('calls', (currval('calls') * 31 + coalesce(n, 7) + 1) % 1000000007);
    RETURN n;
END $$;

CREATE FUNCTION calls_of(query text, filters boolean) RETURNS text LANGUAGE sql AS $$
    SELECT setval('calls', 0);
    SELECT outcome(digest(query), filters) || ' ' || currval('calls');
$$;

SELECT label, off NOT LIKE '% 0' AND off NOT LIKE 'error%' AS called, off = forced AS same FROM (VALUES
    ('the probe key', 'SELECT f.id FROM fact f JOIN dim d ON d.k = seen(f.k)'),
    ('one of two keys', 'SELECT f.id FROM fact f JOIN dim d ON d.k = f.k AND d.j = seen(f.j)'),
    ('a subplan in one of two keys',
     'SELECT f.id FROM fact f JOIN dim d ON d.k = f.k AND d.j = (SELECT seen(f.j))'),
    ('the build key', 'SELECT f.id FROM fact f JOIN dim d ON seen(d.k) = f.k'),
    ('the scan''s condition', 'SELECT f.id FROM fact f JOIN dim d ON d.k = f.k WHERE seen(f.id) > 0'),
    ('both scans'' conditions',
     'SELECT f.id FROM fact f JOIN dim d ON d.k = f.k WHERE seen(f.id) > 0 AND seen(d.j) < 9'),
    ('the build side''s condition', 'SELECT f.id FROM fact f JOIN dim d ON d.k = f.k WHERE seen(d.j) < 9'),
    ('the build side''s condition, with no probe rows',
     'SELECT f.id FROM fact f JOIN dim d ON d.k = f.k WHERE seen(d.j) < 9 AND f.id + 0 < 0
      UNION ALL SELECT seen(1)'),
    ('a lower build side''s condition, with no row that joins',
     'SELECT f.id FROM fact f JOIN mid m ON m.k = f.k JOIN dim d ON d.k = f.k
      WHERE seen(m.j) < 99 AND d.j = 5'),
    ('the join''s condition', 'SELECT f.id FROM fact f JOIN dim d ON d.k = f.k AND seen(f.id + d.j) > 0'),
    ('a lower join''s condition',
     'SELECT f.id FROM fact f JOIN mid m ON m.k = f.k AND seen(f.id + m.j) > 0 JOIN dim d ON d.k = f.k'),
    ('a subquery''s output', 'SELECT s.* FROM (SELECT k, seen(id) FROM fact) s JOIN dim d ON d.k = s.k'),
    ('a subquery''s key', 'SELECT s.* FROM (SELECT seen(k) AS k FROM fact) s JOIN dim d ON d.k = s.k'),
    ('an aggregate''s argument',
     'SELECT s.* FROM (SELECT k, sum(seen(id)) FROM fact GROUP BY k) s JOIN dim d ON d.k = s.k'),
    ('an aggregate''s FILTER',
     'SELECT s.* FROM (SELECT k, count(*) FILTER (WHERE seen(id) > 9) FROM fact GROUP BY k) s
      JOIN dim d ON d.k = s.k'),
    ('HAVING', 'SELECT s.* FROM (SELECT k FROM fact GROUP BY k HAVING seen(min(id)) > 0) s
                JOIN dim d ON d.k = s.k'),
    ('a window''s argument',
     'SELECT s.* FROM (SELECT k, sum(seen(id)) OVER (PARTITION BY k) FROM fact) s JOIN dim d ON d.k = s.k'),
    ('a subplan of the scan',
     'SELECT f.id FROM fact f JOIN dim d ON d.k = f.k WHERE (SELECT seen(f.id)) > 0'),
    ('a lateral function',
     'SELECT f.id FROM fact f CROSS JOIN seen(f.id) s JOIN dim d ON d.k = f.k WHERE s > 0'),
    ('a lateral subquery',
     'SELECT f.id FROM fact f CROSS JOIN LATERAL (SELECT seen(f.id) OFFSET 0) s JOIN dim d ON d.k = f.k'),
    ('a CTE read in part',
     'WITH c AS (SELECT k, seen(id) FROM fact) SELECT c.* FROM c JOIN dim d ON d.k = c.k LIMIT 3'),
    ('a round without matches, then one without keys',
     'SELECT (SELECT count(*) FROM fact f JOIN dim d ON d.k = f.k WHERE seen(f.id) > 0 AND d.j = n)
      FROM unnest(ARRAY[3, 5, 9]) n'),
    ('under LIMIT', 'SELECT f.id FROM fact f JOIN dim d ON d.k = f.k WHERE seen(f.id) > 0 LIMIT 3')
) AS cases (label, query), calls_of(query, false) AS off, calls_of(query, true) AS forced;

-- An aggregate's own functions may be volatile, though the catalog calls every aggregate immutable.
CREATE FUNCTION add_seen(integer, integer) RETURNS integer LANGUAGE sql VOLATILE RETURN $1 + seen($2);
CREATE AGGREGATE sum_seen(integer) (SFUNC = add_seen, STYPE = integer, INITCOND = 0);
SELECT calls_of(query, false) = calls_of(query, true) AS same FROM (VALUES
    ('SELECT s.* FROM (SELECT k, sum_seen(id) FROM fact GROUP BY k) s JOIN dim d ON d.k = s.k')
) AS cases (query);

-- Each key fails on rows that never reach its join.
CREATE TABLE notes AS
SELECT id, k, CASE WHEN k % 2 = 0 THEN k::text ELSE 'none' END AS body,
       CASE WHEN k % 2 = 0 THEN k ELSE 1::int8 << 40 END AS big FROM fact;
ANALYZE notes;
SELECT label, rows, same FROM compare_each(
    'after the scan''s condition',
    $$SELECT n.id FROM notes n JOIN dim d ON d.k = n.body::integer WHERE n.body <> 'none'$$,
    'after a lower join',
    'SELECT n.id FROM notes n JOIN mid m ON m.k = n.k JOIN dim d ON d.k = n.body::integer',
    'a narrowing cast after a lower join',
    'SELECT n.id FROM notes n JOIN mid m ON m.k = n.k JOIN dim d ON d.k = n.big::integer',
    'a division after a lower join',
    'SELECT f.id FROM fact f JOIN mid m ON m.k = f.k JOIN dim d ON d.k = 30 / (f.k - 1)',
    'a division on an equal column',
    'SELECT f.id FROM fact f JOIN mid m ON m.k = f.k JOIN dim d ON d.k = -300 / (f.k - 100)',
    'after HAVING',
    'SELECT s.k FROM (SELECT k FROM fact GROUP BY k HAVING min(id) > 1) s JOIN dim d ON d.k = 30 / (s.k - 1)',
    'a subquery''s output after its condition',
    $$SELECT s.* FROM (SELECT body::integer AS k FROM notes WHERE body <> 'none' OFFSET 0) s
      JOIN dim d ON d.k = s.k$$,
    'a build side that no probe row asks for',
    'SELECT f.id FROM fact f JOIN dim d ON 1 / d.j = f.k WHERE f.id + 0 < 0 AND f.k + 0 IS NOT NULL',
    'after the first of two keys',
    'SELECT f.id FROM fact f JOIN dim d ON d.k = f.k AND d.j = 30 / coalesce(f.k + 1, 0)');

-- Every row of skewed has a partner in mid. Its first rows all match dim too, so its filter is
-- abandoned, while mid's is not. That must not bring rows without a partner, or parts of groups, to
-- what would fail on them.
CREATE TABLE skewed AS
SELECT i AS id, CASE WHEN i <= 3000 THEN 10 ELSE i % 50 * 2 END AS k FROM generate_series(1, 20000) i;
ANALYZE skewed;
CREATE FUNCTION at_least_340(bigint) RETURNS bigint LANGUAGE sql IMMUTABLE RETURN $1 / ($1 >= 340)::integer;
CREATE AGGREGATE fussy_count(*) (SFUNC = int8inc, STYPE = bigint, INITCOND = 0, FINALFUNC = at_least_340);
SET bloomtype.debug_force_runtime_filters = off;
SELECT label, rows, same FROM (VALUES
    ('an output',
     'SELECT f.k, 1 / (m.j IS NOT NULL)::integer FROM skewed f LEFT JOIN mid m ON m.k = f.k OFFSET 0'),
    ('an aggregate''s argument',
     'SELECT f.k, sum(1 / (m.j IS NOT NULL)::integer) FROM skewed f LEFT JOIN mid m ON m.k = f.k GROUP BY 1'),
    ('an aggregate that takes no NULL',
     'SELECT f.k, json_object_agg(m.j, 1) FROM skewed f LEFT JOIN mid m ON m.k = f.k GROUP BY 1'),
    ('HAVING', 'SELECT k FROM skewed GROUP BY k HAVING at_least_340(count(*)) > 0'),
    ('a final function', 'SELECT k, fussy_count(*) FROM skewed GROUP BY k')
) AS cases (label, subquery), compare(format('SELECT s.* FROM (%s) s JOIN dim d ON d.k = s.k', subquery));
SET bloomtype.debug_force_runtime_filters = on;

-- A join with no build rows reads one probe row, so it never comes to the second, which fails.
SELECT rows, same FROM compare(
    'SELECT s.k FROM (SELECT k FROM generate_series(1, 1000) k WHERE 1 / (k - 2) <> 7) s
     JOIN mid m ON m.k = s.k AND m.j + 0 > 99 JOIN (SELECT k FROM dim) d ON d.k = s.k');

-- Having had probe rows, a join builds first in its next round, and reads none if it has no keys.
SELECT rows, same FROM compare(
    'SELECT (SELECT count(*) FROM fact f JOIN dim d ON d.k = f.k WHERE f.id / (n - 9) <= 0 AND d.j = n)
     FROM unnest(ARRAY[3, 5, 9]) n');

-- A hash function of the user's may fail too.
CREATE TYPE boxed AS (n integer);
CREATE FUNCTION fussy_hash(boxed) RETURNS integer LANGUAGE sql IMMUTABLE STRICT RETURN 100 / ($1.n - 1);
CREATE FUNCTION boxed_eq(boxed, boxed) RETURNS boolean LANGUAGE plpgsql IMMUTABLE STRICT
AS 'BEGIN RETURN $1.n = $2.n; END';
CREATE OPERATOR === (FUNCTION = boxed_eq, LEFTARG = boxed, RIGHTARG = boxed, COMMUTATOR = ===, HASHES);
CREATE OPERATOR CLASS boxed_ops FOR TYPE boxed USING hash AS OPERATOR 1 ===, FUNCTION 1 fussy_hash;
CREATE TABLE boxes AS SELECT id, k, ROW(k)::boxed AS b FROM fact WHERE k IS NOT NULL;
CREATE TABLE wanted AS SELECT ROW(10)::boxed AS b;
ANALYZE boxes, wanted;
SELECT label, rows, same FROM compare_each(
    'after the scan''s condition', 'SELECT x.id FROM boxes x JOIN wanted w ON w.b === x.b WHERE x.k <> 1',
    'after a lower join', 'SELECT x.id FROM boxes x JOIN mid m ON m.k = x.k JOIN wanted w ON w.b === x.b');

-- The same rows are locked. A lock shows in xmax.
CREATE FUNCTION locked(query text, filters boolean) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('bloomtype.enable_runtime_filters', filters::text, true);
    CREATE TABLE fresh AS TABLE fact;
    ANALYZE fresh;
    EXECUTE query;
    RETURN (SELECT count(*) FROM fresh WHERE xmax <> 0);
END $$;
CREATE FUNCTION locks(query text, OUT off text, OUT forced text) LANGUAGE sql AS $$
    SELECT outcome(format('SELECT locked(%L, false)', query), false),
           outcome(format('SELECT locked(%L, true)', query), true)
$$;
SELECT * FROM locks('SELECT FROM fresh f JOIN dim d ON d.k = f.k FOR UPDATE OF f');
SELECT * FROM locks('SELECT FROM (SELECT * FROM fresh FOR UPDATE) f JOIN dim d ON d.k = f.k');
SELECT * FROM locks('WITH f AS (SELECT * FROM fresh FOR SHARE) SELECT FROM f JOIN dim d ON d.k = f.k');
SELECT * FROM locks('SELECT FROM fact f CROSS JOIN LATERAL (SELECT FROM fresh WHERE id = f.id FOR SHARE) l
                     JOIN dim d ON d.k = f.k WHERE f.id < 200');
SELECT * FROM locks('SELECT FROM fact f JOIN dim d ON d.k = f.k
                     WHERE f.id < 200 AND (SELECT true FROM fresh WHERE id = f.id FOR SHARE)');
