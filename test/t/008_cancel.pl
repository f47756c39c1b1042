# Long calls answer statement_timeout. A call that ran to its end would be cancelled too, just
# after, so the server's backtrace must show that the extension itself took the interrupt.
use strict;
use warnings;

use Bloomtype;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('cancel', settings => [q{backtrace_functions = 'ProcessInterrupts'}]);

$node->safe_psql(
	'postgres', q{
	CREATE TABLE stored (keys bigint[]);
	ALTER TABLE stored ALTER keys SET STORAGE external;
	INSERT INTO stored SELECT array_agg(hashint8extended(n, 0)) FROM generate_series(1, 1000000) n;
	CREATE FUNCTION keys() RETURNS bigint[] IMMUTABLE LANGUAGE sql AS 'SELECT keys[:] FROM stored';
});

# The input is a constant, so DECLARE works it out, and FETCH has only the call to make. On a busy
# machine the time may be up before the call begins, or the timer late, hence the further tries.
sub cancelled_ok
{
	my ($input, @calls) = @_;
	my %waiting = map { $_ => 1 } @calls;

	for my $try (1 .. 8)
	{
		my @tried = sort keys %waiting or last;
		my $offset = -s $node->logfile;
		my $attempts = join '', map {
			qq{
			SAVEPOINT attempt;
			DECLARE long_call CURSOR FOR SELECT ($tried[$_]) IS NULL FROM (SELECT $input AS x OFFSET 0) s;
			SET statement_timeout = 1;
			FETCH /* $_ */ long_call;
			ROLLBACK TO attempt;}
		} 0 .. $#tried;

		$node->psql('postgres', "BEGIN; $attempts", on_error_stop => 0);
		my $log = slurp_file($node->logfile, $offset);
		delete $waiting{ $tried[$1] }
		  while $log =~ m{statement\ timeout \n .* BACKTRACE .* \n .* \n
			.* bloomtype\.so .* \n (?:\t .* \n)* .* FETCH\ /\*\ (\d+)}xg;
	}
	ok(!$waiting{$_}, "$_ of $input") for @calls;
	return;
}

cancelled_ok(
	'keys()',
	for_types('<T>_build(x)'),
	for_types('<T>_add_all(<T>_build(ARRAY[1]), x)',      qw(bloom cuckoo bitset)),
	for_types('<T>_contains_each(<T>_build(ARRAY[1]), x)', @filters),
	for_types('<T>_remove_all(<T>_build(ARRAY[1]), x)',   qw(cuckoo counting_bloom bitset)),
	'bloom_add_each(bloom_empty(), x)',
	'binary_fuse_build(x)',
	'binary_fuse_contains_each(binary_fuse_build(ARRAY[1]), x)');
cancelled_ok('50000000', for_types('<T>_empty(0.01, x)', @filters), 'bitset_range(1, x)::bigint[]');

my %large = (
	bloom          => q{bloom_build(ARRAY[1], 0.01, 10000000, 'parquet')},
	cuckoo         => 'cuckoo_build(ARRAY[1], 0.01, 10000000)',
	counting_bloom => 'counting_bloom_build(ARRAY[1], 0.01, 3000000)',
	bitset         => 'bitset_build(keys())');
my %own_calls = (
	bloom          => [ 'x | x', 'x & x', 'bloom_to_parquet(x)' ],
	cuckoo         => ['cuckoo_remove(x, 1)'],
	counting_bloom => [ 'x | x', 'x::bloom' ],
	bitset         => [
		'x | x', 'x & x', 'x # x', 'x::bigint[]', 'bitset_to_list(x)', 'bitset_to_roaring64(x)',
		'bitset_shift(x, 1)', 'bitset_jaccard(x, x)'
	]);

for my $type (@types)
{
	cancelled_ok($large{$type}, 'x::text', 'x::bytea', "${type}_add(x, 2)", @{ $own_calls{$type} });
	cancelled_ok($large{$type} . "::bytea", "x::$type");
}

done_testing();
