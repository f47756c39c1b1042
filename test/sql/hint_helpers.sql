\set ECHO none
-- For tests that follow an error's hint. Include filter_helpers.sql first.

-- The hint of the error that "SELECT query" raises, or NULL if it raises none.
CREATE FUNCTION hint_of(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	hint text;
BEGIN
	EXECUTE 'SELECT ' || query;
	RETURN NULL;
EXCEPTION WHEN OTHERS THEN
	GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
	RETURN hint;
END $$;

-- Takes the rewrite from the refusal of "a", adds "a" with it and probes for "b" with it.
CREATE FUNCTION follow_rewrite(a text, b text, OUT equal text, OUT rewrite text, OUT found text)
LANGUAGE sql AS $$
	SELECT outcome(format('%s = %s', a, b)), rewrite,
	       outcome(format('(SELECT bloom_agg(%1$s, 1e-9) FROM (SELECT %2$s) a (x)) @> %1$s FROM (SELECT %3$s) b (x)',
	                      rewrite, a, b))
	FROM substring(hint_of(format('bloom_agg(%s)', a)), '[Uu]se (.*), both where') rewrite
$$;
\set ECHO all
