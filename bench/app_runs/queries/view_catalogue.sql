-- A category's products, with their sales.
SELECT p.sku, p.name, coalesce(v.units, 0) AS units, v.revenue_cents
FROM products p
LEFT JOIN product_sales v ON v.tenant_id = p.tenant_id AND v.product_id = p.id
WHERE p.tenant_id = :tenant AND p.category = :category
ORDER BY units DESC, p.id
LIMIT 50
