-- An agent's inbox.
SELECT t.id, t.subject, t.priority, c.name, o.number
FROM tickets t
JOIN customers c ON c.id = t.customer_id
LEFT JOIN orders o ON o.id = t.order_id
WHERE t.tenant_id = :tenant AND t.assignee_id = :agent AND t.status IN ('open', 'waiting')
ORDER BY t.created_at, t.id
LIMIT 50
