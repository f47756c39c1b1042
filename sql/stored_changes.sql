-- A probe sees the value that its row has now, however that is stored and whatever was read before.
\i test/sql/filter_helpers.sql

-- Values of one shape and count differ only past their heads. Filter n holds 100 keys from 100 * n.
CALL run_per_type($$
	CREATE FUNCTION T_number(n int, capacity int) RETURNS T RETURN T_build(ints(100 * n, 100 * n + 99), 1e-6, capacity);
	CREATE TABLE T_stored (n int, plain T, apart T, packed T, packed_apart T);
	ALTER TABLE T_stored ALTER packed SET STORAGE main, ALTER packed_apart SET STORAGE extended;
	INSERT INTO T_stored (n, plain) SELECT n, T_number(n, 100) FROM generate_series(1, 3) n;
	INSERT INTO T_stored (n, apart) SELECT n, T_number(n, 20000) FROM generate_series(4, 6) n;
	INSERT INTO T_stored (n, packed) SELECT n, T_number(n, 3000) FROM generate_series(7, 9) n;
	INSERT INTO T_stored (n, packed_apart) SELECT n, T_number(n, 100000) FROM generate_series(10, 12) n;
	CREATE VIEW T_all AS SELECT n, coalesce(plain, apart, packed, packed_apart) AS f FROM T_stored$$);
SELECT * FROM per_type(
	$$count(pg_column_compression(plain)), count(pg_column_compression(apart)),
	  count(pg_column_compression(packed)), count(pg_column_compression(packed_apart)) FROM T_stored$$,
	$$bool_and((SELECT array_agg(n) FROM T_all WHERE f @> k) = ARRAY[k / 100]) FROM generate_series(100, 1299) k$$,
	$$bool_and((SELECT count(*) FROM generate_series(100, 1299) k WHERE f @> k) = 100) FROM T_all$$,
	$$bool_and(T_cardinality(f) BETWEEN 95 AND 105) FROM T_all$$,
	$$bool_and(T_add(f, 1) = T_add(f::bytea::T, 1) AND NOT f @> 1) FROM T_all$$,
	$$bool_and(T_add_all(f, ints(1, 5)) @> ALL (ints(1, 5) || ints(100 * n, 100 * n + 99))) FROM T_all$$,
	$$bool_and(T_number(n, 100) @> 100 * n AND NOT T_number(n, 100) @> 100 * n - 1) FROM generate_series(1, 300) n$$);

-- Values under 127 bytes are stored with a short header, and so at any alignment.
CALL run_per_type($$CREATE TABLE T_tiny AS SELECT repeat('x', n) AS gap, T_build(ARRAY[n]) AS f, n FROM generate_series(1, 9) n$$);
SELECT * FROM per_type(
	$$bool_and((f @> k) = (k = n) AND T_add(f, k) @> k AND T_cardinality(f) = 1) FROM T_tiny, generate_series(1, 9) k$$);

-- One call site, whose value is changed, rolled back and replaced.
CREATE TABLE current (f bloom);
CREATE FUNCTION holds() RETURNS int[] LANGUAGE plpgsql AS $$
BEGIN
	RETURN ARRAY(SELECT k / 100 FROM current, generate_series(100, 999) k WHERE f @> k GROUP BY 1 HAVING count(*) = 100 ORDER BY 1);
END $$;
INSERT INTO current VALUES (bloom_number(1, 20000));
\pset tuples_only on
BEGIN;
SELECT holds();
UPDATE current SET f = bloom_add_all(f, ints(200, 299));
SELECT holds();
SAVEPOINT two;
UPDATE current SET f = bloom_number(3, 20000);
SELECT holds();
SELECT count(*) FROM current, generate_series(1, 500) k WHERE f @> CASE WHEN k < 500 THEN k::text ELSE 'x' END;
ROLLBACK TO two;
SELECT holds();
TRUNCATE current;
INSERT INTO current VALUES (bloom_number(4, 20000));
SELECT holds();
ROLLBACK TO two;
SELECT holds();
ALTER TABLE current ALTER f TYPE bloom USING bloom_add_all(f, ints(500, 599));
SELECT holds();
DECLARE earlier CURSOR WITH HOLD FOR SELECT k, f @> k FROM current, unnest('{100, 600, 100, 600}'::int[]) k;
FETCH 2 earlier;
UPDATE current SET f = bloom_number(6, 20000);
SELECT holds();
COMMIT;
FETCH ALL earlier;
VACUUM FULL current;
SELECT holds();

-- A procedure's call sites and variables outlive its transactions.
CREATE PROCEDURE replace_and_commit() LANGUAGE plpgsql AS $$
DECLARE
	stored bloom;
BEGIN
	FOR n IN 1..4 LOOP
		UPDATE current SET f = bloom_number(n, 20000);
		SELECT f INTO stored FROM current;
		RAISE NOTICE 'before: %, %', holds(), stored @> 100 * n;
		IF n % 2 = 0 THEN
			ROLLBACK;
		ELSE
			COMMIT;
		END IF;
		RAISE NOTICE 'after: %, %', holds(), stored @> 100 * n;
	END LOOP;
END $$;
CALL replace_and_commit();

-- The old and the new value in a trigger.
CREATE FUNCTION compare_versions() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	RAISE NOTICE '%: old %, new %', TG_WHEN, OLD.f @> 700, NEW.f @> 700;
	RETURN NEW;
END $$;
CREATE TRIGGER early BEFORE UPDATE ON current FOR EACH ROW EXECUTE FUNCTION compare_versions();
CREATE TRIGGER late AFTER UPDATE ON current FOR EACH ROW EXECUTE FUNCTION compare_versions();
UPDATE current SET f = bloom_add(f, 700) WHERE NOT f @> 700 RETURNING f @> 700;
