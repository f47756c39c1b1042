-- Under row security or a security barrier, no function that may leak sees a hidden row.
\i test/sql/runtime_helpers.sql
SET join_collapse_limit = 1;

-- The rows with an odd k are hidden, and these functions fail when they see one.
CREATE FUNCTION peek(n integer) RETURNS integer LANGUAGE plpgsql IMMUTABLE STRICT COST 0.001 AS $$
BEGIN
    IF n % 2 <> 0 THEN
        RAISE 'saw a hidden row';
    END IF;
    RETURN n;
END $$;
CREATE FUNCTION equal(integer, integer) RETURNS boolean LANGUAGE plpgsql IMMUTABLE STRICT LEAKPROOF
AS 'BEGIN RETURN $1 = $2; END';
CREATE OPERATOR === (FUNCTION = equal, LEFTARG = integer, RIGHTARG = integer, COMMUTATOR = ===, HASHES);
CREATE OPERATOR CLASS peek_ops FOR TYPE integer USING hash AS OPERATOR 1 ===, FUNCTION 1 peek;
DELETE FROM dim WHERE k % 2 = 1;

CREATE TABLE guarded AS TABLE fact;
CREATE TABLE listed AS TABLE fact;
CREATE TABLE parted (LIKE fact) PARTITION BY RANGE (k);
CREATE TABLE parted_low PARTITION OF parted FOR VALUES FROM (0) TO (50);
CREATE TABLE parted_rest PARTITION OF parted DEFAULT;
INSERT INTO parted TABLE fact;
ANALYZE guarded, listed, parted;
ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
ALTER TABLE listed ENABLE ROW LEVEL SECURITY;
ALTER TABLE parted ENABLE ROW LEVEL SECURITY;
CREATE POLICY even ON guarded USING (k % 2 = 0);
CREATE POLICY even ON listed USING (k IN (SELECT k FROM mid));
CREATE POLICY even ON parted USING (k % 2 = 0);
CREATE VIEW by_condition WITH (security_barrier) AS SELECT * FROM fact WHERE k % 2 = 0;
CREATE VIEW by_join WITH (security_barrier) AS SELECT f.* FROM fact f JOIN mid m ON m.k = f.k;
CREATE VIEW by_group WITH (security_barrier) AS
SELECT k, count(*) AS id FROM fact GROUP BY k HAVING min(k) % 2 = 0;

CREATE ROLE regress_bloomtype_joiner;
GRANT SELECT ON ALL TABLES IN SCHEMA public TO regress_bloomtype_joiner;
SET ROLE regress_bloomtype_joiner;

CREATE TEMP VIEW protected (name) AS
VALUES ('guarded'), ('listed'), ('parted'), ('by_condition'), ('by_join'), ('by_group');

-- Integer keys leak nothing, so they are filtered.
SELECT name, rows, same, filtered IS NOT NULL AS filtered
FROM protected, compare(format('SELECT p.id FROM %s p JOIN dim d ON d.k = p.k', name));

-- A function in the key, and the hash function of an operator.
SELECT name, rows, same
FROM protected, compare(format('SELECT p.id FROM %s p JOIN dim d ON d.k = peek(p.k)', name));
SELECT name, rows, same
FROM protected, compare(format('SELECT p.id FROM %s p JOIN dim d ON d.k === p.k', name));

-- The same on the build side.
SELECT name, rows, same
FROM protected, compare(format('SELECT g FROM generate_series(0, 9999, 2) g JOIN %s p ON g = peek(p.k)', name));

DROP VIEW protected;
RESET ROLE;
DROP OWNED BY regress_bloomtype_joiner;
DROP ROLE regress_bloomtype_joiner;
