-- The lines of a page of orders, as an ORM preloads them.
SELECT i.id, i.order_id, i.quantity, p.sku, p.name
FROM order_items i
JOIN products p ON p.id = i.product_id
WHERE i.order_id IN (SELECT id FROM orders WHERE tenant_id = :tenant
                     ORDER BY created_at DESC, id DESC LIMIT 50)
ORDER BY i.id
