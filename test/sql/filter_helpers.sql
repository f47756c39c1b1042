\set ECHO none
-- What the regression tests of the filter types share. Each test gets a new, empty schema, because
-- "make installcheck" runs them all in one database.
SET client_min_messages = warning;
DROP SCHEMA IF EXISTS filter_test CASCADE;
RESET client_min_messages;
CREATE SCHEMA filter_test;
SET search_path = filter_test, public;
SET jit = off;
SET DateStyle = ISO;
SET TimeZone = 'UTC';
\pset null NULL
\pset footer off

-- The first row of "SELECT query", or the SQLSTATE that it raises.
CREATE FUNCTION outcome(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	first_row record;
BEGIN
	EXECUTE 'SELECT ' || query INTO STRICT first_row;
	RETURN nullif(translate(left(substr(first_row::text, 2), -1), '"', ''), '');
EXCEPTION WHEN OTHERS THEN
	RETURN 'error ' || SQLSTATE;
END $$;

CREATE FUNCTION abridged(query text) RETURNS text
	RETURN left(regexp_replace(trim(query, E' \t\n'), '\s+', ' ', 'g'), 72);

CREATE FUNCTION outcomes(VARIADIC queries text[]) RETURNS TABLE (outcome text, query text)
LANGUAGE sql AS $$ SELECT outcome(q), rtrim(abridged(q)) FROM unnest(queries) q $$;

-- Puts a type's name in place of T, as in T_agg or ::T.
CREATE FUNCTION for_type(type text, query text) RETURNS text
	RETURN regexp_replace(query, '\mT(?=_|\M)', type, 'g');

CREATE FUNCTION per_type(VARIADIC queries text[])
RETURNS TABLE (bloom text, cuckoo text, counting_bloom text, query text) LANGUAGE sql AS $$
	SELECT outcome(for_type('bloom', q)), outcome(for_type('cuckoo', q)),
	       outcome(for_type('counting_bloom', q)), rtrim(abridged(q))
	FROM unnest(queries) q
$$;

CREATE VIEW filter_types (type) AS VALUES ('bloom'), ('cuckoo'), ('counting_bloom');

CREATE PROCEDURE run_per_type(commands text) LANGUAGE plpgsql AS $$
DECLARE
	name text;
BEGIN
	FOR name IN TABLE filter_types LOOP
		EXECUTE for_type(name, commands);
	END LOOP;
END $$;

-- Does the plan of "SELECT query" have a line that matches?
CREATE FUNCTION plan_has(pattern text, query text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
	line text;
BEGIN
	FOR line IN EXECUTE 'EXPLAIN SELECT ' || query LOOP
		IF line ~ pattern THEN
			RETURN true;
		END IF;
	END LOOP;
	RETURN false;
END $$;

CREATE FUNCTION ints(low int, high int) RETURNS int[] IMMUTABLE PARALLEL SAFE
	RETURN ARRAY(SELECT generate_series(low, high));

CREATE FUNCTION all_true(answers boolean[]) RETURNS boolean IMMUTABLE
	RETURN cardinality(answers) > 0 AND true = ALL (answers);

CREATE FUNCTION share_true(answers boolean[]) RETURNS float8 IMMUTABLE
	RETURN cardinality(array_positions(answers, true))::float8 / cardinality(answers);
\set ECHO all
