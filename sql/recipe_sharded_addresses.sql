-- The sharded set at a small scale: in two passes, and with no temporary file.
\set count 300000
\set shard_keys 20000
\set fpr 1e-7
\set memory_mb 1
SET jit = off;
SET temp_file_limit = 0;
\set ECHO none
\i examples/demos/sharded_addresses.sql
\set ECHO all
RESET temp_file_limit;
SELECT count(*) AS shards, :shards > :shards_per_pass AS several_passes,
       bool_and(layers = 1 AND fpr < 1.2 * :fpr) AS within_target
FROM address_filters, bloom_info(f);

SELECT count(*) AS found, count(DISTINCT ip) AS distinct_found
FROM possible_addresses(ARRAY(TABLE addresses)) AS ip;
SELECT count(*) AS others FROM possible_addresses(ARRAY(SELECT ip + 1 FROM addresses LIMIT 20000));

-- One at a time gives the same answers.
SELECT count(*) FILTER (WHERE may_have_address(ip)) AS found, count(*) FILTER (WHERE may_have_address(ip + 1)) AS others
FROM (TABLE addresses LIMIT 1000) AS sample;
SELECT may_have_address('2001:db8::f:4243') AS first, may_have_address('10.0.0.1') AS other, may_have_address(NULL);
SELECT * FROM possible_addresses('{2001:db8::f:4243, NULL, 10.0.0.1}');
