# Runtime filters on servers that have only the library: beside other users of the planner hook, on
# foreign tables, and on a standby.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = PostgreSQL::Test::Cluster->new('primary');
$node->init(allows_streaming => 1);
$node->append_conf('postgresql.conf', "log_statement = none\njit = off\nautovacuum = off");
$node->start;
$node->safe_psql(
	'postgres', q{
	CREATE TABLE fact AS SELECT i AS id, i % 1000 AS k FROM generate_series(1, 100000) i;
	CREATE TABLE dim AS SELECT i * 100 AS k FROM generate_series(0, 9) i;
	CREATE TABLE parted (LIKE fact) PARTITION BY RANGE (k);
	CREATE TABLE parted_low PARTITION OF parted FOR VALUES FROM (0) TO (500);
	CREATE TABLE parted_high PARTITION OF parted DEFAULT;
	INSERT INTO parted TABLE fact;
	ANALYZE});

# It counts 1,000 rows.
my $join     = 'SELECT count(*) FROM fact JOIN dim USING (k)';
my $on       = "LOAD 'bloomtype'; SET bloomtype.enable_runtime_filters = on;";
my $forced   = "$on SET bloomtype.debug_force_runtime_filters = on;";
my $removes  = qr/Runtime Filter: rf\d+ on .* Removed: [1-9]\d{4}/;
my $parallel = 'SET parallel_setup_cost = 0; SET min_parallel_table_scan_size = 0;';

sub filters_ok
{
	my ($server, $settings, $query, $label) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;

	is($server->safe_psql('postgres', "$settings $query"), 1000, "$label: the right answer");
	like($server->safe_psql('postgres', "$settings EXPLAIN ANALYZE $query"),
		$removes, "$label: rows are removed");
	return;
}

filters_ok($node, $on, $join, 'without CREATE EXTENSION');
filters_ok($node, "$on $parallel", $join, 'workers load the library');

# debug_print_plan shows every field of a plan. The one difference that is allowed is an invalidation
# item, by which a cached join is planned again when filters are turned on.
sub plan_trees
{
	my ($settings) = @_;
	my (undef, undef, $trees) = $node->psql(
		'postgres', qq{
		$settings
		SET client_min_messages = log; SET debug_print_plan = on;
		EXPLAIN $join;
		EXPLAIN SELECT * FROM parted JOIN dim USING (k) WHERE id IN (SELECT k FROM dim);
		EXPLAIN WITH c AS MATERIALIZED ($join) SELECT * FROM c RIGHT JOIN dim ON k = count;
		EXPLAIN UPDATE fact SET id = 0 FROM dim WHERE dim.k = fact.k;
		$parallel
		EXPLAIN $join;}, on_error_die => 1);
	return $trees =~ s/:invalItems \(\s*\{PLANINVALITEM[^}]*\}\s*\)/:invalItems <> /gr;
}

my $plain = plan_trees('');
like($plain, qr/HASHJOIN.*GATHER/s, 'the plans are printed');
is(plan_trees("LOAD 'bloomtype';"), $plain, 'loading the library changes no plan');
is(plan_trees("$forced SET bloomtype.enable_runtime_filters = off;"),
	$plain, 'nor does forcing filters that are off');
isnt(plan_trees($on), $plain, 'turning them on does');

$node->safe_psql(
	'postgres', q{
	CREATE ROLE shopper LOGIN;
	GRANT SELECT ON fact, dim TO shopper;
	ALTER ROLE shopper SET session_preload_libraries = 'bloomtype';
	ALTER ROLE shopper SET bloomtype.enable_runtime_filters = on});
like($node->safe_psql('postgres', "EXPLAIN ANALYZE $join", extra_params => [ '-U', 'shopper' ]),
	$removes, 'a role has them preloaded');

# The foreign tables lead back to this server, and to a file in its folder.
my $file = $node->basedir . '/fact.csv';
$node->safe_psql(
	'postgres', qq{
	CREATE EXTENSION postgres_fdw;
	CREATE SERVER loopback FOREIGN DATA WRAPPER postgres_fdw
	OPTIONS (host '@{[ $node->host ]}', port '@{[ $node->port ]}', dbname 'postgres',
	         async_capable 'on', fetch_size '5000');
	CREATE USER MAPPING FOR CURRENT_USER SERVER loopback;
	CREATE FOREIGN TABLE far_fact (id integer, k integer) SERVER loopback OPTIONS (table_name 'fact');
	CREATE TABLE far_parted (LIKE fact) PARTITION BY RANGE (k);
	CREATE FOREIGN TABLE far_low PARTITION OF far_parted FOR VALUES FROM (0) TO (500)
	SERVER loopback OPTIONS (table_name 'parted_low');
	CREATE FOREIGN TABLE far_high PARTITION OF far_parted DEFAULT
	SERVER loopback OPTIONS (table_name 'parted_high');

	CREATE EXTENSION file_fdw;
	CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
	COPY fact TO '$file';
	CREATE FOREIGN TABLE file_fact (id integer, k integer) SERVER files OPTIONS (filename '$file');
	ANALYZE far_fact, far_parted, file_fact});
