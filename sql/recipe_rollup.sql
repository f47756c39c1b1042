-- Rolling days up into months.
\set ECHO none
\i examples/demos/rollup.sql
\set ECHO all
-- No visit is missed, under either plan.
SELECT count(*) AS visits, count(*) FILTER (WHERE shaped @> visitor AND layered @> visitor) AS found
FROM visits JOIN monthly_visitors ON month = date_trunc('month', day::timestamp);

-- Days of one shape give the very filter that the month's rows give.
SELECT to_char(month, 'YYYY-MM') AS month,
       shaped = (SELECT bloom_agg(visitor, 0.01, 16000) FROM visits
                 WHERE date_trunc('month', day::timestamp) = month) AS same_bytes,
       (bloom_info(shaped)).layers AS shaped_layers, (bloom_info(layered)).layers AS layered_layers
FROM monthly_visitors ORDER BY 1;

-- Both plans keep the month's rate. Self-sized days at that same rate do not.
SET client_min_messages = error;
CREATE TABLE january AS
SELECT shaped, layered,
       (SELECT bloom_union_agg(f)
        FROM (SELECT bloom_agg(visitor) FROM visits WHERE day < '2025-02-01' GROUP BY day) AS days (f)) AS unplanned
FROM monthly_visitors WHERE month = '2025-01-01';
RESET client_min_messages;
SELECT avg((shaped @> n)::int) BETWEEN 0.005 AND 0.012 AS shaped,
       avg((layered @> n)::int) BETWEEN 0.003 AND 0.012 AS layered,
       avg((unplanned @> n)::int) BETWEEN 0.15 AND 0.30 AS unplanned
FROM january, generate_series(-50000, -1) AS n;

-- A roll-up within its plan draws no warning, whatever rate was planned.
SELECT rate, bloom_fpr(f) < 1.2 * rate AS as_planned, bloom_add(f | f, -1) @> -1 AS can_be_changed
FROM unnest('{1e-6, 0.001, 0.01, 0.05, 0.5}'::float8[]) AS rate,
     LATERAL (SELECT bloom_union_agg(f) AS f
              FROM (SELECT bloom_agg(visitor, rate / 31) FROM visits WHERE day < '2025-02-01' GROUP BY day) AS days (f)) AS m;

-- These do: days at the default rate, shares that add up to no valid rate, overfull days, and an overfull month.
\set VERBOSITY sqlstate
SELECT format('SELECT bloom_union_agg(f) @> 1 AS found FROM (SELECT bloom_agg(visitor, %s) FROM visits GROUP BY day) AS days (f)',
              parameters)
FROM unnest(ARRAY['0.01', '0.05', $$0.0001, 600 + (day - '2025-01-01')$$, '0.001, 2000']) AS parameters \gexec
\set VERBOSITY default

-- The planned sizes are within 3% of the real ones.
SELECT plan, abs(month_bytes::float8 / bytes - 1) < 0.03 AS as_planned
FROM rollup_plans(0.01, 31, 1000, 16000), january,
     bloom_info(CASE plan WHEN 'layers' THEN layered ELSE shaped END);

-- The two-level search gives every day of a visit, and few others.
WITH exact AS (SELECT visitor, day FROM visits WHERE visitor % 100 = 0),
     possible AS (SELECT visitor, possible_days(visitor) FROM (SELECT DISTINCT visitor FROM exact) AS v)
SELECT (SELECT count(*) FROM exact) AS visits,
       (SELECT count(*) FROM (TABLE exact EXCEPT TABLE possible) AS d) AS missed,
       (SELECT count(*) < 10 FROM (TABLE possible EXCEPT TABLE exact) AS d) AS few_others;
