-- The last three orders of the customers who have urgent tickets, by LATERAL.
SELECT t.id, o.number, o.status, o.payment
FROM tickets t
CROSS JOIN LATERAL (SELECT o.number, o.status, p.status AS payment
                    FROM orders o
                    LEFT JOIN payments p ON p.order_id = o.id
                    WHERE o.customer_id = t.customer_id
                    ORDER BY o.created_at DESC, o.id DESC
                    LIMIT 3) o
WHERE t.tenant_id = :tenant AND t.status = 'open' AND t.priority = 'urgent'
ORDER BY t.id, o.number
