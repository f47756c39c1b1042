-- The keys of a join choose what a foreign scan sends. "fetched" is rounded to tens.
\i test/sql/foreign_helpers.sql

CREATE TABLE orders AS
SELECT n, n::int2 AS small, n * 1000000000::int8 AS big, n % 50 AS shop, n / 4.0 AS amount,
       lpad(to_hex(n), 32, '0')::uuid AS token, 'a"\ ,{' || n AS name, n::text::varchar(9) AS code,
       n::text::char(9) AS padded, int4send(n) AS bytes, date '2000-01-01' + n AS day,
       timestamp '2000-01-01' + n * interval '1.5 s' AS stamp, time '00:00' + n * interval '1.5 s' AS clock,
       timestamptz '2000-01-01 00:00Z' + n * interval '1.5 s' AS instant, n::float8 AS ratio
FROM generate_series(1, 4000) n;
CREATE SCHEMA extended;
CREATE SCHEMA managed;
IMPORT FOREIGN SCHEMA public LIMIT TO (orders) FROM SERVER extended INTO extended;
IMPORT FOREIGN SCHEMA public LIMIT TO (orders) FROM SERVER managed INTO managed;
CREATE TABLE few AS SELECT * FROM orders WHERE n % 200 = 7;
CREATE TABLE many AS SELECT * FROM orders WHERE n BETWEEN 1001 AND 2200;
ANALYZE orders, extended.orders, managed.orders, few, many;

-- Each type of key, in each form.
CREATE FUNCTION joined(server text, keys text, columns text) RETURNS text LANGUAGE sql
RETURN format('SELECT o.n FROM %s.orders o JOIN %s k USING (%s)', server, keys, columns);
SELECT key, bool_and(same) AS same,
       max(sent || ' ' || fetched) FILTER (WHERE label = 'few') AS few,
       max(sent || ' ' || round(fetched, -2)) FILTER (WHERE label = 'extended') AS many_extended,
       max(sent || ' ' || fetched) FILTER (WHERE label = 'managed') AS many_managed
FROM unnest('{n, small, big, amount, token, name, code, padded, bytes, day, stamp, clock, instant, ratio}'::text[])
     WITH ORDINALITY AS keys (key, place),
     sent_each('few', joined('managed', 'few', key), 'extended', joined('extended', 'many', key),
               'managed', joined('managed', 'many', key))
GROUP BY key, place ORDER BY place;

CREATE TABLE wide (n int8);
INSERT INTO wide VALUES (5), (5), (NULL), (65536 + 6), (4294967296 + 7), (-9223372036854775808);
CREATE DOMAIN whole AS integer;
CREATE FOREIGN TABLE of_domain (n whole) SERVER managed OPTIONS (table_name 'orders');
CREATE TABLE oids AS SELECT n::oid FROM many;
ANALYZE wide, of_domain, oids;
SELECT * FROM sent_each(
    'wider keys', 'SELECT o.n FROM managed.orders o JOIN wide k ON o.small = k.n',
    'narrower keys', 'SELECT o.n FROM managed.orders o JOIN few k ON o.n::int8 = k.small',
    'integers for a numeric', 'SELECT o.n FROM managed.orders o JOIN few k ON o.amount = k.n',
    'keys of another family', 'SELECT o.n FROM extended.orders o JOIN oids k ON o.n = k.n::integer',
    'a domain', 'SELECT n FROM of_domain JOIN few USING (n)',
    'two columns', joined('managed', 'few', 'shop, name'),
    'a column that cannot go, and one that can', joined('managed', 'few', 'ratio, day'),
    'an expression here', 'SELECT o.n FROM managed.orders o JOIN few k ON o.n = k.n + 1',
    'an expression there', 'SELECT o.n FROM managed.orders o JOIN few k ON o.n + 1 = k.n',
    'compared as another type', 'SELECT o.n FROM managed.orders o JOIN few k ON o.code = k.padded',
    'no keys', joined('managed', '(SELECT * FROM few WHERE n < 0)', 'n'));

