-- The comments of a team on urgent tickets.
SELECT date_trunc('month', created_at) AS month, count(*)
FROM comments
WHERE tenant_id = :tenant
  AND author_id IN (SELECT id FROM users WHERE tenant_id = :tenant AND team = 'support' AND active)
  AND ticket_id IN (SELECT id FROM tickets WHERE tenant_id = :tenant AND priority = 'urgent')
GROUP BY 1
ORDER BY 1
