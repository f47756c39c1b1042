# examples/recipes/shards.sql on three servers. What ships is read from the shards' own logs of their plans.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my %shards = map { $_ => PostgreSQL::Test::Cluster->new($_) } qw(east west);
my $coordinator = PostgreSQL::Test::Cluster->new('coordinator');
my $recipe = '';

# The shards have some customers in common.
my $rows_per_shard = 10000;
my $orders = qq{
	SELECT region, n % 7 AS store, (n + shift)::bigint AS customer, n % 100 AS amount
	FROM (VALUES ('east', 0), ('west', 5000)) r (region, shift), generate_series(1, $rows_per_shard) n};

for my $name (sort keys %shards)
{
	my $shard = $shards{$name};

	$shard->init;
	$shard->append_conf(
		'postgresql.conf', q{
		session_preload_libraries = auto_explain
		auto_explain.log_min_duration = 0
		auto_explain.log_analyze = on
		auto_explain.log_timing = off
		log_statement = none
		log_parameter_max_length = 0});
	$shard->start;
	$shard->safe_psql('postgres', '\i examples/recipes/shards_member.sql');
	$shard->safe_psql('postgres',
		"INSERT INTO orders SELECT * FROM ($orders) o WHERE region = '$name'; VACUUM ANALYZE orders");
	$recipe .= sprintf("\\set ${name}_host '%s'\n\\set ${name}_port %d\n\\set ${name}_dbname postgres\n",
		$shard->host, $shard->port);
}
$coordinator->init;
$coordinator->start;
$coordinator->safe_psql('postgres', $recipe . '\i examples/recipes/shards.sql');

# A local copy, for the right answers.
$coordinator->safe_psql(
	'postgres', qq{
	CREATE TABLE all_orders AS $orders;
	CREATE TABLE flagged AS SELECT n % 7 AS store, n * 100::bigint AS customer FROM generate_series(1, 200) n;
	CREATE TABLE saved AS SELECT bloom_agg(customer, 0.01, 100000) AS f FROM flagged;
	ANALYZE all_orders, flagged, saved});

sub answer
{
	return $coordinator->safe_psql('postgres', shift);
}

