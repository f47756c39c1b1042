-- Runs a query that gives one row, and returns the row and the better of two timings.
CREATE FUNCTION timed(query text, OUT result text, OUT ms numeric) LANGUAGE plpgsql AS $$
DECLARE
    started timestamptz;
    answer record;
BEGIN
    FOR run IN 1..2 LOOP
        started := clock_timestamp();
        EXECUTE query INTO STRICT answer;
        ms := least(ms, extract(epoch FROM clock_timestamp() - started) * 1000);
    END LOOP;
    result := answer::text;
END $$;

-- Shows a query with its timing and result, before and after a change. Results that differ are an
-- error.
CREATE FUNCTION compare(query text, change text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    before record := timed(query);
    after record;
    shown CONSTANT text := E'    %s;\n    -- %s ms: %s\n\n';
BEGIN
    EXECUTE change;
    after := timed(query);
    IF before.result <> after.result THEN
        RAISE 'the result was %, but is now %', before.result, after.result;
    END IF;
    RETURN format(shown, query, round(before.ms, 2), before.result)
        || format(E'    %s;\n\n', replace(change, E'\n', E'\n    '))
        || format(shown, query, round(after.ms, 2), after.result)
        || format('The query and its result are the same. It is now %s times as %s.',
                  round(greatest(before.ms / after.ms, after.ms / before.ms), 1),
                  CASE WHEN after.ms <= before.ms THEN 'fast' ELSE 'slow' END);
END $$;
