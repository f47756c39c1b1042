-- Fills the tables for 2024 and 2025, at the scale in the setting app.scale. Every value is a
-- function of a row's number and a fixed seed, so it does not depend on the plans of this file.

CREATE SCHEMA generator;
SET search_path = generator, public;

-- A number from 0 to below 1. Draws with different seeds are independent.
CREATE FUNCTION draw(n bigint, seed int) RETURNS float8 LANGUAGE sql IMMUTABLE
    RETURN (hashint8extended(n, seed) & 4294967295)::float8 / 4294967296::float8;

-- A number from 0 to below size, and likelier to be small.
CREATE FUNCTION skewed(n bigint, seed int, size bigint) RETURNS int LANGUAGE sql IMMUTABLE
    RETURN floor(size * power(draw(n, seed), 2));

CREATE FUNCTION pick(n bigint, seed int, VARIADIC choices text[]) RETURNS text
    LANGUAGE sql IMMUTABLE RETURN choices[1 + skewed(n, seed, cardinality(choices))];

CREATE FUNCTION scaled(count int) RETURNS int LANGUAGE sql STABLE
    RETURN ceil(count * current_setting('app.scale')::float8);

-- The first of 200 tenants has 21% of the customers, the 15th has 1%, and the 150th has 0.1%.
CREATE FUNCTION tenant_of(customer bigint) RETURNS bigint LANGUAGE sql IMMUTABLE
    RETURN floor(power(201, power(draw(customer, 1), 1.3)));

CREATE FUNCTION user_id(tenant bigint, nth int) RETURNS uuid LANGUAGE sql IMMUTABLE
    RETURN md5('user ' || tenant::text || ' ' || nth::text)::uuid;

CREATE FUNCTION email_of(customer bigint) RETURNS text LANGUAGE sql IMMUTABLE
    RETURN pick(customer, 2, 'buyer', 'Buyer', 'info', 'Office') || '.' || customer::text || '@'
           || pick(customer, 3, 'example.com', 'example.org', 'Example.net');

CREATE FUNCTION price_of(product bigint) RETURNS int LANGUAGE sql IMMUTABLE
    RETURN 199 + 100 * skewed(product, 4, 200);

-- The time by which this share of the two years has passed.
CREATE FUNCTION moment(share float8) RETURNS timestamptz LANGUAGE sql IMMUTABLE
    RETURN to_timestamp(1704067200 + floor(share * 731 * 86400));

-- One of the customers who had signed up by then. The early ones come back most often.
CREATE FUNCTION customer_by(share float8, n bigint, seed int, customers int) RETURNS bigint
    LANGUAGE sql IMMUTABLE RETURN 1 + floor(customers * share * power(draw(n, seed), 1.5));

CREATE TABLE sizes AS
SELECT *, sum(products) OVER (ORDER BY tenant_id) - products + 1 AS first_product
FROM (SELECT t::bigint AS tenant_id, 3 + scaled(1000) / t AS users,
             20 + scaled(6000) / t AS products
      FROM generate_series(1, 200) t) s;
ANALYZE sizes;

INSERT INTO tenants
SELECT t, 'Shop ' || t, CASE WHEN t <= 5 THEN 'enterprise' WHEN t <= 40 THEN 'pro' ELSE 'basic' END
FROM generate_series(1, 200) t;

INSERT INTO users
SELECT user_id(tenant_id, nth), tenant_id, 'Agent ' || nth,
       format('agent.%s@shop%s.example', nth, tenant_id),
       (ARRAY['support', 'sales', 'support', 'billing'])[1 + nth % 4], nth % 11 <> 2
FROM sizes, generate_series(0, users - 1) nth
ORDER BY tenant_id, nth;

-- The country decides the currency.
INSERT INTO customers
SELECT n, tenant_id, user_id(tenant_id, skewed(n, 5, users)), 'Customer ' || n, email_of(n), country,
       CASE country WHEN 'US' THEN 'USD' WHEN 'GB' THEN 'GBP' WHEN 'JP' THEN 'JPY' ELSE 'EUR' END,
       CASE WHEN draw(n, 6) < 0.03 THEN 'enterprise' WHEN draw(n, 6) < 0.2 THEN 'business'
            ELSE 'consumer' END,
       jsonb_build_object('source', pick(n, 7, 'search', 'ads', 'social', 'referral'),
                          'marketing', draw(n, 8) < 0.6),
       moment((n - 1)::float8 / scaled(200000))
