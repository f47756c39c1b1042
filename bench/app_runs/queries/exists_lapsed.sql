-- The customers who have ordered, but not this quarter.
SELECT c.country, count(*)
FROM customers c
WHERE c.tenant_id = :tenant
  AND EXISTS (SELECT 1 FROM orders o WHERE o.customer_id = c.id)
  AND NOT EXISTS (SELECT 1 FROM orders o WHERE o.customer_id = c.id AND o.created_at >= :quarter)
GROUP BY c.country
ORDER BY c.country
