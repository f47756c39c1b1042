-- A long list of keys that is no constant is not gone through for each row.
SET max_parallel_workers_per_gather = 0;
SET jit = off;
SET plan_cache_mode = force_generic_plan;

-- This equality counts its calls.
CREATE SEQUENCE comparisons;
CREATE FUNCTION counted_equal(integer, integer) RETURNS boolean IMMUTABLE STRICT LANGUAGE plpgsql
	AS $$BEGIN RETURN nextval('comparisons') > 0 AND $1 = $2; END$$;
CREATE OPERATOR === (LEFTARG = integer, RIGHTARG = integer, FUNCTION = counted_equal, RESTRICT = eqsel, HASHES);
CREATE OPERATOR CLASS counted_ops FOR TYPE integer USING hash AS OPERATOR 1 ===, FUNCTION 1 hashint4(integer);
CREATE OPERATOR CLASS counted_ops FOR TYPE integer USING bloomtype AS
	OPERATOR 1 ===, FUNCTION 1 hashint4extended(integer, bigint);

CREATE TABLE listed WITH (fillfactor = 10) AS
SELECT n, n AS counted, nullif(n % 4000, 7) AS k, (n % 4000)::bigint AS big, 'k' || n % 4000 AS word,
	repeat('x', 60) AS pad
FROM generate_series(1, 12000) n;
CREATE INDEX ON listed USING bloomtype (counted counted_ops);
CREATE INDEX ON listed USING bloomtype (k);
CREATE INDEX ON listed USING bloomtype (big);
CREATE INDEX ON listed USING bloomtype (upper(word));
ANALYZE listed;

CREATE FUNCTION numbers(low integer, high integer, step integer DEFAULT 1) RETURNS integer[] STABLE
	RETURN ARRAY(SELECT generate_series(low, high, step));

-- The first value of a query, with only one kind of scan enabled.
CREATE FUNCTION with_only(kind text, query text) RETURNS text LANGUAGE plpgsql
SET enable_seqscan = off SET enable_indexscan = off SET enable_bitmapscan = off SET work_mem = '64kB' AS $$
DECLARE
	result text;
BEGIN
	PERFORM set_config('enable_' || kind, 'on', true);
	EXECUTE query INTO result;
	RETURN result;
END $$;

-- Going through the list would take 500 comparisons for each row.
CREATE FUNCTION work(kind text, query text, OUT rows integer, OUT is_linear boolean) LANGUAGE plpgsql AS $$
DECLARE
	before bigint := nextval('comparisons');
BEGIN
	rows := with_only(kind, query);
	is_linear := nextval('comparisons') - before BETWEEN rows AND 30 * rows;
