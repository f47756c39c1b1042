-- The delivered orders that have no captured payment.
SELECT o.id, o.number, o.total_cents
FROM orders o
WHERE o.tenant_id = :tenant AND o.status = 'delivered' AND o.created_at >= :year
  AND NOT EXISTS (SELECT 1 FROM payments p WHERE p.order_id = o.id AND p.status = 'captured')
ORDER BY o.total_cents DESC, o.id
LIMIT 50
