-- How many of each quarter's new customers ordered in each later quarter.
SELECT date_trunc('quarter', c.created_at) AS cohort, date_trunc('quarter', o.created_at) AS quarter,
       count(DISTINCT c.id)
FROM customers c
JOIN orders o ON o.customer_id = c.id
WHERE c.tenant_id = :tenant AND c.created_at >= :year
GROUP BY 1, 2
ORDER BY 1, 2
