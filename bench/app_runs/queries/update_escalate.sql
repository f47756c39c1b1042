-- Escalates the open tickets of customers who have spent much.
UPDATE tickets t
SET priority = 'high'
FROM customer_totals v
WHERE v.customer_id = t.customer_id AND t.tenant_id = :tenant AND t.status = 'open'
  AND t.priority = 'low' AND v.spent_cents > 200000
RETURNING t.id
