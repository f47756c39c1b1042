-- A page of customers, with counts that an ORM adds as subqueries.
SELECT c.id, c.name,
       (SELECT count(*) FROM orders o WHERE o.customer_id = c.id) AS orders,
       (SELECT count(*) FROM tickets t JOIN comments m ON m.ticket_id = t.id
        WHERE t.customer_id = c.id) AS comments
FROM customers c
WHERE c.tenant_id = :tenant AND c.segment = :segment
ORDER BY c.id DESC
LIMIT 25
