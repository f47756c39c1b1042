-- The webhooks of disputed payments.
SELECT p.reference, p.amount_cents, e.created_at
FROM payments p
JOIN events e ON e.payload ->> 'id' = p.reference
WHERE p.tenant_id = :tenant AND e.tenant_id = :tenant AND p.status = 'disputed'
  AND e.kind = 'webhook'
ORDER BY e.created_at DESC, e.id DESC
LIMIT 100