END $$;
PREPARE by_parameter (integer[]) AS SELECT count(*) FROM listed WHERE counted === ANY ($1);
SELECT label, kind, result.* FROM (VALUES
	('subquery', 'SELECT count(*) FROM listed WHERE counted === ANY (ARRAY(SELECT generate_series(1, 1000)))'),
	('parameter', 'EXECUTE by_parameter(numbers(1, 1000))'),
	('each pass', 'SELECT sum((SELECT count(*) FROM listed WHERE counted === ANY (numbers(i, i + 999))))
	               FROM generate_series(1, 3000, 1000) i')) cases (label, query),
	unnest('{indexscan, bitmapscan}'::text[]) kind, work(kind, query) result;

-- A list of every sixth key has a row on each page, and so makes the bitmap lossy.
SELECT label, scanned, scanned = with_only('indexscan', query) AND scanned = with_only('bitmapscan', query) AS same
FROM (VALUES
	('NULLs and repeats', 'k = ANY ((SELECT numbers(1, 99) || NULL::integer || numbers(50, 150))::integer[])'),
	('lossy', 'k = ANY (ARRAY(SELECT generate_series(1, 4000, 6)))'),
	('narrower keys', 'big = ANY (ARRAY(SELECT generate_series(1, 4000, 6)))'),
	('wider keys', 'k = ANY (ARRAY(SELECT generate_series(1, 4000, 6) UNION ALL SELECT 4294967298))'),
	('narrower constants', format('big = ANY (%L::smallint[])', numbers(1, 4000, 6))),
	('text', $$upper(word) = ANY (ARRAY(SELECT 'K' || generate_series(1, 4000, 6)))$$),
	('two lists', 'k = ANY (ARRAY(SELECT generate_series(1, 900, 2))) AND big = ANY (ARRAY(SELECT generate_series(1, 900, 3)))'),
	('either list', 'k = ANY (ARRAY(SELECT generate_series(1, 4000, 12))) OR big = ANY (ARRAY(SELECT generate_series(2, 4000, 12)))'),
	('a null list', 'k = ANY ((SELECT NULL::integer[])::integer[]) OR big = ANY (ARRAY(SELECT generate_series(1, 99)))')
) cases (label, test), format('SELECT count(*) || '' '' || sum(n) FROM listed WHERE %s', test) query,
	with_only('seqscan', query) scanned;

-- Each pass has a list of its own, which may be short or null.
SELECT kind, with_only(kind, $$
	SELECT array_agg((SELECT sum(n) FROM listed WHERE k = ANY (list)))
	FROM (VALUES (numbers(11, 110)), (numbers(211, 310)), (numbers(401, 410)), (NULL), (numbers(511, 610))) v (list)$$)
FROM unnest('{seqscan, indexscan, bitmapscan}'::text[]) kind;

-- A cursor may call the functions that the user who opened it could, whoever reads it.
CREATE FUNCTION private_numbers() RETURNS integer[] STABLE LANGUAGE plpgsql AS 'BEGIN RETURN numbers(1, 100); END';
REVOKE EXECUTE ON FUNCTION private_numbers, counted_equal FROM PUBLIC;
GRANT USAGE ON SEQUENCE comparisons TO PUBLIC;
BEGIN;
CREATE ROLE regress_list_reader;
SET LOCAL enable_seqscan = off;
DECLARE opened CURSOR FOR SELECT count(*) FROM listed WHERE counted === ANY (private_numbers());
SET LOCAL ROLE regress_list_reader;
FETCH opened;
ROLLBACK;

-- Another index's list may be of ranges whose bounds have no hash function.
CREATE TYPE prices AS RANGE (subtype = money);
CREATE TABLE priced AS SELECT n, prices(n::money, NULL) AS price FROM generate_series(1, 1000) n;
CREATE INDEX ON priced USING bloomtype (n);
CREATE INDEX ON priced (price);
SELECT kind, with_only(kind, $$
	SELECT count(*) FROM priced
	WHERE n = ANY (numbers(101, 200)) OR price = ANY (ARRAY(SELECT prices(generate_series(1, 50)::money, NULL)))$$)
FROM unnest('{seqscan, bitmapscan}'::text[]) kind;

-- An OR's arm may be an AND, as that of a partial index is.
DROP INDEX listed_counted_idx;
CREATE INDEX ON listed USING bloomtype (counted counted_ops) WHERE n > 0;
PREPARE in_arm (integer[]) AS SELECT count(*) FROM listed WHERE (n > 0 AND counted === ANY ($1)) OR big = -1;
SELECT string_agg(i::text, ', ') AS keys FROM generate_series(1, 199) i \gset
PREPARE spelled_out (integer) AS SELECT count(*) FROM listed WHERE (n > 0 AND counted === ANY (ARRAY[:keys, $1])) OR big = -1;
SELECT label, result.* FROM (VALUES
	('subquery', 'SELECT count(*) FROM listed WHERE (n > 0 AND counted === ANY (ARRAY(SELECT generate_series(1, 1000)))) OR big = -1'),
	('parameter', 'EXECUTE in_arm(numbers(1, 1000))'),
	('parameters', 'EXECUTE spelled_out(1000)')) cases (label, query), work('bitmapscan', query) result;

-- Floats of two widths, and names with text, compare as they do unhashed. No key is rounded or cut short.
CREATE TABLE paired AS
SELECT x::real AS narrow, x AS wide, x::text::name AS name, x::text AS word
FROM (SELECT generate_series(1, 400) / 10::float8 UNION ALL VALUES ('-0'::float8), (-'NaN'::float8)) v (x);
INSERT INTO paired (name, word) VALUES (repeat('x', 63), repeat('x', 64));
CREATE INDEX ON paired USING bloomtype (narrow, wide, name, word);
SELECT label, scanned, scanned = with_only('indexscan', query) AND scanned = with_only('bitmapscan', query) AS same
FROM (VALUES
	('real', $$narrow = ANY (ARRAY(SELECT wide FROM paired WHERE wide BETWEEN 0.1 AND 40) || '{0, NaN}')$$),
	('double precision', $$wide = ANY (ARRAY(SELECT narrow FROM paired WHERE wide BETWEEN 0.1 AND 40) || '{0, NaN}')$$),
	('name', 'name = ANY (ARRAY(SELECT word COLLATE "C" FROM paired))'),
	('text', 'word = ANY (ARRAY(SELECT name FROM paired) COLLATE "default")')
) cases (label, test), format('SELECT count(*) FROM paired WHERE %s', test) query, with_only('seqscan', query) scanned;
