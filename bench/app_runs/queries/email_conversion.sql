-- What the readers of each list have ordered this quarter.
SELECT s.list, count(DISTINCT c.id), sum(o.total_cents)
FROM subscribers s
JOIN customers c ON lower(c.email) = lower(s.email)
JOIN orders o ON o.customer_id = c.id
WHERE s.tenant_id = :tenant AND c.tenant_id = :tenant AND o.created_at >= :quarter
GROUP BY s.list
ORDER BY s.list
