-- Rolls a filter a day up into a filter a month, without reading the rows again.
-- docs/stored-filters.md has the two plans.
--
-- Plan for the largest roll-up that a day will join: if months are to become years, take a year's
-- capacity, or divide the rate by a year's days. Leave room in a capacity, because past it the rate
-- climbs quickly. With one shape, adding a day twice changes nothing, so that job can be retried. With
-- layers, the month's target_fpr is a day's, so read its real rate with bloom_fpr, and bloom_cardinality
-- counts a key once for each of its days. Where a share would be round, as 1e-6 / 100 is, divide by one
-- more, or the union takes it for the wanted rate and warns.
--
-- If the rows are still at hand, bloom_agg over the month's rows needs no plan, and is the smallest.

-- The two ways to give a month the rate "fpr", and the bytes that each takes. The counts are of
-- distinct keys.
CREATE FUNCTION rollup_plans(fpr float8, days integer, day_keys bigint, month_keys bigint)
RETURNS TABLE (plan text, day_fpr float8, day_capacity bigint, day_bytes bigint, month_bytes bigint)
IMMUTABLE STRICT
BEGIN ATOMIC
    VALUES ('one shape', fpr, month_keys, bloom_size(fpr, month_keys), bloom_size(fpr, month_keys)),
           ('layers', fpr / days, NULL, bloom_size(fpr / days, day_keys),
            days * bloom_size(fpr / days, day_keys));
END;

-- Sample data: 1,000 visitors a day, of whom 500 also came the day before.
CREATE TABLE visits AS
SELECT date '2025-01-01' + d AS day, 500::bigint * d + v AS visitor
FROM generate_series(0, 58) AS d, generate_series(1, 1000) AS v;

SELECT plan, day_bytes, month_bytes FROM rollup_plans(0.01, 31, 1000, 16000);

-- "shaped" has the month's rate and capacity, so the days' bits are ORed into one layer. "layered"
-- is sized for its own day, so the days stand side by side, and each gets a share of the rate.
CREATE TABLE daily_visitors AS
SELECT day, bloom_agg(visitor, 0.01, 16000) AS shaped, bloom_agg(visitor, 0.01 / 31) AS layered
FROM visits GROUP BY day;

CREATE TABLE monthly_visitors AS
SELECT date_trunc('month', day::timestamp)::date AS month,
       bloom_union_agg(shaped) AS shaped, bloom_union_agg(layered) AS layered
FROM daily_visitors GROUP BY 1;

-- The days on which a visitor may have come. A month that rules them out spares its days' probes.
CREATE FUNCTION possible_days(visitor bigint) RETURNS SETOF date STABLE STRICT
BEGIN ATOMIC
    SELECT day
    FROM monthly_visitors AS m,
         LATERAL (SELECT day FROM daily_visitors AS d
                  WHERE day >= month AND day < month + interval '1 month' AND d.shaped @> visitor
                  OFFSET 0) AS days
    WHERE m.shaped @> visitor;
END;

SELECT * FROM possible_days(16000) ORDER BY 1;
