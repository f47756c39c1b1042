-- The customers who filled a cart this month and have not ordered since.
SELECT count(DISTINCT e.customer_id)
FROM events e
WHERE e.tenant_id = :tenant AND e.kind = 'cart' AND e.created_at >= :month
  AND NOT EXISTS (SELECT 1 FROM orders o
                  WHERE o.customer_id = e.customer_id AND o.created_at >= e.created_at)
