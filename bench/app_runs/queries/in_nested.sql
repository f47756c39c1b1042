-- The payments of tagged customers, by chained scopes.
SELECT method, status, count(*), sum(amount_cents)
FROM payments
WHERE tenant_id = :tenant
  AND order_id IN (SELECT id FROM orders WHERE customer_id IN (
      SELECT customer_id FROM customer_tags WHERE tag_id IN (
          SELECT id FROM tags WHERE tenant_id = :tenant AND name = :tag)))
GROUP BY method, status
ORDER BY method, status
