-- A chart of this month's visits, with a point for every day.
SELECT d.day, count(e.id)
FROM generate_series(CAST(:month AS timestamptz), :today, interval '1 day') AS d (day)
LEFT JOIN events e
    ON date_trunc('day', e.created_at) = d.day AND e.tenant_id = :tenant AND e.kind = 'view'
GROUP BY d.day
ORDER BY d.day
