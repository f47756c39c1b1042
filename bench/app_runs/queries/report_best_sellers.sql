-- This month's best sellers in one country.
SELECT p.sku, p.name, sum(i.quantity) AS units
FROM order_items i
JOIN orders o ON o.id = i.order_id
JOIN customers c ON c.id = o.customer_id
JOIN products p ON p.id = i.product_id
WHERE i.tenant_id = :tenant AND o.tenant_id = :tenant AND c.tenant_id = :tenant
  AND p.tenant_id = :tenant AND o.created_at >= :month AND c.country = :country
GROUP BY p.id
ORDER BY units DESC, p.id
LIMIT 10
