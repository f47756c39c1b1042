-- The recipes of 0.1.0, as test/frozen/0.1.0/recipes.sql filled them: each is read, written and read again.

SET search_path = allow_list, public;
CALL block_hosts('{new.example}');
CALL allow_hosts(hosts(501, 1000));
SELECT 'allow_list', bool_and(is_blocked(n || '.example') = (n <= 500)) AND is_blocked('new.example')
FROM generate_series(1, 1000) n;

SET search_path = anti_join, public;
INSERT INTO customers VALUES ('20000@example.com');
SELECT 'anti_join', count(*) = (SELECT count(*) FROM new_signups) AND count(*) = (SELECT count(*) FROM new_signups_by_join)
FROM signups s WHERE NOT EXISTS (SELECT FROM customers c WHERE c.email = s.email);

SET search_path = audience_overlap, public;
SELECT 'audience_overlap', array_agg(shared ORDER BY one, other) = ARRAY[60000 / 6, 60000 / 10, 60000 / 15]::bigint[]
FROM audience_overlaps;

SET search_path = logged_in_users, public;
DO $$ BEGIN PERFORM log_out(n * 997), log_in(n * 997 + 1) FROM generate_series(-100, 100, 2) n; END $$;
SELECT 'logged_in_users', bool_and(is_logged_in(n * 997) = (n % 2 <> 0) AND is_logged_in(n * 997 + 1) = (n % 2 = 0))
FROM generate_series(-100, 100) n;

SET search_path = parquet_catalog, public;
SELECT 'parquet_catalog',
       array_agg(file || ' ' || row_group ORDER BY file) = '{january.parquet 1, march.parquet 0}'
FROM parquet_row_groups('id', 25);

SET search_path = partition_skipping, public;
SELECT 'partition_skipping: reads one partition', array_agg(c) = ARRAY['early'::regclass]
FROM events_by_trace.candidates(md5('5')::uuid) c;
INSERT INTO events SELECT n, md5(n::text)::uuid FROM generate_series(201, 220) n;
CALL events_by_trace.refresh();
SELECT 'partition_skipping: finds every row', array_agg(n ORDER BY n) = ARRAY(SELECT generate_series(1, 220))
FROM generate_series(1, 220) k, events_by_trace.find(md5(k::text)::uuid);

SET search_path = revocation_list, public;
DELETE FROM revoked_tokens WHERE expires_at <= to_timestamp(300);
INSERT INTO revoked_tokens SELECT md5(n::text)::uuid, to_timestamp(n) FROM generate_series(601, 1500) n;
SELECT 'revocation_list', bool_and(is_revoked(md5(n::text)::uuid) = (n BETWEEN 301 AND 1500))
FROM generate_series(1, 2000) n;

SET search_path = rollup, public;
SELECT 'rollup: finds the days', bool_and(day IN (SELECT possible_days(visitor))) FROM visits WHERE visitor % 500 = 0;
SELECT 'rollup: plans', count(*) = 2 AND bool_and(month_bytes > 0) FROM rollup_plans(0.01, 31, 1000, 16000);

SET search_path = seen_before, public;
SELECT 'seen_before', count(*) = 400 AND bool_and(is_new = (place > 300))
FROM mark_seen(ARRAY(SELECT 'key ' || generate_series(1, 400)));

SET search_path = sharded_addresses, public;
SELECT 'sharded_addresses', count(*) = 2000 AND bool_and(may_have_address(ip))
FROM possible_addresses(ARRAY(TABLE addresses)) ip;

SET search_path = sort_and_deduplicate, public;
SELECT 'sort_and_deduplicate', ARRAY(TABLE visitors) = ARRAY(SELECT DISTINCT user_id::bigint FROM page_views ORDER BY 1);
