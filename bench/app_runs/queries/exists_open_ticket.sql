-- The orders in progress whose customers are waiting for help.
SELECT o.id, o.number, o.total_cents
FROM orders o
WHERE o.tenant_id = :tenant AND o.status IN ('pending', 'shipped')
  AND EXISTS (SELECT 1 FROM tickets t WHERE t.customer_id = o.customer_id AND t.status = 'open')
ORDER BY o.id
LIMIT 100
