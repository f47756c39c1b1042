-- A search box over tickets and their comments.
SELECT DISTINCT t.id, t.subject, t.created_at
FROM tickets t
LEFT JOIN comments m ON m.ticket_id = t.id
WHERE t.tenant_id = :tenant AND (t.subject ILIKE :search OR m.body ILIKE :search)
ORDER BY t.created_at DESC, t.id
LIMIT 20
