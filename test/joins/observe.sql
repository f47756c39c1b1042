-- Runs generated statements and records what they do. This is done in the server, where it costs
-- no round trips.

-- This volatile function keeps a digest of its calls, in no order.
CREATE FUNCTION seen(n anyelement) RETURNS anyelement LANGUAGE plpgsql AS $$
BEGIN
    RETURN CASE WHEN set_config('generated.seen', (current_setting('generated.seen')::bigint +
                                hashtext(concat(n)))::text, true) <> '' THEN n END;
END $$;

-- To the planner this is any function that may fail. It lists the rows that it meets, so one run
-- tries every row on which it could have failed. It does fail on the row that generated.fail_at names.
CREATE FUNCTION reached(site integer, n anyelement, id bigint) RETURNS anyelement
LANGUAGE plpgsql STABLE COST 1 AS $$
DECLARE
    mark text := concat('(', site, ',', n, ',', id, ')');
    marks text := concat(current_setting('generated.reached', true));
BEGIN
    IF strpos(marks, mark) = 0 THEN
        IF mark = current_setting('generated.fail_at', true) THEN
            RAISE 'reached%', mark;
        END IF;
        marks := set_config('generated.reached', marks || ' ' || mark, true);
    END IF;
    RETURN n;
END $$;

-- This is set_config, declared so that it changes no plan. It carries a result out of EXPLAIN ANALYZE.
CREATE FUNCTION keep(name text, value text, is_local boolean) RETURNS text
LANGUAGE internal STABLE LEAKPROOF AS 'set_config_by_name';

-- Some settings are for superusers only. The array holds names and values in turn.
CREATE FUNCTION set_locally(settings text[]) RETURNS text LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    value text;
BEGIN
    FOR i IN 1..cardinality(settings) BY 2 LOOP
        value := set_config(settings[i], settings[i + 1], true);
    END LOOP;
    RETURN value;
END $$;

-- Lists this session's locks on users' relations, predicate locks included, as "OID,mode,extent".
CREATE FUNCTION held_locks() RETURNS text LANGUAGE plpgsql SET jit = off AS $$
BEGIN
    RETURN (SELECT string_agg(concat(relation, ',', mode, ',', locktype), ' ')
            FROM pg_lock_status() WHERE pid = pg_backend_pid() AND relation >= 16384);
END $$;

CREATE FUNCTION target_bytes() RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    RETURN pg_relation_size('target') + pg_relation_size('target_parts_0') +
           pg_relation_size('target_parts_1') + pg_relation_size('target_parts_2');
END $$;

-- Reads a few rows, then all from the start, and all again backwards.
CREATE FUNCTION scroll(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    rows refcursor;
    hash integer;
    count bigint := 0;
    sum bigint := 0;
BEGIN
    OPEN rows SCROLL FOR EXECUTE query;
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

-- Runs each request's steps under its settings, and then undoes both. Case.request() has the
-- kinds of step. After a timeout it gives the error "timeout", and leaves the other requests.
CREATE FUNCTION observe(requests jsonb)
RETURNS TABLE (error text, result text, plans text, locks text, calls text, reached text, bytes bigint)
LANGUAGE plpgsql AS $$
DECLARE
    settings text[];
    steps text[];
    writes boolean;
    part text;
BEGIN
    FOR settings, steps, writes IN
        SELECT * FROM jsonb_to_recordset(requests) AS (settings text[], steps text[], writes boolean)
    LOOP
        error := NULL; result := NULL; plans := NULL; locks := NULL; calls := NULL; reached := NULL;
        bytes := CASE WHEN writes THEN target_bytes() END;
        BEGIN
            part := set_locally(settings);
            FOR i IN 1..cardinality(steps) BY 2 LOOP
                IF steps[i] = 'command' THEN
                    EXECUTE steps[i + 1];
                ELSIF steps[i] = 'scroll' THEN
                    result := concat_ws(' ', result, scroll(steps[i + 1]));
                ELSIF steps[i] = 'value' THEN
                    EXECUTE steps[i + 1] INTO part;
                    result := concat_ws(' ', result, part);
                ELSE
                    EXECUTE steps[i + 1] INTO part;
                    plans := concat_ws(',', plans, part);
                    result := concat_ws(' ', result, nullif(current_setting('generated.kept'), ''));
                END IF;
            END LOOP;
            locks := held_locks();
            calls := current_setting('generated.seen');
            reached := current_setting('generated.reached');
            RAISE SQLSTATE 'UNDO1';
        EXCEPTION
            WHEN SQLSTATE 'UNDO1' THEN NULL;
            WHEN query_canceled THEN error := 'timeout';
            WHEN OTHERS THEN error := SQLERRM;
        END;
        RETURN NEXT;
        EXIT WHEN error = 'timeout';
    END LOOP;
END $$;
