# Where /dev/shm is nearly full, a parallel query that runs without runtime filters runs with them too.
use strict;
use warnings;

use Bloomtype;
use PostgreSQL::Test::Utils;
use Test::More;

my $shim = PostgreSQL::Test::Utils::tempdir . '/small_shm.so';
system_or_bail('cc', '-shared', '-fPIC', '-D_GNU_SOURCE', '-o', $shim, 'test/t/small_shm.c');
local $ENV{LD_PRELOAD} = $shim;

my $node = start_node(
	'main',
	settings => [
		'session_preload_libraries = bloomtype',
		'dynamic_shared_memory_type = posix',
		'parallel_setup_cost = 0',
		'parallel_tuple_cost = 0',
		'min_parallel_table_scan_size = 2MB',
		'enable_parallel_hash = off',
		'enable_mergejoin = off',
		'join_collapse_limit = 1',
		'bloomtype.debug_force_runtime_filters = on'
	]);
$node->safe_psql(
	'postgres', q{
	CREATE TABLE orders AS SELECT i AS id, i / 2 AS k, i + 40000 AS later FROM generate_series(1, 100000) i;
	CREATE INDEX ON orders (k);
	CREATE TABLE wanted AS SELECT 7 * i AS k FROM generate_series(1, 1000) i;
	VACUUM ANALYZE orders, wanted});

# Each case is its settings, a query, and what its plan shows once it has used shared memory.
my %cases = (
	'shared lookups' => [ 'SET enable_nestloop = off', 'FROM orders JOIN wanted USING (k)', qr/Access: bitmap/ ],
	'a copy for workers' => [
		'SET enable_nestloop = off; CREATE TEMP TABLE own AS TABLE wanted; ANALYZE own',
		'FROM orders JOIN own ON id = own.k',
		qr/Removed: 9\d{4}/
	],
	"a loop's filter" => [
		'SET enable_hashjoin = off; SET enable_memoize = off; SET enable_material = off; SET enable_bitmapscan = off',
		'FROM orders a JOIN orders b ON b.k = a.later',
		qr/Builds Runtime Filter.* Keys: [1-9]/
	]);

sub run
{
	my ($case, $state, $command) = @_;
	my (undef, $output, $errors) = $node->psql('postgres',
		"$case->[0]; SET bloomtype.enable_runtime_filters = $state; $command SELECT count(*) $case->[1]");

	return $output . $errors;
}

like(run($cases{$_}, 'on', 'EXPLAIN ANALYZE'), qr/Gather.*$cases{$_}[2]/s, "$_: in use") for sort keys %cases;

append_to_file($node->data_dir . '/small_shm', '');
like(
	run([ 'SET enable_parallel_hash = on; SET enable_nestloop = off', 'FROM orders a JOIN orders b USING (id)' ],
		'off', ''),
	qr/could not resize shared memory/,
	'no area can grow');

for my $name (sort keys %cases)
{
	my $plain = run($cases{$name}, 'off', '');

	like($plain, qr/^[1-9]\d*$/, "$name: the query runs without filters");
	is(run($cases{$name}, 'on', ''), $plain, "$name: and with them");
}

done_testing();
