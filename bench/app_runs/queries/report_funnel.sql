-- What a segment's customers did this quarter, by device.
SELECT e.payload ->> 'device' AS device, e.kind, count(*), count(DISTINCT c.id)
FROM customers c
JOIN events e ON e.customer_id = c.id
WHERE c.tenant_id = :tenant AND c.segment = :segment AND e.created_at >= :quarter
GROUP BY 1, 2
ORDER BY 1, 2