FROM (SELECT n, tenant_of(n) AS tenant_id,
             pick(n, 9, 'US', 'DE', 'GB', 'FR', 'ES', 'IT', 'NL', 'JP') AS country
      FROM generate_series(1, scaled(200000)) n) c
JOIN sizes USING (tenant_id)
ORDER BY n;

INSERT INTO tags
SELECT (t - 1) * 8 + nth, t, name
FROM generate_series(1, 200) t,
     unnest('{newsletter,returning,discount,wholesale,beta,vip,at-risk,fraud}'::text[])
         WITH ORDINALITY AS names (name, nth)
ORDER BY 1;

-- Each tag is half as common as the one before it, but enterprises tend to be VIPs.
INSERT INTO customer_tags
SELECT id, (tenant_id - 1) * 8 + nth, tenant_id
FROM customers, generate_series(1, 8) nth
WHERE draw(id * 8 + nth, 10)
      < CASE WHEN nth = 6 AND segment = 'enterprise' THEN 0.5 ELSE power(0.5::float8, nth) END
ORDER BY 1, 2;

-- Half of the subscribers are customers.
INSERT INTO subscribers
SELECT n, tenant_of(2 * n),
       lower(CASE WHEN draw(n, 11) < 0.5 THEN email_of(2 * n)
                  ELSE 'reader.' || n || '@example.com' END),
       pick(n, 12, 'weekly', 'offers', 'launches', 'events'), draw(n, 13) < 0.03
FROM generate_series(1, scaled(200000) / 2) n;

-- The least popular products are the ones that are discontinued.
INSERT INTO products
SELECT id, tenant_id, 'SKU-' || id,
       pick(id, 14, 'Classic', 'Compact', 'Deluxe', 'Organic', 'Travel') || ' item ' || id,
       pick(id, 15, 'clothing', 'home', 'books', 'toys', 'sports', 'garden', 'audio', 'tools'),
       price_of(id), nth >= 0.95 * products,
       jsonb_build_object('colour', pick(id, 16, 'black', 'white', 'blue', 'red', 'green'),
                          'fragile', draw(id, 17) < 0.1)
FROM sizes, generate_series(0, products - 1) nth, LATERAL (SELECT first_product + nth AS id) p
ORDER BY id;

INSERT INTO promotions
SELECT n, (n - 1) / 12 + 1, pick(n, 18, 'flash sale', 'free shipping', 'clearance'),
       date '2024-01-01' + (n - 1) % 12 * 60 + floor(60 * draw(n, 19))::int
FROM generate_series(1, 200 * 12) n;

CREATE TABLE placed AS
SELECT n, share, customer_by(share, n, 20, customers) AS customer_id
FROM (SELECT scaled(700000) AS orders, scaled(200000) AS customers OFFSET 0) s,
     generate_series(1, orders) n, LATERAL (SELECT (n - 1)::float8 / orders AS share) p;
ANALYZE placed, customers;

INSERT INTO order_items
SELECT row_number() OVER (ORDER BY n, line), tenant_id, n, product,
       1 + skewed(n * 4 + line, 21, 4), price_of(product)
FROM (SELECT n, tenant_of(customer_id) AS tenant_id FROM placed OFFSET 0) o
JOIN sizes USING (tenant_id)
JOIN generate_series(0, 3) line ON line <= 4 * draw(n, 22),
LATERAL (SELECT first_product + skewed(n * 4 + line, 23, products) AS product) p;
ANALYZE order_items;

-- The age of an order decides its status, and the customer's segment its channel.
INSERT INTO orders
SELECT n, tenant_id, customer_id, 'R' || (1000000 + n), status,
       CASE WHEN segment = 'enterprise' THEN 'sales' ELSE pick(n, 24, 'web', 'app', 'store') END,
       currency, total, false, moment(share),
       CASE WHEN status NOT IN ('pending', 'cancelled')
            THEN moment(share + 0.008 * draw(n, 25)) END
FROM placed
JOIN customers c ON c.id = customer_id
JOIN (SELECT order_id AS n, sum(quantity * price_cents) AS total FROM order_items GROUP BY 1) i
    USING (n),
LATERAL (SELECT CASE WHEN draw(n, 26) < 0.04 THEN 'cancelled' WHEN share > 0.992 THEN 'pending'
                     WHEN share > 0.98 THEN 'shipped' WHEN draw(n, 26) < 0.06 THEN 'returned'
                     ELSE 'delivered' END AS status) s
