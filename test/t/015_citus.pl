# examples/demos/citus.sql and docs/citus.md on a coordinator and two workers, where Citus is installed.
# The right answers come from plain tables on a server without Citus.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my ($share) = run_command([ 'pg_config', '--sharedir' ]);
plan skip_all => 'Citus is not installed in the PostgreSQL of PG_CONFIG'
  unless -e "$share/extension/citus.control";

my $shards = 4;
my @nodes = map { PostgreSQL::Test::Cluster->new($_) } qw(coordinator east west);
my ($coordinator, @workers) = @nodes;
my $plain = PostgreSQL::Test::Cluster->new('plain');

sub answer { return $coordinator->safe_psql('shop', shift) }

sub complaint
{
	my (undef, undef, $errors) = $coordinator->psql('shop', shift);
	return $errors;
}

sub both
{
	my ($sql) = @_;
	return map { $_->safe_psql('shop', $sql) } $coordinator, $plain;
}

sub same_answer
{
	my ($sql, $label) = @_;
	my ($got, $expected) = both($sql);
	local $Test::Builder::Level = $Test::Builder::Level + 1;

	die "this query has no rows to compare: $sql" if $expected eq '';
	return is($got, $expected, $label);
}

for my $node (@nodes, $plain)
{
	$node->init(allows_streaming => 'logical', extra => [ '--encoding=UTF8', '--no-locale' ]);
	$node->append_conf(
		'postgresql.conf', qq{
		jit = off
		log_statement = none
		shared_buffers = 32MB
		max_connections = 100
		max_prepared_transactions = 100
		citus.enable_statistics_collection = off
		citus.node_conninfo = 'sslmode=disable'
		citus.local_hostname = '@{[ $node->host ]}'
		citus.shard_count = $shards});
	$node->append_conf('postgresql.conf', 'shared_preload_libraries = citus') if $node != $plain;
	$node->start;
	$node->safe_psql('postgres', 'CREATE DATABASE shop');
}
$_->safe_psql('shop', 'CREATE EXTENSION citus; CREATE EXTENSION IF NOT EXISTS citus_columnar') for @nodes;
answer(sprintf("SELECT citus_set_coordinator_host('%s', %d)", $coordinator->host, $coordinator->port));
answer(sprintf("SELECT citus_add_node('%s', %d)", $_->host, $_->port)) for @workers;
note answer('SELECT citus_version()');

# The demonstration and then the page, in one session. A block of the first begins with a comment. Those
# of the second are marked "pgsql" so that the docs suite leaves them alone.
my (undef, @blocks) = split /\n(?:^-- .*\n)+/m, slurp_file('examples/demos/citus.sql') =~ s/\A(?:-- .*\n)+//r;
push @blocks, slurp_file('docs/citus.md') =~ /^```pgsql\n(.*?)^```/gms;
my @outputs = split /^next block\n?/m, answer(join "\\echo next block\n", @blocks);

sub output_of
{
	my ($words) = @_;
	my ($first) = grep { index($blocks[$_], $words) >= 0 } 0 .. $#blocks;
	return $outputs[$first];
}

like(output_of('ALTER DATABASE'), qr/Task.*Runtime Filter: .*Removed: [1-9]/s, 'the workers use a runtime filter');
like(output_of('SET LOCAL'), qr/\A(?!.*Runtime Filter).*Hash Join/s, 'SET LOCAL turns it off there');

