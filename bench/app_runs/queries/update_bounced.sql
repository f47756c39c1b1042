-- Stops marketing to the customers whose addresses bounce.
UPDATE customers c
SET profile = c.profile || '{"marketing": false}'
FROM subscribers s
WHERE s.email = lower(c.email) AND s.tenant_id = :tenant AND c.tenant_id = :tenant AND s.bounced
RETURNING c.id, c.profile ->> 'marketing'
