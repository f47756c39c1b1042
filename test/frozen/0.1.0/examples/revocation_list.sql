-- A list of revoked tokens: an exact table, and a cuckoo filter that its triggers keep in step.
-- docs/recipes.md explains. Run this file once, then:
--
--     INSERT INTO revoked_tokens VALUES ($1, $2) ON CONFLICT DO NOTHING;
--     SELECT is_revoked($1);
--     DELETE FROM revoked_tokens WHERE expires_at < now();
--
-- To remove a key that was never added, or to remove one twice, can hide another. Here a key leaves
-- the filter only as its row leaves the table, so a retried DELETE removes nothing.

CREATE TABLE revoked_tokens (token uuid PRIMARY KEY, expires_at timestamptz NOT NULL);

CREATE FUNCTION no_revocations() RETURNS cuckoo IMMUTABLE RETURN cuckoo_empty(0.001, 10000, 'uuid');

CREATE TABLE revocation_filter (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row), f cuckoo NOT NULL
);
INSERT INTO revocation_filter (f) VALUES (no_revocations());

-- Exact: the filter rules most tokens out, and the table settles the rest.
CREATE FUNCTION is_revoked(token uuid) RETURNS boolean STABLE STRICT PARALLEL SAFE
RETURN ((SELECT f FROM revocation_filter) @> token) IS NOT FALSE
   AND EXISTS (SELECT FROM revoked_tokens AS r WHERE r.token = is_revoked.token);

-- Once a statement, since each change rewrites the filter.
CREATE FUNCTION follow_revocations() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    added uuid[] := '{}';
    removed uuid[] := '{}';
BEGIN
    CASE TG_OP
    WHEN 'INSERT' THEN
        added := ARRAY(SELECT token FROM new_rows);
    WHEN 'DELETE' THEN
        removed := ARRAY(SELECT token FROM old_rows);
    WHEN 'UPDATE' THEN
        added := ARRAY(SELECT token FROM new_rows EXCEPT SELECT token FROM old_rows);
        removed := ARRAY(SELECT token FROM old_rows EXCEPT SELECT token FROM new_rows);
    WHEN 'TRUNCATE' THEN
        UPDATE revocation_filter SET f = no_revocations();
    END CASE;
    IF added <> '{}' OR removed <> '{}' THEN
        UPDATE revocation_filter SET f = cuckoo_add_all(cuckoo_remove_all(f, removed), added);
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER inserted AFTER INSERT ON revoked_tokens REFERENCING NEW TABLE AS new_rows
FOR EACH STATEMENT EXECUTE FUNCTION follow_revocations();
CREATE TRIGGER deleted AFTER DELETE ON revoked_tokens REFERENCING OLD TABLE AS old_rows
FOR EACH STATEMENT EXECUTE FUNCTION follow_revocations();
CREATE TRIGGER updated AFTER UPDATE ON revoked_tokens
REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows
FOR EACH STATEMENT EXECUTE FUNCTION follow_revocations();
CREATE TRIGGER truncated AFTER TRUNCATE ON revoked_tokens
FOR EACH STATEMENT EXECUTE FUNCTION follow_revocations();

-- Writers lock the filter before any token. In the other order, two of them could deadlock.
CREATE FUNCTION lock_revocations() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM FROM revocation_filter FOR UPDATE;
    RETURN NULL;
END $$;

CREATE TRIGGER writing BEFORE INSERT OR UPDATE OR DELETE ON revoked_tokens
FOR EACH STATEMENT EXECUTE FUNCTION lock_revocations();
