-- Primary keys, foreign keys, an index on each foreign key, and the few that pages need besides.

DO $$
DECLARE
    child text;
    key text;
    parent text;
BEGIN
    FOREACH child IN ARRAY '{tenants, users, customers, tags, subscribers, products, promotions,
                             orders, order_items, payments, tickets, comments}'::text[] LOOP
        EXECUTE format('ALTER TABLE %I ADD PRIMARY KEY (id)', child);
    END LOOP;
    ALTER TABLE customer_tags ADD PRIMARY KEY (customer_id, tag_id);
    ALTER TABLE events ADD PRIMARY KEY (id, created_at);

    FOR child, key, parent IN
        SELECT relname, attname, target
        FROM pg_class c
        JOIN pg_attribute ON attrelid = c.oid
        JOIN (VALUES ('tenant_id', 'tenants'), ('owner_id', 'users'), ('assignee_id', 'users'),
                     ('author_id', 'users'), ('customer_id', 'customers'), ('tag_id', 'tags'),
                     ('product_id', 'products'), ('order_id', 'orders'), ('ticket_id', 'tickets'))
            AS targets (name, target) ON name = attname
        WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition
        ORDER BY 1, 2
    LOOP
        EXECUTE format('ALTER TABLE %I ADD FOREIGN KEY (%I) REFERENCES %I', child, key, parent);
        EXECUTE format('CREATE INDEX ON %I (%I)', child, key);
    END LOOP;
END $$;

CREATE UNIQUE INDEX ON products (tenant_id, sku);
CREATE INDEX ON orders (tenant_id, created_at);
CREATE INDEX ON tickets (tenant_id, status);
