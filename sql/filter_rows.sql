-- Row keys: field by field, and a NULL field is a value.
\i test/sql/filter_helpers.sql

CREATE TYPE pair AS (id bigint, name varchar);
CREATE DOMAIN checked_pair AS pair CHECK ((VALUE).id > 0);
CREATE DOMAIN id AS int;
CREATE TABLE people (id int, dropped jsonb, name text);
INSERT INTO people VALUES (1, '1', 'a'), (2, '2', NULL), (NULL, '3', NULL), (4, '4', repeat('long', 100000));
ALTER TABLE people DROP dropped;
CALL run_per_type('CREATE TABLE T_of AS SELECT T_agg(people, 1e-9) AS f FROM people');

SELECT * FROM per_type(
	$$(T_info(f)).key_family FROM T_of$$,
	$$bool_and(f @> people AND f @> ROW(id, name)) FROM T_of, people$$,
	$$f = (SELECT T_build(array_agg(ROW(id, name)::pair), 1e-9) FROM people) FROM T_of$$,
	$$f @> ROW(1.00, 'a'::name), f @> ROW(1::id, 'a'), f @> ROW('1', 'a') FROM T_of$$,
	$$f @> ROW(1, 'a')::checked_pair FROM T_of$$,
	$$f @> ROW(2, NULL), f @> ROW(NULL, NULL), f @> ROW(NULL::int, NULL::text) FROM T_of$$,
	$$f @> ROW(2, ''), f @> ROW(1, NULL), f @> ROW(0, NULL), f @> ROW(1, 'a ') FROM T_of$$,
	$$f @> NULL::pair FROM T_of$$,
	$$f::text::T = f FROM T_of$$,
	$$T_add(T_empty(key_type => 'checked_pair'), ROW('7', 'x')) @> ROW(7, 'x')$$,
	$$T_contains_each(f, ARRAY[ROW(1, 'a'::text), NULL, ROW(3, 'a'::text)]) FROM T_of$$);

-- Fields do not run together, and follow their families' rules.
SELECT * FROM per_type(
	$$T_build(ARRAY[ROW('ab', 'c')], 1e-9) @> ROW('a', 'bc')$$,
	$$T_build(ARRAY[ROW(1, NULL::int)], 1e-9) @> ROW(NULL::int, 1)$$,
	$$T_agg(ROW(0::real, 'a'::char(4), '10/8'::cidr)) @> ROW('-0'::real, 'a'::char, '10.0.0.0/8'::inet)$$,
	$$T_agg(ROW(date '2024-03-01', true)) @> ROW('2024-03-01', 'yes')$$,
	$$T_agg(ROW(NULL::bytea)) @> ROW(NULL)$$,
	$$T_agg(ROW())::text::T @> ROW()$$);

-- Rows of type record may change their types from one row to the next.
CREATE FUNCTION varying(n int) RETURNS record LANGUAGE plpgsql AS $$
BEGIN
	IF n % 2 = 0 THEN
		RETURN ROW(n::int2, n::text::name);
	ELSIF n < 100 THEN
		RETURN ROW(n::numeric(9, 2), n::text);
	END IF;
	RETURN ROW(n::real, n::text);
END $$;
SELECT * FROM per_type(
	$$T_agg(varying(n)) = T_agg(ROW(n, n::text)) FROM generate_series(1, 99) n$$,
	$$T_agg(varying(n)) FROM generate_series(1, 101) n$$);

CREATE FUNCTION wide_row(fields int) RETURNS text RETURN 'ROW(' || array_to_string(ints(1, fields), ', ') || ')';
SELECT * FROM per_type(
	$$f @> 1 FROM T_of$$,
	$$f @> ROW(1) FROM T_of$$,
	$$f @> ROW(1, 'a', 2) FROM T_of$$,
	$$f @> ROW(1, 2) FROM T_of$$,
	$$f @> ROW(1, NULL::int) FROM T_of$$,
	$$T_build(ARRAY[1]) @> ROW(1)$$,
	$$T_build(ARRAY[1]) @> ROW()$$,
	$$T_agg(ROW('a'::bytea)) @> ROW('a')$$,
	$$T_agg(ROW(date '2024-03-01')) @> ROW('03/01/2024')$$,
	$$T_agg(ROW(1, ROW(2, 3)))$$,
	format('T_agg(%s)::text::T @> %1$s', wide_row(64)),
	format('T_agg(%s) @> %s', wide_row(64), wide_row(65)),
	format('T_agg(%s)', wide_row(65)));
SELECT f @> ROW(1, 2) FROM bloom_of;
SELECT bloom_agg(ROW(1, ROW(2, 3)));

-- A column that was added with a default is a field, though old rows do not store it.
ALTER TABLE people ADD active boolean DEFAULT true;
SELECT * FROM per_type($$T_agg(people) = T_agg(ROW(id, name, true)) FROM people$$);