ORDER BY n;
ANALYZE orders;

INSERT INTO payments
SELECT md5('payment ' || id)::uuid, tenant_id, id, 'pay_' || left(md5(id::text), 16),
       CASE WHEN channel = 'sales' THEN 'invoice' ELSE pick(id, 27, 'card', 'wallet', 'bank') END,
       CASE WHEN status = 'returned' THEN 'refunded' WHEN status = 'cancelled' THEN 'failed'
            WHEN draw(id, 28) < 0.005 THEN 'disputed' ELSE 'captured' END,
       total_cents, created_at + interval '1 minute'
FROM orders
WHERE draw(id, 29) < CASE status WHEN 'cancelled' THEN 0.4 WHEN 'pending' THEN 0.6 ELSE 0.9 END
ORDER BY orders.id;

-- Returns cause tickets, and few of the old tickets are still open.
INSERT INTO tickets
SELECT md5('ticket ' || id)::uuid, tenant_id, customer_id, CASE WHEN draw(id, 30) < 0.7 THEN id END,
       CASE WHEN NOT open OR draw(id, 31) < 0.8 THEN user_id(tenant_id, skewed(id, 32, users)) END,
       pick(id, 33, 'Delivery of', 'Question about', 'Refund for', 'Damage to') || ' ' || number,
       CASE WHEN open THEN pick(id, 34, 'open', 'waiting') ELSE 'closed' END,
       CASE WHEN draw(id, 35) < CASE channel WHEN 'sales' THEN 0.5 ELSE 0.03 END THEN 'urgent'
            ELSE pick(id, 36, 'normal', 'low', 'high') END,
       created_at + interval '1 hour',
       CASE WHEN NOT open THEN created_at + (8 + skewed(id, 37, 200)) * interval '1 hour' END
FROM orders JOIN sizes USING (tenant_id),
LATERAL (SELECT draw(id, 38) < CASE WHEN created_at > '2025-12-01' THEN 0.7 ELSE 0.01 END AS open) s
WHERE draw(id, 39) < CASE status WHEN 'returned' THEN 0.9 ELSE 0.2 END
ORDER BY orders.id;

-- The customer, who is no user, and the assignee write in turn.
INSERT INTO comments
SELECT row_number() OVER (ORDER BY created_at + nth * interval '1 hour', id), tenant_id, id,
       CASE WHEN nth % 2 = 1 THEN assignee_id END,
       pick(n + nth, 40, 'Thank you for the quick answer.', 'Is there any news about this?',
            'The parcel has not arrived, and its tracking page shows nothing new.',
            'We have sent a replacement, which should be there within three days.',
            'Please send a refund to the card that was charged.'),
       created_at + nth * interval '1 hour'
FROM (SELECT *, substring(subject FROM ' R(\d+)')::bigint * 8 AS n FROM tickets OFFSET 0) t,
     generate_series(0, floor(5 * draw(n, 41))::int) nth;

-- Events are kept for 2025 alone. A payload's id names a product or a payment.
INSERT INTO events
SELECT row_number() OVER (ORDER BY created_at, kind, n), tenant_id, customer_id, kind,
       jsonb_build_object('id', id, 'device', pick(n, 42, 'phone', 'desktop', 'tablet')), created_at
FROM (SELECT n, tenant_id, customer_id, pick(n, 43, 'view', 'view', 'cart', 'wish') AS kind,
             'SKU-' || first_product + skewed(n, 44, products) AS id, moment(share) AS created_at
      FROM (SELECT n, share, customer_by(share, n, 45, customers) AS customer_id
            FROM (SELECT scaled(800000) AS visits, scaled(200000) AS customers OFFSET 0) s,
                 generate_series(1, visits) n,
                 LATERAL (SELECT (366 + 365 * (n - 1)::float8 / visits) / 731 AS share) p
            OFFSET 0) v
      JOIN sizes ON tenant_id = tenant_of(customer_id)
      UNION ALL
      SELECT o.id, o.tenant_id, customer_id, 'webhook', reference, p.created_at
      FROM payments p JOIN orders o ON o.id = order_id
      WHERE draw(o.id, 46) < 0.6) e
WHERE created_at >= '2025-01-01' AND created_at < '2026-01-01';

RESET search_path;
DROP SCHEMA generator CASCADE;
