-- Two tiles of a dashboard, from a CTE that is read twice.
WITH units AS (
    SELECT order_id, sum(quantity) AS units FROM order_items WHERE tenant_id = :tenant GROUP BY 1)
SELECT 'to ship' AS tile, count(*), sum(u.units)
FROM orders o JOIN units u ON u.order_id = o.id
WHERE o.tenant_id = :tenant AND o.status = 'pending'
UNION ALL
SELECT 'in question', count(*), sum(u.units)
FROM tickets t JOIN units u ON u.order_id = t.order_id
WHERE t.tenant_id = :tenant AND t.status = 'open'
ORDER BY tile
