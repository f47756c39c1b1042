-- When an agent's customers were last seen, by DISTINCT ON within the tenant.
SELECT c.id, c.name, e.kind, e.created_at
FROM customers c
LEFT JOIN (SELECT DISTINCT ON (customer_id) customer_id, kind, created_at
           FROM events
           WHERE tenant_id = :tenant
           ORDER BY customer_id, created_at DESC, id DESC) e ON e.customer_id = c.id
WHERE c.tenant_id = :tenant AND c.owner_id = :agent
ORDER BY e.created_at DESC NULLS LAST, c.id
LIMIT 50
