-- The orders on the days of promotions.
SELECT m.day, m.name, count(*), sum(o.total_cents)
FROM promotions m
JOIN orders o ON o.tenant_id = m.tenant_id AND o.created_at::date = m.day
WHERE m.tenant_id = :tenant
GROUP BY m.id
ORDER BY m.day