filters_ok($node, $forced, $join =~ s/fact/$_/r, $_) for qw(far_fact far_parted file_fact);
filters_ok(
	$node, $forced,
	'SELECT count(*) FROM (SELECT id, k FROM far_fact GROUP BY id, k) g JOIN dim USING (k)',
	'groups of a foreign table');
is( $node->safe_psql(
		'postgres', qq{
		$forced BEGIN;
		WITH changed AS (UPDATE far_parted f SET id = -id FROM dim WHERE dim.k = f.k RETURNING 1)
		SELECT count(*) FROM changed;
		SELECT count(*), count(DISTINCT k), max(k % 100) FROM far_parted WHERE id < 0;
		ROLLBACK}),
	"1000\n1000|10|0",
	'UPDATE of foreign partitions');

$node->backup('base');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($node, 'base', has_streaming => 1);
$standby->start;
filters_ok($standby, $on, $join, 'on a standby');
filters_ok($standby, "$on $parallel", $join, 'in parallel on a standby');

# The deleted rows are still in their pages.
$node->safe_psql('postgres',
	'DELETE FROM fact WHERE k = 100; INSERT INTO fact SELECT 0, 200 FROM generate_series(1, 100)');
$node->wait_for_catchup($standby);
filters_ok($standby, $on, $join, 'after changes reach the standby');

# The primary does not wait for a standby's queries, and a cached plan holds no lock on the index.
$node->safe_psql(
	'postgres', q{
	CREATE INDEX by_k ON fact (k);
	CREATE FUNCTION open_join() RETURNS refcursor LANGUAGE plpgsql AS '
	DECLARE joined refcursor := ''joined'';
	BEGIN OPEN joined FOR SELECT count(id) FROM fact JOIN dim USING (k); RETURN joined; END'});
$node->wait_for_catchup($standby);

# This transaction keeps the primary from removing rows that the standby's snapshot sees.
my $holder = $node->background_psql('postgres');
$holder->query_safe('BEGIN; SELECT txid_current()');
my $reader = $standby->background_psql('postgres', on_error_stop => 0);
$reader->query_safe("$forced SET enable_nestloop = off; SET enable_mergejoin = off; SELECT open_join()");
$reader->query_safe('BEGIN; SELECT open_join()');
$node->safe_psql('postgres', 'REINDEX INDEX CONCURRENTLY by_k');
$node->wait_for_catchup($standby);
is(($reader->query('FETCH joined'))[0], 1000, 'the index is replaced under an open cursor');
$_->quit for $reader, $holder;
$node->safe_psql('postgres', 'DROP INDEX by_k');
$standby->stop;

$node->safe_psql('postgres', 'CREATE EXTENSION pg_stat_statements');
for my $libraries ('bloomtype, pg_stat_statements, auto_explain',
	'pg_stat_statements, auto_explain, bloomtype')
{
	$node->append_conf('postgresql.conf',
		"shared_preload_libraries = '$libraries'\npg_stat_statements.track_planning = on");
	$node->restart;

	my (undef, undef, $logged) = $node->psql(
		'postgres', qq{
		SELECT pg_stat_statements_reset();
		$join;
		SET bloomtype.enable_runtime_filters = on;
		SET auto_explain.log_min_duration = 0;
		SET auto_explain.log_analyze = on;
		SET auto_explain.log_level = notice;
		$join;
		$parallel
		$join;}, on_error_die => 1);
	like($logged, qr/$removes.*Gather.*$removes/s, "$libraries: auto_explain shows the filters");
	is( $node->safe_psql(
			'postgres', "SELECT plans, calls, rows FROM pg_stat_statements WHERE query = '$join'"),
		'3|3|3',
		"$libraries: pg_stat_statements counts one statement, with filters and without");
}

$node->stop;
done_testing();
