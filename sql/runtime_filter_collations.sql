-- Runtime filters on text whose equality ignores some bytes. Needs ICU and citext; see the _1.out file.
SELECT NOT EXISTS (SELECT FROM pg_collation WHERE collname = 'und-x-icu')
       OR NOT EXISTS (SELECT FROM pg_available_extensions WHERE name = 'citext') AS cannot_run \gset
\if :cannot_run
\echo skipped: the server lacks ICU or citext
\quit
\endif
\i test/sql/runtime_helpers.sql
SET client_min_messages = warning;
CREATE EXTENSION citext;
CREATE COLLATION any_case (provider = icu, locale = '@colStrength=secondary', deterministic = false);

-- Each word is there ten times in lower case, and ten times in upper case.
CREATE TABLE words AS
SELECT id, t, t::citext AS ci, t COLLATE any_case AS icu
FROM (SELECT id, CASE WHEN id % 200 < 100 THEN 'word' ELSE 'WORD' END || id % 100 AS t FROM fact) w;
CREATE TABLE sought AS
SELECT t, t::citext AS ci, t COLLATE any_case AS icu FROM unnest('{Word1, word2, other}'::text[]) t;
CREATE TABLE lower_words AS SELECT * FROM words WHERE id < 100;
CREATE TABLE parted (t text) PARTITION BY RANGE (t COLLATE "C");
CREATE TABLE parted_upper PARTITION OF parted FOR VALUES FROM ('A') TO ('a');
CREATE TABLE parted_lower PARTITION OF parted DEFAULT;
INSERT INTO parted SELECT t FROM words;
ANALYZE words, sought, lower_words, parted;

SELECT * FROM compare_each(
    'text', 'SELECT w.id FROM words w JOIN sought s ON s.t = w.t',
    'citext', 'SELECT w.id FROM words w JOIN sought s ON s.ci = w.ci',
    'the columns'' collation', 'SELECT w.id FROM words w JOIN sought s ON s.icu = w.icu',
    'the build side''s collation', 'SELECT w.id FROM words w JOIN sought s ON s.icu = w.t',
    'the probe side''s collation', 'SELECT w.id FROM words w JOIN sought s ON s.t = w.icu',
    'a collation overruled', 'SELECT w.id FROM words w JOIN sought s ON s.icu COLLATE "C" = w.icu');

-- The upper join tells apart what the lower join, a group or the partitions do not, or the reverse.
-- A hashed group has the key of its first row.
SET join_collapse_limit = 1;
SET enable_sort = off;
SELECT label, rows, same FROM compare_each(
    'text above citext',
    $$SELECT w.id FROM words w JOIN lower_words l ON l.ci = w.ci
      JOIN (SELECT upper(t) AS t FROM sought) s ON s.t = w.ci::text$$,
    'C above any case',
    $$SELECT w.id FROM words w JOIN lower_words l ON l.icu = w.icu
      JOIN (SELECT upper(t) AS t FROM sought) s ON s.t = w.icu COLLATE "C"$$,
    'C above a group',
    $$SELECT g.* FROM (SELECT icu, count(*) FROM words GROUP BY icu) g
      JOIN sought s ON s.t = g.icu COLLATE "C"$$,
    'text above a group',
    'SELECT g.* FROM (SELECT ci, count(*) FROM words GROUP BY ci) g JOIN sought s ON s.t = g.ci::text',
    'C above a window',
    $$SELECT g.* FROM (SELECT icu, count(*) OVER (PARTITION BY icu) FROM words) g
      JOIN sought s ON s.t = g.icu COLLATE "C"$$,
    'any case above partitions', $$SELECT p.t FROM parted p JOIN sought s ON s.icu = p.t WHERE s.t > 'a'$$);
RESET enable_sort;

-- The hash of a name ignores its collation, which matters only to a join that does not hash.
CREATE TABLE names AS SELECT id, t::name AS n FROM words;
ANALYZE names;
CREATE VIEW compared AS SELECT label, rows, same FROM compare_each(
    'name and text', 'SELECT w.id FROM sought s JOIN names w ON s.t = w.n COLLATE any_case',
    'arrays of names',
    'SELECT w.id FROM sought s JOIN names w ON ARRAY[s.t::name] = ARRAY[w.n] COLLATE any_case',
    'name and name', 'SELECT w.id FROM sought s JOIN names w ON s.t::name = w.n COLLATE any_case');
SET enable_hashjoin = off;
SET enable_nestloop = on;
RESET cpu_tuple_cost;
TABLE compared;
SET enable_nestloop = off;
SET enable_mergejoin = on;
TABLE compared;

-- starts_with is leakproof, but refuses this collation. No lookup finds a row to call it on.
CREATE TABLE looked_up AS SELECT id + 5000 AS k, id::text AS t FROM fact;
CREATE INDEX ON looked_up (k);
ANALYZE looked_up;
SET enable_hashjoin = off;
SET enable_nestloop = on;
SELECT rows, same FROM compare(
    $$SELECT d.k FROM dim d JOIN looked_up l USING (k) WHERE starts_with(lower(l.t) COLLATE any_case, '1')$$);

-- A scan's own condition in such a collation is not tested by its bytes.
SELECT rows, same FROM compare($$SELECT w.id FROM words w JOIN fact f USING (id) WHERE w.icu = 'Word7'$$);
