-- The count that a paginator shows under a filtered list.
SELECT count(DISTINCT o.id)
FROM orders o
JOIN order_items i ON i.order_id = o.id
JOIN products p ON p.id = i.product_id
WHERE o.tenant_id = :tenant AND p.category = :category AND o.status = 'delivered'
