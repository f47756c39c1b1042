-- The most viewed products of a category this quarter.
SELECT p.sku, p.name, count(*) AS views
FROM events e
JOIN products p ON p.sku = e.payload ->> 'id' AND p.tenant_id = e.tenant_id
WHERE e.tenant_id = :tenant AND e.kind = 'view' AND e.created_at >= :quarter
  AND p.category = :category
GROUP BY p.id
ORDER BY views DESC, p.id
LIMIT 20
