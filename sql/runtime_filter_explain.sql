-- What EXPLAIN says of runtime filters, and through it: their kind, memory, and when they give up.
\i test/sql/runtime_helpers.sql
\set query 'SELECT f.id FROM fact f JOIN dim d ON d.k = f.k'

CREATE FUNCTION explained(options text, query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    line text;
    plan text;
BEGIN
    FOR line IN EXECUTE format('EXPLAIN (COSTS OFF, %s) %s', options, query) LOOP
        plan := concat_ws(E'\n', plan, line);
    END LOOP;
    RETURN plan;
END $$;

CREATE FUNCTION masked(text) RETURNS text LANGUAGE sql
RETURN regexp_replace(regexp_replace($1, '\m1[789]\d\d\M', 'N', 'g'), '\n\s*', ' ', 'g');

-- Text. The join takes its first facts before it builds, so their counts are masked.
SELECT options, masked(found[1]) AS line
FROM unnest(ARRAY['FORMAT TEXT', 'VERBOSE', 'ANALYZE']) AS options,
     regexp_matches(explained(options, :'query'), '((?:Builds )?Runtime Filter: [^\n]*)', 'g') AS found;

-- The other formats.
SELECT builds(plan), masked(probes(plan)::text) AS probes
FROM (VALUES (explained('FORMAT JSON', :'query')::jsonb), (plan_of(:'query'))) AS plans (plan);
SELECT masked(found[1]) AS xml
FROM regexp_matches(explained('ANALYZE, FORMAT XML', :'query'),
                    '(<((?:Builds-)??Runtime-Filters)>.*?</\2>)', 'g') AS found;
SELECT masked(found[1]) AS yaml
FROM regexp_matches(explained('ANALYZE, FORMAT YAML', :'query'),
                    '((?:Builds )?Runtime Filters:(?:\s+(?:- )?(?:Name|Key|Kind|Keys|Memory|Rows Tested|Rows Removed|Abandoned|Skipped): [^\n]*)+)',
                    'g') AS found;

-- Each filter has a name of its own, by which its uses are found.
SELECT built->>'Key' AS built, string_agg(probe->>'Key', '; ' ORDER BY probe->>'Key') AS used
FROM plan_of('SELECT f.id FROM fact f JOIN dim d ON d.k = f.k JOIN mid m ON m.k = f.id') AS plan,
     builds(plan) AS built, probes(plan) AS probe
WHERE probe->'Name' = built->'Name' GROUP BY 1 ORDER BY 1;

-- A join that never runs.
SELECT builds(plan_of(:'query' || ' LIMIT (SELECT 0)')) ? 'Kind' AS built;

-- With the setting off, nothing is placed, forced or not.
SET bloomtype.enable_runtime_filters = off;
SELECT explained('VERBOSE', :'query') ~ 'Custom|Runtime' AS placed;
SET bloomtype.enable_runtime_filters = on;

-- Dense integers get an exact filter, and other keys a Bloom filter that passes few strangers.
CREATE TABLE big AS SELECT i AS k, i::bigint * 1000003 AS sparse, md5(i::text) AS t
FROM generate_series(1, 200000) i;
ANALYZE big;
SELECT key, built->>'Kind' AS kind, built->'Keys' AS keys, probe->'Rows Tested' > '199000' AS tested,
       probe->'Rows Removed' BETWEEN '185000' AND '198000' AS removed
FROM unnest('{k, sparse, t}'::text[]) AS key,
     plan_of(format('SELECT FROM big b JOIN big s USING (%s) WHERE s.k %% 100 = 0', key)) AS plan,
     builds(plan) AS built, probes(plan) AS probe;

-- All of a query's filters share bloomtype.runtime_filter_memory, however many keys come.
SET bloomtype.runtime_filter_memory = '64kB';
SELECT label, rows, same,
       (SELECT coalesce(sum((built->'Memory')::integer), 0) <= 64 FROM builds(plan_of(query)) built) AS within
FROM (VALUES
    ('dense', 'SELECT b.k FROM big b JOIN big s USING (k) WHERE s.sparse % 2 = 0'),
    ('sparse', 'SELECT b.k FROM big b JOIN big s USING (sparse) WHERE s.k % 2 = 0'),
    ('three filters', 'SELECT b.k FROM big b JOIN big s USING (t) JOIN big u ON u.sparse = b.sparse
                       JOIN big v ON v.t = b.t WHERE s.k % 8 = 0 AND u.k % 7 = 0 AND v.k % 9 = 0')
) AS cases (label, query), compare(query);
RESET bloomtype.runtime_filter_memory;

-- The planner cannot tell that all keys of this build side match. Only a forced filter keeps testing.
CREATE TABLE repeating AS SELECT k % 1000 + 1 AS k FROM big;
ANALYZE repeating;
\set all_match 'SELECT r.k FROM repeating r JOIN big s USING (k) WHERE s.k + 0 <= 1000 AND s.k < 9000'
SELECT probe->'Abandoned' AS abandoned, probe->'Rows Tested' > '199000' AS tested_all
FROM probes(plan_of(:'all_match')) AS probe;
SET bloomtype.debug_force_runtime_filters = off;
SELECT probe->'Abandoned' AS abandoned, probe->'Rows Tested' > '50000' AS tested_many
FROM probes(plan_of(:'all_match')) AS probe;
SELECT explained('ANALYZE', :'all_match') ~ '\(abandoned\)' AS in_text;
SELECT rows, same FROM compare(:'all_match');

-- Unforced, a selective join is filtered. A tiny one is not.
SELECT * FROM compare('SELECT b.k FROM big b JOIN mid m ON m.k = b.k');
SELECT count(*) AS built FROM builds(plan_of('SELECT FROM dim a JOIN dim b USING (k)'));

-- Nor is one whose build side is far the larger, as here, where the smaller has only one key.
RESET cpu_tuple_cost;
SET hash_mem_multiplier = 1;
SET work_mem = '64kB';
SET bloomtype.enable_plan_changes = off;
CREATE TABLE same_key AS SELECT 7 AS k FROM generate_series(1, 20000);
ANALYZE same_key;
SELECT plan @? 'strict $.** ? (@."Node Type" == "Hash" && @."Actual Rows" == 200000)' AS hashes_larger,
       (SELECT count(*) FROM builds(plan)) AS built
FROM plan_of('SELECT FROM same_key JOIN big USING (k)') AS plan;
