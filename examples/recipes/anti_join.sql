-- Finds the signups that are not customers, and looks up only those that a stored filter cannot rule
-- out. Run this file once, then:
--
--     SELECT * FROM new_signups;    -- or new_signups_by_join, if the customers' key has no index
--
-- What holds in every snapshot: the view customer_filter either has a filter of every customer, or has
-- no row. Without a row, every signup takes the exact test. A deleted customer stays in the filter, and
-- costs only a lookup. The view has no row:
--
--   - after the trigger was disabled, the column was altered, or the database was restored or went
--     through pg_upgrade, until CALL rebuild_customer_filter();
--   - while over a million customers are pending, until that call or the next transaction's INSERT;
--   - while "customers" has partitions or child tables;
--   - in a transaction that has written to "customers".
--
-- That call also drops deleted customers, and makes a grown filter small again. Make it as the table's
-- owner, at READ COMMITTED.
--
-- Writers do not wait for each other, and need no further rights: the triggers run as their owner. So
-- keep the recipe and the extension in schemas where no untrusted role can create objects.
--
-- On a subscriber, run this file too, and subscribe to "customers" and "signups". Replicated customers
-- stay pending, so make that call now and then. If the filter's tables are published as well, as by
-- FOR ALL TABLES, empty them on the subscriber first; it then takes the exact test.

DO $install$
DECLARE
    callers_path text := current_setting('search_path');
BEGIN

-- The routines keep this path. The triggers run with their owner's rights, so no temporary table may come first.
PERFORM set_config('search_path', format('%I, %s, pg_temp', current_schema, extnamespace::regnamespace), true)
FROM pg_extension WHERE extname = 'bloomtype';

CREATE TABLE IF NOT EXISTS customers (email text PRIMARY KEY);
CREATE TABLE IF NOT EXISTS signups (id bigint PRIMARY KEY, email text);

-- A change rewrites the whole filter, so new customers wait in a table and join it in batches.
CREATE TABLE stored_customer_filter (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row), trigger_version text, f bloom NOT NULL
);
CREATE TABLE pending_customers (email text NOT NULL);
ALTER TABLE pending_customers REPLICA IDENTITY FULL;

-- Only a row trigger fires for logical replication, and for a write through a parent table. A setting
-- counts the customers that the transaction has noted.
CREATE FUNCTION note_customer() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    noted bigint := coalesce(nullif(current_setting('anti_join.noted', true), '')::bigint, 0);
BEGIN
    IF NEW.email IS DISTINCT FROM OLD.email COLLATE "C" THEN
        INSERT INTO pending_customers VALUES (NEW.email);
        noted := set_config('anti_join.noted', (noted + 1)::text, true);
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER noted AFTER INSERT OR UPDATE ON customers
FOR EACH ROW WHEN (NEW.email IS NOT NULL) EXECUTE FUNCTION note_customer();

-- Only the rows that are deleted join the filter, so a customer who commits meanwhile stays pending. A
-- writer that finds the filter locked leaves the work to a later one. An array holds at most 1 GB.
CREATE FUNCTION add_pending_customers() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    filter bloom;
    batch text[];
    noted bigint := coalesce(nullif(current_setting('anti_join.noted', true), '')::bigint, 0);
BEGIN
    -- A scan also reads the rows that this transaction has deleted, so a long one scans ever more seldom.
    IF noted < nullif(current_setting('anti_join.next_scan', true), '')::bigint THEN
        RETURN NULL;
    END IF;
    PERFORM set_config('anti_join.next_scan', (noted + noted / 8 + 1)::text, true);

    IF EXISTS (SELECT FROM pending_customers OFFSET 1000) THEN
        SELECT f INTO filter FROM stored_customer_filter FOR UPDATE SKIP LOCKED;
    END IF;
    IF filter IS NOT NULL THEN
        FOR batch IN
            WITH moved AS (DELETE FROM pending_customers RETURNING email)
            SELECT array_agg(email) FROM (SELECT email, row_number() OVER () AS n FROM moved) AS numbered
            GROUP BY n / 1000000
        LOOP
            filter := bloom_add_all(filter, batch);
        END LOOP;
        UPDATE stored_customer_filter SET f = filter;
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER added AFTER INSERT OR UPDATE ON customers
FOR EACH STATEMENT EXECUTE FUNCTION add_pending_customers();

