-- Which ways to pass a filter make EXPLAIN print it, as docs/joins.md warns.
CREATE TABLE probed AS SELECT generate_series(1, 1000) AS k;
CREATE TABLE saved AS SELECT bloom_agg(k) AS f FROM probed;
SELECT f FROM saved \gset

CREATE FUNCTION prints_filter(statement text, OUT plain boolean, OUT in_verbose boolean)
LANGUAGE plpgsql AS $$
DECLARE
    hex CONSTANT text := (SELECT encode(f::bytea, 'hex') FROM saved);
    plan text;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT JSON) ' || statement INTO plan;
    plain := strpos(plan, hex) > 0;
    EXECUTE 'EXPLAIN (FORMAT JSON, VERBOSE) ' || statement INTO plan;
    in_verbose := strpos(plan, hex) > 0;
END $$;

PREPARE bare (bloom) AS SELECT * FROM probed WHERE $1 @> k;
PREPARE wrapped (bloom) AS SELECT * FROM probed WHERE (SELECT $1) @> k;

SELECT way, printed.*
FROM (VALUES ('a constant', format('SELECT * FROM probed WHERE %L::bloom @> k', :'f')),
             ('a parameter', format('EXECUTE bare(%L)', :'f')),
             ('a parameter in a subquery', format('EXECUTE wrapped(%L)', :'f')),
             ('a table', 'SELECT * FROM probed WHERE (SELECT f FROM saved) @> k')) AS ways (way, statement),
     prints_filter(statement) AS printed;

SET plan_cache_mode = force_generic_plan;
SELECT * FROM prints_filter(format('EXECUTE bare(%L)', :'f'));
