-- The first page of orders, with their customers.
SELECT o.id, o.number, o.status, o.total_cents, o.created_at, c.name, c.email
FROM orders o
JOIN customers c ON c.id = o.customer_id
WHERE o.tenant_id = :tenant
ORDER BY o.created_at DESC, o.id DESC
LIMIT 25