ALTER TABLE customers ENABLE ALWAYS TRIGGER noted, ENABLE ALWAYS TRIGGER added;
REVOKE EXECUTE ON FUNCTION note_customer(), add_pending_customers() FROM PUBLIC;

-- A filter counts only if "noted" has seen every write since it was built. To disable the trigger, or
-- to rename the column, replaces a row of the catalog, and so changes this version for good. A filter
-- that was restored or replicated has another server's version. The version is NULL while the trigger
-- can miss a write, as it does one to a child table.
CREATE FUNCTION customer_trigger_version() RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE SET search_path FROM CURRENT AS $$
    SELECT concat_ws(' ', (pg_control_system()).system_identifier, t.oid, t.xmin, t.ctid, a.xmin, a.ctid)
    FROM pg_trigger AS t JOIN pg_attribute AS a ON attrelid = tgrelid AND attname = 'email'
    WHERE tgrelid = to_regclass('customers') AND tgname = 'noted' AND tgenabled = 'A'
      AND NOT EXISTS (SELECT FROM pg_inherits WHERE inhparent = tgrelid)
$$;

-- The trigger fires only as its statement ends, so a transaction that writes customers may see some
-- that are not noted yet.
CREATE FUNCTION is_writing_customers() RETURNS boolean STABLE PARALLEL RESTRICTED
RETURN pg_current_xact_id_if_assigned() IS NOT NULL
   AND EXISTS (SELECT FROM pg_locks
               WHERE pid = pg_backend_pid() AND relation = 'customers'::regclass AND mode = 'RowExclusiveLock');

-- A million pending customers are too many to add at each read.
CREATE VIEW customer_filter AS
SELECT bloom_add_all(f, ARRAY(TABLE pending_customers)) AS f
FROM stored_customer_filter
WHERE trigger_version = (SELECT customer_trigger_version()) AND NOT is_writing_customers()
  AND NOT EXISTS (SELECT FROM pending_customers OFFSET 1000000);

-- Builds the filter anew, with room for half as many customers again. Writers wait until the commit.
CREATE PROCEDURE rebuild_customer_filter() LANGUAGE plpgsql SET search_path FROM CURRENT SET row_security = off AS $$
BEGIN
    -- An older snapshot would miss the customers that came before the lock was had.
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        RAISE invalid_transaction_state USING MESSAGE = 'rebuild_customer_filter must run at READ COMMITTED';
    END IF;
    LOCK customers IN SHARE ROW EXCLUSIVE MODE;
    ALTER TABLE customers ENABLE ALWAYS TRIGGER noted, ENABLE ALWAYS TRIGGER added;

    DELETE FROM pending_customers;
    INSERT INTO stored_customer_filter (trigger_version, f)
    SELECT customer_trigger_version(), bloom_agg(email, 0.01, (SELECT greatest(10000, count(*) * 3 / 2) FROM customers))
    FROM (SELECT email FROM customers UNION ALL SELECT NULL) AS emails
    ON CONFLICT (only_row) DO UPDATE SET trigger_version = excluded.trigger_version, f = excluded.f;
END $$;

CALL rebuild_customer_filter();

-- Only false is certain. True may be a false positive, and NULL comes of a NULL key or filter.
-- CASE fixes the order of the two tests, which OR does not. OFFSET 0 keeps the planner from
-- hashing all customers instead of looking up a few.
CREATE VIEW new_signups AS
SELECT * FROM signups AS s
WHERE CASE WHEN ((SELECT f FROM customer_filter) @> s.email) IS FALSE THEN true
           ELSE NOT EXISTS (SELECT FROM customers AS c WHERE c.email = s.email OFFSET 0) END;

-- The same rows in two scans, which leaves the planner free to choose any kind of anti-join. The scans
-- must agree on the filter, so it is read once.
CREATE VIEW new_signups_by_join AS
WITH filter AS MATERIALIZED (TABLE customer_filter)
SELECT * FROM signups WHERE ((SELECT f FROM filter) @> email) IS FALSE
UNION ALL
SELECT * FROM signups AS s
WHERE ((SELECT f FROM filter) @> email) IS NOT FALSE
  AND NOT EXISTS (SELECT FROM customers AS c WHERE c.email = s.email);

PERFORM set_config('search_path', callers_path, true);

END $install$;
