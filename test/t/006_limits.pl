# Extreme parameters and sizes get their own error before any memory is taken: the server here has
# too little for even one large value.
use strict;
use warnings;

use Bloomtype;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('limits', settings => ['shared_buffers = 8MB']);

my ($postmaster) = slurp_file($node->data_dir . '/postmaster.pid') =~ /^(\d+)/;
my ($kilobytes)  = slurp_file("/proc/$postmaster/status") =~ /^VmSize:\s*(\d+)/m;
system_or_bail('prlimit', "--pid=$postmaster", '--as=' . ($kilobytes + 100_000) * 1024);

my $most  = '9223372036854775807';
my $least = "(-$most - 1)";

# Each expression's SQLSTATE, or for '00000', success.
sub sqlstates_are
{
	my ($sqlstate, @expressions) = @_;
	my $script = join '',
	  map { "SELECT ($_) IS NULL AS ignored \\gset\n\\echo :SQLSTATE\n" } @expressions;
	my (undef, $output) = $node->psql('postgres', $script, on_error_stop => 0);
	my @raised = split /\n/, $output;

	is(shift @raised, $sqlstate, $_) for @expressions;
	return;
}

# The ways to give a filter a shape.
sub shaped
{
	my ($shape) = @_;
	return map { for_types($_, @filters) } "<T>_empty($shape)", "<T>_build(ARRAY[1], $shape)",
	  "<T>_agg(1, $shape)";
}

# The cap is real.
sqlstates_are('53200', for_types('<T>_empty(0.01, 90000000)', @filters));

sqlstates_are('22023', map { shaped("$_, 10") } qw('NaN' 'Infinity' -1 0 1e-300 0.500001));
sqlstates_are('22023', map { shaped("0.01, $_") } 0, $least);
sqlstates_are('54000',
	map { shaped($_) } '0.01, 450000000', '1e-9, 130000000', '1e-9, 1e15::bigint', "0.5, $most");
sqlstates_are(
	'54000',
	q{bloom_empty(0.01, 210000000, layout => 'parquet')},
	q{bloom_empty(1e-9, 20000000, layout => 'blocked')},
	"bitset_range(1, $most)::bigint[]",
	'bitset_range(1, 140000000)::bigint[]',
	'bitset_range(1, 140000000)::integer[]',
	"bitset_to_roaring64(bitset_range(1, $most))");
sqlstates_are('22003',
	"bloom_size(0.01, $most)", "bitset_cardinality(bitset_range($least, $most))");

# What only sounds large takes no memory.
sqlstates_are(
	'00000',
	'bloom_size(1e-9, 1e15::bigint)',
	"bloom_shard(1, 2147483647, 'bigint')",
	"bitset_range($least, $most) - 5 # bitset_range(0, $most)",
	"'{-$most..$most}'::bitset @> 0",
	"SELECT bitset_members(bitset_range(1, $most)) LIMIT 1",
	"SELECT bitset_page(bitset_range(1, $most), NULL, descending => true) LIMIT 1",
	"bitset_to_list(bitset_shift(bitset_flip('5', 1, $most), -7))",
	"SELECT bitset_union_agg(bitset_range(i, i * 1000000000000)) FROM generate_series(1, 1000) i",
	shaped('1e-9, 1'), shaped('0.5, 1'));

# Memory follows distinct keys: the hashes of these rows alone would pass the cap.
sqlstates_are('00000',
	for_types('SELECT <T>_agg(a) FROM generate_series(1, 4000) a, generate_series(1, 3500) b'));

done_testing();
