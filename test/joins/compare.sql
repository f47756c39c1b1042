-- Runs generated statements with runtime filters off, forced and on. This is done in the server,
-- where it costs no round trips.

-- Keeps a digest of its calls, in no order.
CREATE OR REPLACE FUNCTION public.seen(n anyelement) RETURNS anyelement LANGUAGE plpgsql AS $$
BEGIN
    RETURN CASE WHEN set_config('generated.seen', (current_setting('generated.seen')::bigint +
                                hashtext(concat(n)))::text, true) <> '' THEN n END;
END $$;

-- Rows are compared by their count and the sum of their hashes. hash_record gives equal values the
-- same hash, so it does not matter whether 1.0 or 1.00 stands for a group.
CREATE OR REPLACE FUNCTION public.digest_query(statement text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN 'SELECT count(*) || '' '' || coalesce(sum(hash_record(q)), 0) FROM (' || statement || ') AS q';

CREATE OR REPLACE FUNCTION public.cursor_query(statement text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN 'SELECT hash_record(q) FROM (' || statement || ') AS q';

-- Reads a few rows, then all from the start, and all again backwards.
CREATE OR REPLACE FUNCTION public.scroll(statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    rows refcursor;
    hash integer;
    count bigint := 0;
    sum bigint := 0;
BEGIN
    OPEN rows SCROLL FOR EXECUTE cursor_query(statement);
    MOVE FORWARD 3 IN rows;
    MOVE ABSOLUTE 0 IN rows;
    LOOP
        FETCH NEXT FROM rows INTO hash;
        EXIT WHEN NOT FOUND;
        count := count + 1;
        sum := sum + hash;
    END LOOP;
    LOOP
        FETCH PRIOR FROM rows INTO hash;
        EXIT WHEN NOT FOUND;
        sum := sum + hash / 2;
    END LOOP;
    RETURN count || ' ' || sum;
END $$;

-- What a statement gives, starting with its count of rows; or its plan; or its error. Its changes
-- and the settings are undone.
CREATE OR REPLACE FUNCTION public.outcome(way text, statement text, target text, settings jsonb,
                                          filters text, explained boolean DEFAULT false)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text;
    part text;
    changed bigint;
BEGIN
    PERFORM set_config(key, value, true) FROM jsonb_each_text(settings);
    part := set_config('bloomtype.enable_runtime_filters', (filters <> 'off')::text, true) ||
            set_config('bloomtype.debug_force_runtime_filters', (filters = 'forced')::text, true) ||
            set_config('generated.seen', '0', true);
    IF way = 'prepared' THEN
        IF EXISTS (SELECT FROM pg_prepared_statements WHERE name = 'generated') THEN
            DEALLOCATE generated;
        END IF;
        EXECUTE 'PREPARE generated (integer) AS ' || digest_query(statement);
    END IF;

    IF explained THEN
        EXECUTE format('EXPLAIN (ANALYZE, TIMING OFF, COSTS OFF, FORMAT JSON, VERBOSE %s) ',
                       (length(statement) % 4 = 0)::text) ||
                CASE way WHEN 'prepared' THEN 'EXECUTE generated (9)' WHEN 'change' THEN statement
                         WHEN 'cursor' THEN 'DECLARE rows SCROLL CURSOR FOR ' || cursor_query(statement)
                         ELSE digest_query(statement) END INTO result;
    ELSIF way = 'prepared' THEN
        FOR parameter IN 0..2 LOOP
            EXECUTE format('EXECUTE generated (%s)', (9 + 16 * parameter) % 22) INTO part;
            result := concat_ws(' ', result, part);
        END LOOP;
    ELSIF way = 'cursor' THEN
        result := scroll(statement);
    ELSIF way = 'change' THEN
        EXECUTE statement;
        GET DIAGNOSTICS changed = ROW_COUNT;
        EXECUTE digest_query('SELECT id, i4, sparse FROM ' || target) INTO part;
        result := changed || ' ' || part;
    ELSE
        EXECUTE digest_query(statement) INTO result;
    END IF;
    IF NOT explained THEN
        result := result || ', calls ' || current_setting('generated.seen');
    END IF;
    RAISE SQLSTATE 'UNDO1';
EXCEPTION
    WHEN SQLSTATE 'UNDO1' THEN RETURN result;
    WHEN OTHERS THEN RETURN 'error: ' || SQLERRM;
END $$;

-- The parameter is a JSON array of cases.
CREATE OR REPLACE FUNCTION public.compare(cases jsonb)
RETURNS TABLE (off text, forced text, unforced text, plan text) LANGUAGE sql AS $$
    SELECT outcome(way, statement, target, settings, 'off'),
           outcome(way, statement, target, settings, 'forced'),
           CASE WHEN unforced THEN outcome(way, statement, target, settings, 'on') END,
           CASE WHEN explained THEN outcome(way, statement, target, settings,
                                            CASE WHEN unforced THEN 'on' ELSE 'forced' END, true) END
    FROM jsonb_to_recordset(cases)
         AS (way text, statement text, target text, settings jsonb, unforced boolean, explained boolean)
$$;
