-- The customers whose addresses bounce.
SELECT c.id, c.name, s.list
FROM subscribers s
JOIN customers c ON lower(c.email) = s.email AND c.tenant_id = s.tenant_id
WHERE s.tenant_id = :tenant AND s.bounced
ORDER BY c.id, s.id
LIMIT 100
