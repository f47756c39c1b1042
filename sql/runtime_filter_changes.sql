-- Statements that change rows use runtime filters, and change the same rows.
\i test/sql/runtime_helpers.sql
CREATE TABLE parted (LIKE fact) PARTITION BY RANGE (k);
CREATE TABLE parted_low PARTITION OF parted FOR VALUES FROM (0) TO (50);
CREATE TABLE parted_rest PARTITION OF parted DEFAULT;
INSERT INTO parted TABLE fact;
ANALYZE parted;

SELECT label, rows, same, filtered IS NOT NULL AS filtered FROM compare_each(
    'UPDATE', 'UPDATE fact f SET j = -1 FROM dim d WHERE d.k = f.k RETURNING f.*',
    'UPDATE of the key', 'UPDATE fact f SET k = k + 7 WHERE k IN (SELECT k FROM dim) RETURNING f.*',
    'UPDATE of the build side', 'UPDATE dim d SET j = -1 FROM fact f WHERE d.k = f.k RETURNING d.*',
    'UPDATE that moves rows', 'UPDATE parted p SET k = 99 - p.k FROM dim d WHERE d.k = p.k RETURNING p.*',
    'DELETE', 'DELETE FROM fact f USING dim d WHERE d.k = f.k RETURNING f.*',
    'DELETE from partitions', 'DELETE FROM parted p USING dim d WHERE d.k = p.k AND d.j = 3 RETURNING p.*',
    'DELETE of the unmatched',
    'DELETE FROM fact f WHERE NOT EXISTS (SELECT FROM dim d WHERE d.k = f.k) RETURNING f.*',
    'INSERT into the probe side', 'INSERT INTO fact SELECT f.* FROM fact f JOIN dim d USING (k) RETURNING *');

-- What a statement leaves in fact.
CREATE FUNCTION after(statement text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE statement;
    RETURN outcome(digest('TABLE fact'), false);
END $$;

-- A server without a form of MERGE runs the statement beside it, which has the same effect.
SELECT label, split_part(off, ' ', 1) AS rows, off = forced AS same,
       filtered(plan_of(statement)) IS NOT NULL AS filtered
FROM (VALUES
    ('a CTE changes every row, whatever joins', 14,
     'WITH gone AS (DELETE FROM fact WHERE id > 500 RETURNING k) SELECT count(*) FROM gone JOIN dim USING (k)',
     NULL),
    ('MERGE of the matched', 15,
     'MERGE INTO fact f USING (SELECT DISTINCT k FROM dim) d ON d.k = f.k WHEN MATCHED THEN DELETE',
     'DELETE FROM fact WHERE k IN (SELECT k FROM dim)'),
    ('MERGE of the unmatched', 15,
     'MERGE INTO fact f USING dim d ON d.k = f.k WHEN NOT MATCHED THEN INSERT VALUES (0, d.k, d.j)',
     'INSERT INTO fact SELECT 0, d.k, d.j FROM fact f RIGHT JOIN dim d ON d.k = f.k WHERE f.id IS NULL'),
    ('MERGE of those that the source lacks', 17,
     'MERGE INTO fact f USING dim d ON d.k = f.k WHEN NOT MATCHED BY SOURCE THEN DELETE',
     'DELETE FROM fact f WHERE NOT EXISTS (SELECT FROM dim d WHERE d.k = f.k)')
) AS cases (label, since, newer, older),
  coalesce(CASE WHEN current_setting('server_version_num')::integer / 10000 >= since THEN newer END,
           older) AS statement,
  outcome(format('SELECT after(%L)', statement), false) AS off,
  outcome(format('SELECT after(%L)', statement), true) AS forced;

-- WHERE CURRENT OF finds the row that a filtered scan is on: the facts 42 and 142.
BEGIN;
DECLARE matches CURSOR FOR SELECT f.id FROM fact f JOIN dim d ON d.k = f.k WHERE d.j = 0 FOR UPDATE OF f;
MOVE matches;
UPDATE fact SET j = -1 WHERE CURRENT OF matches RETURNING id;
MOVE matches;
DELETE FROM fact WHERE CURRENT OF matches RETURNING id;
ROLLBACK;

-- The joins of a trigger's transition table, a materialized view and a foreign key's first check.
CREATE FUNCTION count_matches() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE NOTICE '% match', (SELECT count(*) FROM added JOIN dim USING (k));
    RETURN NULL;
END $$;
CREATE TABLE copied (LIKE fact);
CREATE TRIGGER counted AFTER INSERT ON copied REFERENCING NEW TABLE AS added
EXECUTE FUNCTION count_matches();
INSERT INTO copied TABLE fact;
CREATE MATERIALIZED VIEW matched AS SELECT id FROM fact WHERE k IN (SELECT k FROM dim);
CREATE UNIQUE INDEX ON matched (id);
DELETE FROM dim WHERE k = 42;
REFRESH MATERIALIZED VIEW CONCURRENTLY matched;
SELECT count(*) FROM matched;
ALTER TABLE mid ADD PRIMARY KEY (k);
\set VERBOSITY sqlstate
ALTER TABLE fact ADD FOREIGN KEY (k) REFERENCES mid;
