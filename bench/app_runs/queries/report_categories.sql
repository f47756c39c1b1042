-- This year's revenue by month and category.
SELECT date_trunc('month', o.created_at) AS month, p.category, sum(i.quantity * i.price_cents)
FROM orders o
JOIN order_items i ON i.order_id = o.id
JOIN products p ON p.id = i.product_id
WHERE o.tenant_id = :tenant AND o.created_at >= :year AND o.status <> 'cancelled'
GROUP BY 1, 2
ORDER BY 1, 2