# A comment after a semicolon is that statement's answer, as on other pages.
for my $i (0 .. $#blocks)
{
	my @stated = $blocks[$i] =~ /; *-- *(.*)/g or next;
	my @got    = map { $_ eq 't' ? 'true' : $_ eq 'f' ? 'false' : $_ } split /\n/, $outputs[$i];

	is_deeply(\@got, \@stated, "block $i gives the answers that it states");
}

like(
	complaint(
		q{SET citus.enable_repartition_joins = on;
		  SELECT count(*) FROM orders o JOIN complaints c USING (product)
		  WHERE c.urgent AND (SELECT bloom_agg(product) FROM complaints WHERE urgent) @> o.product}),
	qr/ERROR:  complex joins are only supported when all distributed tables are co-located/,
	'a subquery fails in a repartition join, as the page says');

my ($check) = grep { /run_command_on_shards/ } @blocks;

sub index_ok
{
	my ($label) = @_;
	my @entries = answer($check) =~ /\|t\|(\d+) entries in 1 sound indexes/g;
	my $total = 0;
	local $Test::Builder::Level = $Test::Builder::Level + 1;

	$total += $_ for @entries;
	return is(@entries . " $total", "$shards " . answer('SELECT count(*) FROM orders'), $label);
}
index_ok('each shard has a sound index of its rows');

$plain->safe_psql('shop', $blocks[0] =~ s/^SELECT create_distributed_table.*?;//msr . '\i examples/recipes/citus.sql');
$plain->safe_psql('shop', 'CREATE TABLE archive AS TABLE orders LIMIT 0');
answer('CREATE TABLE archive (LIKE orders) USING columnar');
both(
	q{CREATE TABLE nearby AS SELECT n * 40 AS product FROM generate_series(1, 100) n;
	  CREATE TABLE copied (id bigint, product integer);
	  CREATE TABLE filters (id bigint, f bloom)});
answer(q{SELECT create_distributed_table(t, 'id') FROM unnest('{archive, copied, filters}'::regclass[]) t});
both(
	q{INSERT INTO archive SELECT * FROM orders WHERE id <= 40000;
	  INSERT INTO filters SELECT id, bloom_agg(product, 0.01, 1000) FROM complaints GROUP BY id;
	  ANALYZE archive, nearby});

# Filters built on the workers.
like(
	answer('EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF) SELECT bit_or(product, 0.01, 20000) FROM orders'),
	qr/Citus Adaptive\) \(actual rows=$shards /,
	'each shard sends one row');
for my $rest (
	'(product, 0.001, 20000)::text) FROM orders WHERE id % 3 = 0',
	'((product, trace), 0.01, 5000)::text) FROM orders WHERE id <= 5000',
	'(product, 0.001, 500)::text) FROM orders JOIN products USING (product) WHERE recalled',
	'(id, 0.01, 100) FILTER (WHERE urgent)::text) FROM complaints GROUP BY id % 3 ORDER BY 1',
	'(DISTINCT product, 0.01, 1000)::text) FROM complaints',
	'(product, 0.001, 500)::text) FROM orders WHERE id = 7',
	'(product, 0.001, 500)::text) FROM orders WHERE product < 0')
{
	is(answer("SELECT md5(bit_or$rest"), $plain->safe_psql('shop', "SELECT md5(bloom_agg$rest"), "bit_or$rest");
}
is(answer('SELECT bit_or(f) FROM filters'),
	$plain->safe_psql('shop', 'SELECT bloom_agg(product, 0.01, 1000) FROM complaints'),
	'stored filters unite');
is( answer(
		q{BEGIN; INSERT INTO complaints VALUES (-1, -1);
		  SELECT bit_or(product, 1e-6, 2000) @> -1 FROM complaints; ROLLBACK}),
	't',
	'the parts have the keys that this transaction wrote');

# Filters written by hand.
my $colocated = 'SELECT sum(o.product) FROM orders o JOIN complaints c USING (id)
	WHERE urgent AND (SELECT bloom_agg(id) FROM complaints WHERE urgent) @> o.id';
same_answer($colocated, 'a subquery works in a co-located join');
same_answer($colocated =~ s/orders/archive/r, 'and on a columnar table');
like(answer("EXPLAIN SELECT count(*) FROM orders WHERE bloom_build('{1, 2}'::integer[]) @> product"),
	qr/Task.*BloomtypeBatchScan/s, 'the batch scan runs on the workers');
same_answer(
	q{SET citus.enable_repartition_joins = on;
	  PREPARE p(bloom) AS SELECT sum(o.id) FROM orders o JOIN complaints c USING (product)
	  WHERE c.id % 7 = 0 AND $1 @> o.product;
	  BEGIN; LOCK complaints IN SHARE MODE;
	  SELECT bit_or(product, 0.01, 1000) AS wanted FROM complaints \gset
	  EXECUTE p(:'wanted'); COMMIT},
	'a repartition join takes a parameter, under a lock');

# Runtime filters, forced on, wherever Citus runs a join.
my $total = 'SELECT count(*), sum(o.id)';
my $recalled = 'JOIN products p USING (product) WHERE recalled';
my %shown_in_plan = (
	'co-located' => "$total FROM orders o JOIN complaints c USING (id) WHERE urgent",
	'a reference table' => "$total FROM orders o $recalled",
	'a columnar table' => "$total FROM archive o $recalled",
	'a local table' => "$total FROM orders o JOIN nearby USING (product)",
	'local tables only' => 'SELECT count(*) FROM nearby a JOIN nearby b ON a.product = b.product * 2',
	'a subplan' => "WITH c AS MATERIALIZED (SELECT product FROM complaints WHERE urgent)
		$total FROM orders o WHERE product IN (TABLE c)");
my %others = (
	'an outer join' => "$total, count(urgent) FROM orders o LEFT JOIN complaints c USING (id)",
	'an anti join' => "$total FROM orders o WHERE NOT EXISTS (SELECT FROM complaints c WHERE c.id = o.id)",
	'a repartition join' => "$total FROM orders o JOIN complaints c USING (product) WHERE urgent",
	'a prepared statement' => "PREPARE p(integer) AS $total FROM archive o $recalled AND p.product < \$1;"
	  . join('', map { "EXECUTE p($_ * 1000);" } 1 .. 8),
	'INSERT ... SELECT on the shards' => "INSERT INTO copied SELECT id, product FROM orders $recalled;
		$total FROM copied o; TRUNCATE copied",
	'INSERT ... SELECT across them' => "INSERT INTO copied SELECT product, id FROM orders $recalled;
		$total FROM copied o; TRUNCATE copied",
	'UPDATE' => "BEGIN; WITH o AS (UPDATE orders o SET trace = NULL FROM products p
		WHERE p.product = o.product AND recalled RETURNING id) $total FROM o; ROLLBACK");

sub runtime_filters_ok
{
	my ($loaded) = @_;
	my %queries = (%shown_in_plan, %others);

	same_answer("SET citus.enable_repartition_joins = on; $queries{$_}", "$loaded: $_") for sort keys %queries;
	like(answer("EXPLAIN (ANALYZE, FORMAT JSON) $shown_in_plan{$_}"),
		qr/"Builds Runtime Filters"/, "$loaded: $_ has a filter")
	  for sort keys %shown_in_plan;
	return;
}

# The index, while rows and shards move.
my $lookup = q{SELECT id FROM orders WHERE trace IN (md5('7')::uuid, md5('400007')::uuid, md5('x')::uuid) ORDER BY 1};
same_answer(
	"BEGIN; INSERT INTO orders SELECT n, 1, md5(n::text)::uuid FROM generate_series(400001, 400100) n;
	 $lookup; COMMIT; $lookup",
	'the index has new rows, before and after a commit on several nodes');
like(answer("EXPLAIN $lookup"), qr/Index Scan (on|using) orders_trace_idx_\d+/, 'the shards use it');
answer(
	q{SELECT citus_move_shard_placement(shardid, min(nodeid), max(nodeid), 'block_writes')
	  FROM pg_dist_node, (SELECT min(shardid) AS shardid FROM pg_dist_shard JOIN pg_dist_placement USING (shardid)
	                      WHERE logicalrelid = 'orders'::regclass AND groupid = 1) s
	  WHERE groupid > 0 GROUP BY shardid});
same_answer($lookup, 'it finds them after a shard has moved');
index_ok('and is sound');
answer('ALTER TABLE complaints ADD EXCLUDE USING bloomtype (id WITH =)');
is(answer('INSERT INTO complaints VALUES (1), (0) ON CONFLICT DO NOTHING RETURNING id; DELETE FROM complaints WHERE id = 0'),
	'0', 'an exclusion constraint holds on the distribution column');
like(complaint('ALTER TABLE complaints ADD EXCLUDE USING bloomtype (product WITH =)'),
	qr/cannot create constraint/, 'and is refused on another');
like(complaint('CREATE INDEX ON archive USING bloomtype (trace)'),
	qr/unsupported access method/, 'a columnar table refuses the index');

answer(
	'ALTER DATABASE shop SET bloomtype.debug_force_runtime_filters = on;
	 ALTER DATABASE shop SET enable_nestloop = off; ALTER DATABASE shop SET enable_mergejoin = off');
runtime_filters_ok('loaded by each session');

# bloomtype.runtime_filter_servers, with a foreign table on the server without Citus.
$plain->safe_psql('shop', 'CREATE TABLE visits AS SELECT n AS id, n % 20000 AS product FROM generate_series(1, 40000) n');
answer(
	qq{CREATE EXTENSION postgres_fdw;
	CREATE SERVER plain FOREIGN DATA WRAPPER postgres_fdw
	OPTIONS (host '@{[ $plain->host ]}', port '@{[ $plain->port ]}', dbname 'shop');
	CREATE USER MAPPING FOR CURRENT_USER SERVER plain;
	CREATE FOREIGN TABLE visits (id integer, product integer) SERVER plain OPTIONS (table_name 'visits');
	ANALYZE visits});

# Counts the join's rows on that node, and says whether keys were sent.
sub visits
{
	my ($node, $before, $join) = @_;
	my $query = "SELECT count(*) FROM visits $join";
	my ($count, $plan) = split /\n/, $node->safe_psql('shop', "$before; $query; EXPLAIN ANALYZE $query"), 2;

	return $count . ($plan =~ /Sent: keys/ ? ' sent' : '');
}
my $set = "SET bloomtype.runtime_filter_servers = 'plain'";
my $complained = 'JOIN complaints USING (product) WHERE urgent';

is(visits($coordinator, $set, 'JOIN nearby USING (product)'), '200 sent', 'SET serves a join that Citus has no part in');
is(visits($coordinator, $set, $recalled), '400', 'but not one with a reference table');
answer("ALTER DATABASE shop $set");
is($_->safe_psql('shop', 'SHOW bloomtype.runtime_filter_servers'), 'plain', 'ALTER DATABASE reaches a worker') for @workers;
is(visits($coordinator, '', $recalled), '400 sent', 'and serves that join');
is(visits($coordinator, '', $complained), '200', 'a join with a distributed table sends nothing');
answer("SELECT citus_add_local_table_to_metadata('visits')");
is(visits($workers[0], '', $recalled), '400 sent', 'a query that starts on a worker sends its keys too');
like(
	complaint("CREATE FOREIGN TABLE spread (id integer) SERVER plain; SELECT create_distributed_table('spread', 'id')"),
	qr/foreign tables cannot be distributed/, 'no worker has a foreign shard');

answer('ALTER DATABASE shop RESET session_preload_libraries');
for my $node (@nodes)
{
	$node->append_conf('postgresql.conf', q{shared_preload_libraries = 'citus, bloomtype'});
	$node->restart;
}
runtime_filters_ok('loaded by the server');

$coordinator->stop;
$coordinator->append_conf('postgresql.conf', q{shared_preload_libraries = 'bloomtype, citus'});
$coordinator->start(fail_ok => 1);
like(slurp_file($coordinator->logfile), qr/Citus has to be loaded first/, 'Citus must come first');

done_testing();
