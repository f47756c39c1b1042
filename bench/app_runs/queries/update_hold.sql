-- Holds the pending orders that have a discontinued product.
UPDATE orders o
SET on_hold = true
FROM order_items i
JOIN products p ON p.id = i.product_id
WHERE i.order_id = o.id AND o.tenant_id = :tenant AND o.status = 'pending' AND p.discontinued
RETURNING o.id
