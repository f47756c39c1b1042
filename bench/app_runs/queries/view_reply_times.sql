-- How soon each team answered this quarter.
SELECT u.team, count(*), avg(v.first_reply_at - t.created_at), sum(v.comments)
FROM tickets t
JOIN users u ON u.id = t.assignee_id
JOIN ticket_activity v ON v.ticket_id = t.id
WHERE t.tenant_id = :tenant AND t.created_at >= :quarter
GROUP BY u.team
ORDER BY u.team
