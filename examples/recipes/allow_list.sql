-- A blocklist that is kept only as a filter, with a table of its known false positives.
-- Run this file once, then:
--
--     CALL block_hosts(ARRAY['bad.example']);
--     CALL allow_hosts(ARRAY['good.example']);
--     SELECT is_blocked('good.example');
--
-- Pass allow_hosts only hosts that the list's source has confirmed are not on it, since the filter
-- cannot tell a false positive from a member. Every change to the filter can bring new false
-- positives, so pass the hosts that must never be blocked again after each, in the same transaction.
-- Each change rewrites the whole filter while other writers wait. Readers never wait.
--
-- On a subscriber, run this file too, and empty "blocklist". Then subscribe to both tables.

CREATE TABLE blocklist (only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row), f bloom NOT NULL);
INSERT INTO blocklist (f) VALUES (bloom_empty(0.01, 10000, 'text'));

CREATE TABLE blocklist_exceptions (host text PRIMARY KEY);

-- PL/pgSQL keeps its plans from one statement to the next, which a SQL function does not.
CREATE FUNCTION is_blocked(host text) RETURNS boolean
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET search_path FROM CURRENT AS $$
BEGIN
    IF NOT (SELECT f @> host FROM blocklist) THEN
        RETURN false;
    END IF;
    RETURN NOT EXISTS (SELECT FROM blocklist_exceptions AS e WHERE e.host = is_blocked.host);
END $$;

-- An exception that outlived its host's blocking would hide the host.
CREATE PROCEDURE block_hosts(hosts text[])
BEGIN ATOMIC
    UPDATE blocklist SET f = bloom_add_all(f, hosts);
    DELETE FROM blocklist_exceptions WHERE host = ANY (hosts);
END;

-- Stores those of the hosts that the filter reports. The UPDATE copies no filter: it makes this and
-- block_hosts take turns at any isolation level.
CREATE PROCEDURE allow_hosts(hosts text[])
BEGIN ATOMIC
    UPDATE blocklist SET f = f;
    INSERT INTO blocklist_exceptions
    SELECT host FROM unnest(hosts) AS host WHERE (SELECT f FROM blocklist) @> host
    ON CONFLICT DO NOTHING;
END;

-- Replaces the list with a new edition. Its filter has other false positives, so most exceptions go.
CREATE PROCEDURE replace_blocklist(hosts text[])
BEGIN ATOMIC
    UPDATE blocklist SET f = bloom_build(hosts, 0.01);
    DELETE FROM blocklist_exceptions
    WHERE host IN (SELECT unnest(hosts)) OR NOT (SELECT f FROM blocklist) @> host;
END;
