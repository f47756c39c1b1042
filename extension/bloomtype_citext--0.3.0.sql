\echo Use "CREATE EXTENSION bloomtype_citext" to load this file. \quit

CREATE OPERATOR FAMILY citext_ops USING bloomtype;
COMMENT ON OPERATOR FAMILY citext_ops USING bloomtype IS 'types whose equal values hash alike';

-- The schemas on the path may hold a user's namesakes of citext's objects. So this script finds the
-- hash function among citext's members, and takes the rest from the same schema.
DO $$
DECLARE
	home pg_catalog.name := (
		SELECT nspname
		FROM pg_catalog.pg_extension e
		JOIN pg_catalog.pg_depend ON refclassid OPERATOR(pg_catalog.=) e.tableoid
		 AND refobjid OPERATOR(pg_catalog.=) e.oid AND deptype OPERATOR(pg_catalog.=) 'e'
		JOIN pg_catalog.pg_proc p ON classid OPERATOR(pg_catalog.=) p.tableoid
		 AND objid OPERATOR(pg_catalog.=) p.oid
		JOIN pg_catalog.pg_namespace n ON n.oid OPERATOR(pg_catalog.=) pronamespace
		WHERE extname OPERATOR(pg_catalog.=) 'citext'
		  AND proname OPERATOR(pg_catalog.=) 'citext_hash_extended');
BEGIN
	IF home IS NULL THEN
		RAISE 'this version of citext has no extended hash function'
		USING ERRCODE = 'object_not_in_prerequisite_state', HINT = 'Run ALTER EXTENSION citext UPDATE.';
	END IF;
	EXECUTE pg_catalog.format(
		'CREATE OPERATOR CLASS citext_ops DEFAULT FOR TYPE %1$I.citext USING bloomtype FAMILY citext_ops AS
			OPERATOR 1 %1$I.=,
			FUNCTION 1 %1$I.citext_hash_extended(%1$I.citext, bigint)', VARIADIC ARRAY[home]);
END $$;
COMMENT ON OPERATOR CLASS citext_ops USING bloomtype IS 'equality of citext';