# Runs a query over "orders", and checks its answer against the local copy.
# Returns the rows that the shards sent, and the SQL and plan of each.
sub run_remotely
{
	my ($name, $query, $local_query) = @_;
	my %offsets = map { $_ => -s $shards{$_}->logfile } keys %shards;
	my ($sent, @logs) = (0);

	$local_query //= $query =~ s/\borders\b/all_orders/gr;
	is(answer($query), answer($local_query), "$name: the answer is right");
	for my $shard (sort keys %shards)
	{
		my $log = slurp_file($shards{$shard}->logfile, $offsets{$shard});

		# The first row count of a plan is its top node's.
		$log =~ /Query Text: DECLARE .*?\(actual rows=(\d+)/s or die "$shard ran no cursor: $log";
		$sent += $1;
		push @logs, $log;
	}
	return ($sent, @logs);
}

sub ships
{
	my ($name, $remote_sql, $most_rows, @queries) = @_;
	my ($sent, @logs) = run_remotely($name, @queries);

	like($_, qr/\Q$remote_sql\E/, "$name: a shard is sent it") for @logs;
	cmp_ok($sent, '<=', $most_rows, "$name: few rows come back");
	return ($sent, @logs);
}

sub stays
{
	my ($name, @queries) = @_;
	my ($sent) = run_remotely($name, @queries);

	is($sent, 2 * $rows_per_shard, "$name: every row comes back");
}

my $select = 'SELECT count(*), sum(amount) FROM';
my $join = "$select orders JOIN flagged USING (customer)";
my $filter = '(SELECT bloom_agg(customer) FROM flagged)';
my $probe = '$1::public.bloom OPERATOR(public.@>) customer';

# 200 orders match, and twice the target rate allows 400 more.
my $likely = 600;

# Filters that go to the shards.

stays('the plain join', $join);
my ($sent, @logs) =
  ships('the join', "FROM public.orders WHERE (($probe))", $likely,
	"$join WHERE $filter @> orders.customer", $join =~ s/orders/all_orders/r);
is($sent, answer("SELECT count(*) FROM all_orders WHERE $filter @> customer"),
	'exactly the rows that pass the filter come back');
like($_, qr/Custom Scan \(BloomtypeBatchScan\) on orders.*Rows Removed by Probe: 9\d\d\d\b/s,
	'a shard probes by the batch scan')
  for @logs;

ships('a stored filter', $probe, $likely, "$select orders WHERE (SELECT f FROM saved) @> customer");
ships('a parameter of a generic plan', $probe, $likely, qq{
	SET plan_cache_mode = force_generic_plan;
	SELECT f FROM saved \\gset
	PREPARE probe(bloom) AS $select orders WHERE \$1 @> customer;
	EXECUTE probe(:'f')});
ships('a constant', "'::public.bloom OPERATOR(public.@>) customer", $likely,
	"$select orders WHERE bloom_build(ARRAY[100, 7500]) @> customer");
ships("a $_", "\$1::public.$_ OPERATOR(public.@>) customer", $likely,
	"$select orders WHERE (SELECT ${_}_agg(customer) FROM flagged) @> customer")
  for qw(cuckoo counting_bloom bitset);
ships('a text key', 'OPERATOR(public.@>) lower(region)', 0,
	"$select orders WHERE (SELECT bloom_agg('north'::text, 1e-6)) @> lower(region)");

stays('a filter that is joined in', "$select saved, orders WHERE f @> customer");
stays('a key cast to text',
	"$select orders WHERE (SELECT bloom_agg(customer::text) FROM flagged) @> customer::text");

# Keys of several columns.

stays('a ROW key',
	"$select orders WHERE (SELECT bloom_agg(ROW(store, customer)) FROM flagged) @> ROW(store, customer)");

# The answer is that of the join without a filter, also where equal keys differ in type and spelling.
answer(q{CREATE TABLE respelled AS
	SELECT region::varchar(9), store::bigint, customer::numeric(12, 2), (customer % 100)::integer AS amount
	FROM all_orders WHERE customer % 101 = 0 UNION ALL SELECT 'east', NULL, 1, 1});
my %key_types = (region => 'text', store => 'integer', customer => 'bigint', amount => 'numeric');
for my $case ([qw(flagged store customer)], [qw(respelled region store customer amount)])
{
	my ($table, @columns) = @$case;
	my $key = join ' || ', map { "key_part(t.$_, '$key_types{$_}')" } @columns;
	my $rest = "t JOIN $table USING (@{[ join ', ', @columns ]})";

	cmp_ok(answer("SELECT count(*) FROM all_orders $rest"), '>', 10, "$table: the join has rows");
	ships("columns packed by key_part, for $table", 'OPERATOR(public.@>) (', $likely,
		"$select orders $rest WHERE (SELECT bloom_agg($key) FROM $table t) @> ($key)",
		"$select all_orders $rest");
}
ships('columns packed in a number', 'OPERATOR(public.@>) ((customer * 1000) + store)', $likely,
	"$select orders WHERE (SELECT bloom_agg(customer * 1000 + store) FROM flagged)
	 @> (customer * 1000 + store)");

# Filters that come from the shards.

ships('a merge of the shards\' filters', 'public.bloom_agg(customer, ', 2,
	'SELECT md5(customers_filter(0.01, 15000)::bytea)',
	'SELECT md5(bloom_agg(customer, 0.01, 15000)::bytea) FROM all_orders');

my $partitionwise = 'SET enable_partitionwise_aggregate = on;';

ships('a merge of self-sized filters', 'public.bloom_agg(customer)', 2, qq{$partitionwise
	SELECT (bloom_info(f)).layers, f @> ALL (ARRAY(SELECT generate_series(1, 15000)))
	FROM (SELECT bloom_union_agg(f) AS f
	      FROM (SELECT bloom_agg(customer) AS f FROM orders GROUP BY region) s) u});
stays('an aggregate that is not grouped by the shard key',
	"$partitionwise SELECT md5(bloom_agg(customer)::bytea) FROM orders");
stays('an aggregate with a layout', qq{$partitionwise
	SELECT md5(bloom_agg(customer, 0.01, 15000, 'parquet')::bytea) FROM orders GROUP BY region ORDER BY region});

# Filters that are stored on the shards.

$shards{$_}->safe_psql(
	'postgres', "CREATE TABLE summaries AS
	SELECT region, store, bloom_agg(region || store, 1e-6) AS names, bloom_agg(customer, 1e-6) AS customers
	FROM orders GROUP BY region, store;
	CREATE VIEW whole AS SELECT bloom_agg(customer, 0.01, 15000, 'parquet') AS f FROM orders") for keys %shards;
answer("CREATE SCHEMA $_; IMPORT FOREIGN SCHEMA public LIMIT TO (summaries, whole) FROM SERVER $_ INTO $_")
  for keys %shards;

my $summaries = 'SELECT region, store FROM (TABLE east.summaries UNION ALL TABLE west.summaries) s WHERE';

ships('a number against stored filters', 'customers OPERATOR(public.@>) 10', 1,
	"$summaries customers @> 10", "VALUES ('east', 3)");
is((run_remotely('a text against stored filters', "$summaries names @> 'east3'", "VALUES ('east', 3)"))[0],
	2 * 7, 'a text against stored filters: every filter comes back');
ships('a text with the collation of a column', 'names OPERATOR(public.@>) (', 1,
	"$summaries names @> ('east3' || left(region, 0))", "VALUES ('east', 3)");
ships('a view of an aggregate', 'FROM public.whole', 2,
	'SELECT md5(bloom_union_agg(f)::bytea) FROM (TABLE east.whole UNION ALL TABLE west.whole) s',
	"SELECT md5(bloom_agg(customer, 0.01, 15000, 'parquet')::bytea) FROM all_orders");

answer("ALTER SERVER $_ OPTIONS (DROP extensions)") for keys %shards;
stays('a server without the extensions option', "$select orders WHERE $filter @> customer");

$_->stop for $coordinator, values %shards;
done_testing();
