-- The latest order of each customer of a segment, by a window.
SELECT c.id, c.name, o.number, o.created_at
FROM customers c
JOIN (SELECT *, row_number() OVER (PARTITION BY customer_id ORDER BY created_at DESC, id DESC) AS nth
      FROM orders) o ON o.customer_id = c.id AND o.nth = 1
WHERE c.tenant_id = :tenant AND c.segment = :segment
ORDER BY o.created_at DESC, c.id
LIMIT 50
