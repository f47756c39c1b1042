# A join with a runtime filter can be cancelled at any point, and its session then answers rightly.
use strict;
use warnings;

use Bloomtype;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node(
	'join_cancel',
	settings => [
		q{backtrace_functions = 'ProcessInterrupts'},
		q{session_preload_libraries = 'bloomtype'},
		'bloomtype.enable_runtime_filters = on',
		'bloomtype.debug_force_runtime_filters = on',
		'max_parallel_workers_per_gather = 0',
		'enable_mergejoin = off'
	]);

# One fact in a hundred has a key that is in dim.
$node->safe_psql(
	'postgres', q{
	CREATE TABLE fact AS SELECT md5(n::text) AS k FROM generate_series(1, 300000) n;
	CREATE TABLE dim AS SELECT md5((100 * n)::text) AS k FROM generate_series(1, 30000) n;
	CREATE INDEX ON dim (k);
	VACUUM ANALYZE;
});

my $join = 'SELECT count(*) FROM fact JOIN dim USING (k);';
my %plans = (
	'a hash join'            => [ 'SET enable_nestloop = off;', qr/BloomtypeProbe\) on fact/ ],
	'a hash join in batches' =>
	  [ q{SET enable_nestloop = off; SET work_mem = '64kB';}, qr/BloomtypeProbe\) on fact/ ],
	'a loop of lookups' => [ 'SET enable_hashjoin = off;', qr/BloomtypeLoopFilter/ ],
	'a Parallel Hash'   => [
		'SET enable_nestloop = off; SET max_parallel_workers_per_gather = 2;
		 SET parallel_setup_cost = 0; SET min_parallel_table_scan_size = 0;',
		qr/BloomtypeProbe\)\ on\ fact .* Parallel\ Hash/xs
	]);

for my $name (sort keys %plans)
{
	my ($settings, $plan) = @{ $plans{$name} };
	my $offset = -s $node->logfile;
	my $attempts = join '',
	  map { "BEGIN; SET LOCAL statement_timeout = $_; $join ROLLBACK; $join" } 1, 2, 3, 5, 8, 13, 21;

	like($node->safe_psql('postgres', "$settings EXPLAIN $join"), $plan, "$name has its filter");
	my (undef, $counts, $errors) = $node->psql('postgres', "$settings $attempts", on_error_stop => 0);

	like($counts, qr/\A (?:3000 \n){6,} 3000 \z/x, "$name is right after each cancel");
	is_deeply([ grep { !/statement timeout|transaction is aborted/ } split /\n/, $errors ],
		[], "$name reports nothing else");
	like(
		slurp_file($node->logfile, $offset),
		qr/statement\ timeout \n .* BACKTRACE .* \n (?:\t .* \n)* \t .* bloomtype\.so .* \n
			(?:\t .* \n)* .* ExecutorRun/x,
		"$name is cancelled inside a filter's node");
}

done_testing();
