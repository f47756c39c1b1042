-- The products that have not sold this month.
SELECT id, sku, name
FROM products
WHERE tenant_id = :tenant AND NOT discontinued
  AND id NOT IN (SELECT i.product_id FROM order_items i JOIN orders o ON o.id = i.order_id
                 WHERE o.tenant_id = :tenant AND o.created_at >= :month)
ORDER BY price_cents DESC, id
LIMIT 50
