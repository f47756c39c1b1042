-- The money that each salesperson's customers paid this quarter.
SELECT u.name, t.name AS shop, count(*), sum(p.amount_cents) AS paid
FROM tenants t
JOIN users u ON u.tenant_id = t.id
JOIN customers c ON c.owner_id = u.id
JOIN orders o ON o.customer_id = c.id
JOIN payments p ON p.order_id = o.id
WHERE t.id = :tenant AND u.team = 'sales' AND p.status = 'captured' AND p.created_at >= :quarter
GROUP BY u.id, t.id
ORDER BY paid DESC, u.id
LIMIT 20
