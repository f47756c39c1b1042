-- A later page of orders, narrowed by the customer's country and currency.
SELECT o.id, o.number, o.total_cents, c.name, p.status
FROM orders o
JOIN customers c ON c.id = o.customer_id
LEFT JOIN payments p ON p.order_id = o.id
WHERE o.tenant_id = :tenant AND c.country = :country AND c.currency = :currency
ORDER BY o.created_at DESC, o.id DESC
LIMIT 25 OFFSET 50
