-- The latest comment on each open ticket, by DISTINCT ON.
SELECT t.id, t.subject, m.body, m.created_at
FROM tickets t
JOIN (SELECT DISTINCT ON (ticket_id) ticket_id, body, created_at
      FROM comments
      ORDER BY ticket_id, created_at DESC, id DESC) m ON m.ticket_id = t.id
WHERE t.tenant_id = :tenant AND t.status = 'open'
ORDER BY m.created_at, t.id
LIMIT 50
