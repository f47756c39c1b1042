-- All keys share one hash, and comparing two takes long. So two sessions that insert one key have both
-- looked for it before either writes its entry, unless something keeps them apart.

CREATE FUNCTION slow_equal(integer, integer) RETURNS boolean IMMUTABLE STRICT LANGUAGE plpgsql
	AS 'BEGIN PERFORM pg_sleep(0.1); RETURN $1 = $2; END';
CREATE FUNCTION no_hash(integer, bigint) RETURNS bigint IMMUTABLE STRICT RETURN 0;
CREATE OPERATOR === (LEFTARG = integer, RIGHTARG = integer, FUNCTION = slow_equal);
CREATE OPERATOR CLASS slow_ops FOR TYPE integer USING bloomtype AS
	OPERATOR 1 ===, FUNCTION 1 no_hash(integer, bigint);
CREATE TABLE slow AS SELECT 0 AS k;
CREATE UNIQUE INDEX ON slow USING bloomtype (k slow_ops);
