-- The tables of a service that runs shops and their help desks. Each shop is a tenant.
-- Keys and indexes are in keys.sql, since they are quicker to build after the rows are in.

CREATE TABLE tenants (id bigint NOT NULL, name text NOT NULL, plan text NOT NULL);

CREATE TABLE users (
    id uuid NOT NULL, tenant_id bigint NOT NULL, name text NOT NULL, email text NOT NULL,
    team text NOT NULL, active boolean NOT NULL);

CREATE TABLE customers (
    id bigint NOT NULL, tenant_id bigint NOT NULL, owner_id uuid NOT NULL, name text NOT NULL,
    email text NOT NULL, country text NOT NULL, currency text NOT NULL, segment text NOT NULL,
    profile jsonb NOT NULL, created_at timestamptz NOT NULL);

CREATE TABLE tags (id bigint NOT NULL, tenant_id bigint NOT NULL, name text NOT NULL);

CREATE TABLE customer_tags (
    customer_id bigint NOT NULL, tag_id bigint NOT NULL, tenant_id bigint NOT NULL);

CREATE TABLE subscribers (
    id bigint NOT NULL, tenant_id bigint NOT NULL, email text NOT NULL, list text NOT NULL,
    bounced boolean NOT NULL);

CREATE TABLE products (
    id bigint NOT NULL, tenant_id bigint NOT NULL, sku text NOT NULL, name text NOT NULL,
    category text NOT NULL, price_cents integer NOT NULL, discontinued boolean NOT NULL,
    attributes jsonb NOT NULL);

CREATE TABLE promotions (
    id bigint NOT NULL, tenant_id bigint NOT NULL, name text NOT NULL, day date NOT NULL);

CREATE TABLE orders (
    id bigint NOT NULL, tenant_id bigint NOT NULL, customer_id bigint NOT NULL,
    number text NOT NULL, status text NOT NULL, channel text NOT NULL, currency text NOT NULL,
    total_cents bigint NOT NULL, on_hold boolean NOT NULL, created_at timestamptz NOT NULL,
    shipped_at timestamptz);

CREATE TABLE order_items (
    id bigint NOT NULL, tenant_id bigint NOT NULL, order_id bigint NOT NULL,
    product_id bigint NOT NULL, quantity integer NOT NULL, price_cents integer NOT NULL);

CREATE TABLE payments (
    id uuid NOT NULL, tenant_id bigint NOT NULL, order_id bigint NOT NULL, reference text NOT NULL,
    method text NOT NULL, status text NOT NULL, amount_cents bigint NOT NULL,
    created_at timestamptz NOT NULL);

CREATE TABLE tickets (
    id uuid NOT NULL, tenant_id bigint NOT NULL, customer_id bigint NOT NULL, order_id bigint,
    assignee_id uuid, subject text NOT NULL, status text NOT NULL, priority text NOT NULL,
    created_at timestamptz NOT NULL, closed_at timestamptz);

CREATE TABLE comments (
    id bigint NOT NULL, tenant_id bigint NOT NULL, ticket_id uuid NOT NULL, author_id uuid,
    body text NOT NULL, created_at timestamptz NOT NULL);

CREATE TABLE events (
    id bigint NOT NULL, tenant_id bigint NOT NULL, customer_id bigint NOT NULL, kind text NOT NULL,
    payload jsonb NOT NULL, created_at timestamptz NOT NULL) PARTITION BY RANGE (created_at);

DO $$
DECLARE
    month timestamptz;
BEGIN
    FOR month IN SELECT generate_series(timestamptz '2025-01-01', '2025-12-01', '1 month') LOOP
        EXECUTE format('CREATE TABLE %I PARTITION OF events FOR VALUES FROM (%L) TO (%L)',
                       to_char(month, '"events_"YYYY_MM'), month, month + interval '1 month');
    END LOOP;
END $$;
