-- The views that dashboards read. They go into the first schema of the search path.

CREATE VIEW customer_totals AS
SELECT customer_id, count(*) AS orders, sum(total_cents) AS spent_cents,
       max(created_at) AS last_order_at
FROM orders
WHERE status <> 'cancelled'
GROUP BY customer_id;

CREATE VIEW product_sales AS
SELECT tenant_id, product_id, sum(quantity) AS units, sum(quantity * price_cents) AS revenue_cents
FROM order_items
GROUP BY tenant_id, product_id;

CREATE VIEW ticket_activity AS
SELECT ticket_id, count(*) AS comments, max(created_at) AS last_comment_at,
       min(created_at) FILTER (WHERE author_id IS NOT NULL) AS first_reply_at
FROM comments
GROUP BY ticket_id;
