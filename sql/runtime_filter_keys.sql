-- Keys that a join finds equal pass its runtime filter, however they differ in type or in bytes.
\i test/sql/runtime_helpers.sql

-- Joins the probe values, each 300 times over, to the build values. The last probe value of each case
-- matches nothing, so the filter has rows to remove.
CREATE FUNCTION join_values(probe_type text, probes text[], build_type text, builds text[],
                            OUT matches bigint, OUT same boolean, OUT filtered boolean)
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE TABLE probe AS SELECT v::%s AS k FROM generate_series(1, 300) i, unnest($1) v
                    ORDER BY i', probe_type) USING probes;
    EXECUTE format('CREATE TABLE build AS SELECT v::%s AS k FROM unnest($1) v', build_type) USING builds;
    ANALYZE probe, build;
    SELECT c.rows::bigint / 300, c.same, c.filtered IS NOT NULL INTO matches, same, filtered
    FROM compare('SELECT p.k FROM probe p WHERE EXISTS (SELECT FROM build b WHERE b.k = p.k)') c;
    DROP TABLE probe, build;
END $$;

CREATE DOMAIN whole AS integer;
CREATE TYPE mood AS ENUM ('sad', 'calm', 'glad');
ALTER TYPE mood ADD VALUE 'tired' BEFORE 'calm';
CREATE TYPE pair AS (n numeric, t text);

SELECT probe_type, build_type, joined.* FROM (VALUES
    ('int2', '{-32768, -1, 32767, 5}'::text[], 'int8', '{-32768, -1, 32767, 65541}'::text[]),
    ('int8', '{-1, 7, 4294967303}', 'int4', '{-1, 7}'),
    ('int4', '{-2147483648, 2147483647, 0}', 'int8', '{-2147483648, 2147483647, 4294967296}'),
    ('int8', '{-9223372036854775808, 9223372036854775807, 0}',
     'int8', '{-9223372036854775808, 9223372036854775807}'),
    ('int8', '{9223372036854775806, 9223372036854775807, -9223372036854775808}',
     'int8', '{9223372036854775806, 9223372036854775807}'),
    ('int8', '{-9223372036854775808, -9223372036854775807, 9223372036854775807}',
     'int8', '{-9223372036854775808, -9223372036854775807}'),
    ('whole', '{1, 2, 3}', 'int2', '{1, 2}'),
    ('oid', '{4294967295, 2147483648, 1}', 'oid', '{4294967295, 2147483648}'),
    ('int4', '{-1, 5, 6}', 'oid', '{4294967295, 5}'),
    ('"char"', '{a, b, c}', '"char"', '{a, b}'),
    ('bool', '{t, f}', 'bool', '{t}'),
    ('float8', '{-0, NaN, -NaN, Infinity, 1}', 'float8', '{0, NaN, Infinity}'),
    ('float4', '{-0, NaN, 0.5, 0.1}', 'float8', '{0, NaN, 0.5, 0.1}'),
    ('int8', '{9007199254740992, 9007199254740993, 1}', 'float8', '{9007199254740992}'),
    ('numeric', '{0.1, 0.10000000000000000001, 0.2}', 'float8', '{0.1}'),
    ('numeric', '{1.0, 1.000, 1e3, -0.0, NaN, 1.5}', 'numeric', '{1, 1000.00, 0, NaN}'),
    ('numeric', '{2.0, 2.4}', 'int4', '{2}'),
    ('char(6)', '{a, "a  ", "", b}', 'char(2)', '{"a ", " "}'),
    ('char(6)', '{a, "a  ", b}', 'text', '{a, "b "}'),
    ('varchar', '{"a ", a, b}', 'char(3)', '{a}'),
    ('name', '{a, "", b}', 'text', '{a, ""}'),
    ('text', ARRAY[repeat('long', 9000), 'a', 'b'], 'varchar', ARRAY[repeat('long', 9000), 'a']),
    ('bytea', ARRAY['\x', '\x00', '\x0000'], 'bytea', ARRAY['\x', '\x00']),
    ('interval', '{1 day, 30 days, 360 days, 25 hours}', 'interval', '{24 hours, 1 mon, 1 year}'),
    ('date', '{infinity, -infinity, 1999-12-31, 2000-01-02}', 'date', '{infinity, -infinity, 1999-12-31}'),
    ('timestamptz', '{2020-01-01 12:00+02, infinity, 2020-01-01 12:00+00}',
     'timestamptz', '{2020-01-01 10:00+00, infinity}'),
    ('time', '{24:00, 12:00, 00:00}', 'time', '{24:00, 12:00}'),
    ('timetz', '{12:00+02, 10:00+00}', 'timetz', '{12:00+02}'),
    ('uuid', ARRAY[md5('a'), md5('b')], 'uuid', ARRAY[md5('a')]),
    ('inet', '{10.0.0.0/8, 10.0.0.1/8}', 'cidr', '{10.0.0.0/8}'),
    ('mood', '{tired, glad, calm}', 'mood', '{tired, glad}'),
    ('jsonb', ARRAY['{"a": 1.0, "b": 2}', '[]'], 'jsonb', ARRAY['{"b": 2, "a": 1}']),
    ('numeric[]', ARRAY['{1.0, NULL}', '{}', '{1}'], 'numeric[]', ARRAY['{1, NULL}', '{}']),
    ('numrange', ARRAY['[1.0, 2)', '(1, 1)', '[1, 2]'], 'numrange', ARRAY['[1, 2.00)', 'empty']),
    ('pair', ARRAY['(1.0,a)', '(,)', '(1,b)'], 'pair', ARRAY['(1,a)', '(,)']),
    ('bitset', ARRAY['{1, 2, 3}', '{1}'], 'bitset', ARRAY['{1..3}'])
) AS cases (probe_type, probes, build_type, builds),
  join_values(probe_type, probes, build_type, builds) AS joined;

