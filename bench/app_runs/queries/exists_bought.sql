-- The size of an audience: customers who bought from a category this quarter.
SELECT count(*)
FROM customers c
WHERE c.tenant_id = :tenant AND c.profile @> '{"marketing": true}'
  AND EXISTS (SELECT 1
              FROM orders o
              JOIN order_items i ON i.order_id = o.id
              JOIN products p ON p.id = i.product_id
              WHERE o.customer_id = c.id AND o.created_at >= :quarter AND p.category = :category)