-- A filter that ANALYZE shows to remove nothing is not sent. Evenly spaced keys can fool its sample.
CREATE TABLE shops AS SELECT generate_series(0, 49) AS shop;
CREATE TABLE spaced AS SELECT generate_series(0, 4000, 40) AS n;
ANALYZE shops, spaced;
SELECT * FROM sent_each(
    'every shop', joined('extended', 'shops', 'shop'),
    'half of the shops', joined('extended', '(SELECT * FROM shops WHERE shop < 25)', 'shop'),
    'the bounds of the histogram', joined('extended', 'spaced', 'n'),
    'a range that has all', joined('managed', '(SELECT n FROM many UNION ALL TABLE spaced)', 'n'));

-- What is sent stays within the setting, and the SQL has no key.
CREATE FUNCTION scan_of(query text) RETURNS jsonb LANGUAGE sql AS $$
    SELECT node FROM nodes(outcome('EXPLAIN (ANALYZE, VERBOSE, FORMAT JSON) ' || query, true)::jsonb) AS node
    WHERE node->>'Node Type' = 'Foreign Scan'
$$;
CREATE TABLE long_names AS SELECT repeat(name, 400) AS name FROM few UNION ALL SELECT name FROM few;
CREATE TABLE more AS SELECT generate_series(1, 2400) AS n;
ANALYZE long_names, more;
SELECT s->>'Sent' AS sent, (s->'Bytes Sent')::int > 65536 AS is_large, s->>'Remote SQL' AS sql
FROM scan_of(joined('extended', 'long_names', 'name')) s;
SELECT s->>'Sent' AS sent, s->>'Remote SQL' AS sql FROM scan_of(joined('extended', 'many', 'name')) s;
SET bloomtype.runtime_filter_memory = '64kB';
SELECT server, keys, s->>'Sent' AS sent, (s->'Bytes Sent')::int < 65536 AS fits
FROM (VALUES ('extended', 'long_names', 'name'), ('managed', 'long_names', 'name'), ('extended', 'many', 'n'),
             ('extended', 'more', 'n'))
     AS cases (server, keys, columns), scan_of(joined(server, keys, columns)) s;
RESET bloomtype.runtime_filter_memory;

-- Only the servers that the setting names get anything. A cached plan follows it.
SET plan_cache_mode = force_generic_plan;
PREPARE both_servers (integer) AS
SELECT count(*) FROM (TABLE extended.orders UNION ALL TABLE managed.orders) o JOIN few k USING (n) WHERE k.n < $1;
CREATE FUNCTION sent_with(names text) RETURNS text LANGUAGE sql AS $$
    SELECT set_config('bloomtype.runtime_filter_servers', names, false);
    SELECT string_agg(concat(node->>'Sent', ' ', node->'Bytes Sent'), ',')
    FROM nodes(plan_of('EXECUTE both_servers (1000)')) AS node WHERE node->>'Node Type' = 'Foreign Scan'
$$;
SELECT names, sent_with(names)
FROM unnest(ARRAY['', 'managed', 'Extended', ' extended , "managed"', 'manage, other', '"MANAGED"', '*']) names;
EXECUTE both_servers (1000);
EXECUTE both_servers (300);
SET bloomtype.runtime_filter_servers = 'extended managed';

-- A name with capitals is not folded if it is a server's own.
CREATE SERVER "Managed" FOREIGN DATA WRAPPER postgres_fdw;
SELECT sent_with('Managed');

-- A cached plan outlives neither the option nor the extension.
SET bloomtype.runtime_filter_servers = '*';
PREPARE of_many AS SELECT count(*) FROM extended.orders JOIN many USING (n);
CREATE FUNCTION form() RETURNS text LANGUAGE sql RETURN scan_of('EXECUTE of_many')->>'Sent';
SELECT form();
ALTER SERVER extended OPTIONS (DROP extensions);
SELECT form();
ALTER SERVER extended OPTIONS (ADD extensions 'bloomtype');
SELECT form();
DROP EXTENSION bloomtype;
SELECT form();
CREATE EXTENSION bloomtype SCHEMA extended;
ALTER SERVER extended OPTIONS (SET extensions 'bloomtype');
SELECT form();