-- An operator of the user's decides what is equal, even among integers.
CREATE FUNCTION same_digit(integer, integer) RETURNS boolean LANGUAGE plpgsql IMMUTABLE STRICT
AS 'BEGIN RETURN $1 % 10 = $2 % 10; END';
CREATE FUNCTION hash_digit(integer) RETURNS integer LANGUAGE sql IMMUTABLE STRICT RETURN $1 % 10;
CREATE OPERATOR === (FUNCTION = same_digit, LEFTARG = integer, RIGHTARG = integer,
                     COMMUTATOR = ===, HASHES);
CREATE OPERATOR CLASS digit_ops FOR TYPE integer USING hash AS OPERATOR 1 ===, FUNCTION 1 hash_digit;
SET join_collapse_limit = 1;
SELECT * FROM compare('SELECT f.id FROM fact f JOIN dim d ON d.k === f.k');
SELECT rows, same FROM compare(
    'SELECT f.id FROM fact f JOIN mid m ON m.k === f.k JOIN dim d ON d.k = f.k');

-- One that is not strict may match NULL.
CREATE FUNCTION null_safe(integer, integer) RETURNS boolean LANGUAGE plpgsql IMMUTABLE
AS 'BEGIN RETURN $1 IS NOT DISTINCT FROM $2; END';
CREATE OPERATOR <=> (FUNCTION = null_safe, LEFTARG = integer, RIGHTARG = integer,
                     COMMUTATOR = <=>, HASHES);
CREATE OPERATOR CLASS null_safe_ops FOR TYPE integer USING hash AS OPERATOR 1 <=>, FUNCTION 1 hashint4;
SELECT label, rows, same FROM compare_each(
    'NULL matches', 'SELECT f.id FROM fact f JOIN dim d ON d.k <=> f.k',
    'above an outer join',
    'SELECT f.id FROM fact f LEFT JOIN mid m ON m.k = f.k JOIN dim d ON d.k <=> m.k');

-- A lower join or a group may find values equal that the key of an upper join tells apart.
CREATE TABLE plain AS SELECT id, (id % 100)::numeric AS n, (id % 100 - 3)::float8 AS x FROM fact;
CREATE TABLE scaled AS SELECT k::numeric(9, 2) AS n, -(3 - k::float8) AS x FROM generate_series(0, 99) k;
ANALYZE plain, scaled;
-- A hashed group has the key of its first row.
SET enable_sort = off;
SELECT label, rows, same FROM compare_each(
    'the text of an equal numeric',
    'SELECT p.id FROM plain p JOIN scaled s ON s.n = p.n JOIN dim d ON d.k::text = p.n::text',
    'the text of a zero',
    'SELECT p.id FROM plain p JOIN scaled s ON s.x = p.x JOIN dim d ON (d.k - 3)::text = p.x::text',
    'the text of a group',
    'SELECT g.* FROM (SELECT n, count(*) FROM (SELECT n FROM plain UNION ALL SELECT n FROM scaled) u
                      GROUP BY n) g JOIN dim d ON d.k::text = g.n::text',
    'the text of a window''s partition',
    'SELECT w.* FROM (SELECT n, count(*) OVER (PARTITION BY n)
                      FROM (SELECT n FROM plain UNION ALL SELECT n FROM scaled) u) w
     JOIN dim d ON d.k::text = w.n::text',
    'an equal column of another width',
    'SELECT f.id FROM fact f JOIN (SELECT k::int8 FROM mid OFFSET 0) m ON m.k = f.k
     JOIN dim d ON d.k::int2 = f.k');
RESET enable_sort;

-- Dates and truncated times go below other joins. Those that cannot be truncated raise no error there.
SET join_collapse_limit = 1;
SET timezone = 'Asia/Kathmandu';
CREATE TABLE visits AS
SELECT id, k, CASE id WHEN 1 THEN '4714-11-24 00:00+00 BC' WHEN 2 THEN '0500-03-04' WHEN 4 THEN '-infinity'
                      WHEN 6 THEN '0044-03-15 BC' WHEN 8 THEN NULL
                      ELSE timestamptz '2024-01-01' + id * interval '7 hours' END AS at
FROM fact;
CREATE TABLE months (month) AS VALUES (timestamptz '2024-03-01'), ('0500-03-01'), (NULL);
ANALYZE visits, months;
\set visits 'SELECT v.id FROM visits v JOIN mid m ON m.k = v.k JOIN months ON '
SELECT label, rows, same, plan_of(query) @? 'strict $.** ? (@."Node Type" == "Hash Join").Plans[*] ? (exists (@."Runtime Filters")).Plans[*] ? (@."Relation Name" == "visits")' AS at_scan
FROM (VALUES ('a date', :'visits' || 'v.at::date = month::date'),
             ('a month', :'visits' || $$date_trunc('Month', v.at) = month$$),
             ('no unit', :'visits' || $$date_trunc('moth', v.at) = month AND m.j < 0$$)
) AS cases (label, query), compare(query);
