-- The latest activity of an agent's customers.
SELECT e.id, e.kind, e.payload, e.created_at, c.name
FROM events e
JOIN customers c ON c.id = e.customer_id
WHERE c.tenant_id = :tenant AND c.owner_id = :agent AND e.created_at >= :month
ORDER BY e.created_at DESC, e.id DESC
LIMIT 30
