-- A segment's spending this month against the month before, from a CTE that is read twice.
WITH monthly AS (
    SELECT customer_id, date_trunc('month', created_at) AS month, sum(total_cents) AS cents
    FROM orders
    WHERE tenant_id = :tenant AND status <> 'cancelled'
    GROUP BY 1, 2)
SELECT c.id, c.name, this.cents, last.cents
FROM customers c
JOIN monthly this ON this.customer_id = c.id AND this.month = :month
LEFT JOIN monthly last ON last.customer_id = c.id AND last.month = this.month - interval '1 month'
WHERE c.tenant_id = :tenant AND c.segment = :segment
ORDER BY this.cents DESC, c.id
LIMIT 25
