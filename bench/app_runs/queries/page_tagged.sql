-- The customers who have a tag.
SELECT DISTINCT c.id, c.name, c.email
FROM customers c
JOIN customer_tags ct ON ct.customer_id = c.id
JOIN tags t ON t.id = ct.tag_id
WHERE c.tenant_id = :tenant AND t.name = :tag
ORDER BY c.name, c.id
LIMIT 50
