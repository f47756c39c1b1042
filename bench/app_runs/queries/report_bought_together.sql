-- What is bought together with one product.
SELECT p.sku, count(*) AS times
FROM order_items mine
JOIN order_items other ON other.order_id = mine.order_id AND other.product_id <> mine.product_id
JOIN products p ON p.id = other.product_id
WHERE mine.tenant_id = :tenant AND mine.product_id = :product
GROUP BY p.id
ORDER BY times DESC, p.id
LIMIT 10
