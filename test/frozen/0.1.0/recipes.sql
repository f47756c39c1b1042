-- Sets up the recipes of 0.1.0, each in a schema of its name, and fills them. Run it in this folder.
-- In 0.1.0, "\copy (TABLE recipe_values) TO 'recipe_values.tsv'" then saved the values that they held.

CREATE SCHEMA allow_list;
SET search_path = allow_list, public;
\ir examples/allow_list.sql
CREATE FUNCTION hosts(first integer, last integer) RETURNS text[]
RETURN ARRAY(SELECT n || '.example' FROM generate_series(first, last) n);
CALL replace_blocklist(hosts(1, 500));

CREATE SCHEMA anti_join;
SET search_path = anti_join, public;
\ir examples/anti_join.sql

CREATE SCHEMA audience_overlap;
SET search_path = audience_overlap, public;
\ir examples/audience_overlap.sql

CREATE SCHEMA logged_in_users;
SET search_path = logged_in_users, public;
\ir examples/logged_in_users.sql
SELECT count(log_in(n * 997)) FROM generate_series(-100, 100) n;

CREATE SCHEMA parquet_catalog;
SET search_path = parquet_catalog, public;
\ir examples/parquet_catalog.sql
\copy parquet_listing FROM 'parquet_events.csv' (FORMAT csv)
CALL parquet_catalog_load();

CREATE SCHEMA partition_skipping;
SET search_path = partition_skipping, public;
\ir examples/partition_skipping.sql
CREATE TABLE events (n integer, trace uuid) PARTITION BY RANGE (n);
CREATE TABLE early PARTITION OF events FOR VALUES FROM (MINVALUE) TO (100);
CREATE TABLE late PARTITION OF events DEFAULT;
INSERT INTO events SELECT n, md5(n::text)::uuid FROM generate_series(1, 200) n;
CALL skip_partitions('events', 'trace', fpr => 1e-6);
CALL events_by_trace.refresh();

CREATE SCHEMA revocation_list;
SET search_path = revocation_list, public;
\ir examples/revocation_list.sql
UPDATE revocation_filter SET f = cuckoo_empty(0.001, 100, 'uuid');
INSERT INTO revoked_tokens SELECT md5(n::text)::uuid, to_timestamp(n) FROM generate_series(1, 600) n;
DELETE FROM revoked_tokens WHERE expires_at <= to_timestamp(100);

CREATE SCHEMA rollup;
SET search_path = rollup, public;
\ir examples/rollup.sql

CREATE SCHEMA seen_before;
SET search_path = seen_before, public;
\ir examples/seen_before.sql
UPDATE seen SET f = bloom_empty(1e-6, 4, 'text');
SELECT count(*) FROM mark_seen(ARRAY(SELECT 'key ' || generate_series(1, 300)));

CREATE SCHEMA sharded_addresses;
SET search_path = sharded_addresses, public;
\set count 2000
\set shard_keys 500
\ir examples/sharded_addresses.sql

CREATE SCHEMA sort_and_deduplicate;
SET search_path = sort_and_deduplicate, public;
\ir examples/sort_and_deduplicate.sql

RESET search_path;

-- The columns whose values are saved: those that are small. "key" tells a table's rows apart.
CREATE TEMP VIEW recipe_columns (relation, key, name, type) AS
VALUES ('allow_list.blocklist', 'only_row', 'f', 'bloom'),
       ('events_by_trace.summary', 'partition', 'f', 'bloom'),
       ('logged_in_users.logged_in', 'block', 'users', 'bitset'),
       ('revocation_list.revocation_filter', 'only_row', 'f', 'cuckoo'),
       ('seen_before.seen', 'shard', 'f', 'bloom'),
       ('sharded_addresses.address_filters', 'shard', 'f', 'bloom');

SELECT 'CREATE TEMP VIEW recipe_values (relation, key, value) AS '
       || string_agg(format('SELECT %L, %I::text, %I::bytea FROM %s', relation, key, name, relation), ' UNION ALL ')
       || ' ORDER BY 1, 2'
FROM recipe_columns \gexec
