-- The customers who have spent most.
SELECT c.id, c.name, v.orders, v.spent_cents
FROM customers c
JOIN customer_totals v ON v.customer_id = c.id
WHERE c.tenant_id = :tenant
ORDER BY v.spent_cents DESC, c.id
LIMIT 20
