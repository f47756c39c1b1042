-- The refunds of fragile products, by category.
SELECT p.category, count(DISTINCT y.id), sum(i.quantity * i.price_cents)
FROM payments y
JOIN order_items i ON i.order_id = y.order_id
JOIN products p ON p.id = i.product_id
WHERE y.tenant_id = :tenant AND y.status = 'refunded' AND p.attributes @> '{"fragile": true}'
GROUP BY p.category
ORDER BY p.category
