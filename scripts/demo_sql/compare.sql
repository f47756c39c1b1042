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

-- Shows two queries with their timings and results. Results that differ are an error.
CREATE FUNCTION compare(plain text, filtered text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    before record := timed(plain);
    after record := timed(filtered);
    shown CONSTANT text := E'    %s;\n    -- %s ms: %s\n\n';
BEGIN
    IF before.result <> after.result THEN
        RAISE 'the result is % without the filter, but % with it', before.result, after.result;
    END IF;
    RETURN format(shown, replace(plain, E'\n', E'\n    '), round(before.ms, 1), before.result)
        || format(shown, replace(filtered, E'\n', E'\n    '), round(after.ms, 1), after.result)
        || format('The results are equal. With the filter it is %s times as %s.',
                  round(greatest(before.ms / after.ms, after.ms / before.ms), 1),
                  CASE WHEN after.ms <= before.ms THEN 'fast' ELSE 'slow' END);
END $$;
