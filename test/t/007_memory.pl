# The server's memory stays flat over many calls of each verb in one query. BLOOMTYPE_CALLS in the
# environment says how many.
use strict;
use warnings;

use Bloomtype;
use Test::More;

my $calls = $ENV{BLOOMTYPE_CALLS} // 10_000;

# Less than the smallest leak gives: 16 bytes a call.
my $slack = 32 * 1024;

my $node = start_node('memory');
my $small = join ', ', for_types('<T>_build(ARRAY[1, 5, 9]) AS <T>');
my $large = join ', ', for_types('<T>_agg(n * n) AS <T>');
$node->safe_psql(
	'postgres', qq{
	CREATE FUNCTION memory_used() RETURNS numeric LANGUAGE plpgsql
		AS 'BEGIN RETURN sum(used_bytes) FROM pg_backend_memory_contexts; END';
	CREATE TABLE small AS SELECT $small, bloom_build(ARRAY[1], 0.01, 10, 'parquet') AS parquet;
	CREATE TABLE large AS SELECT $large FROM generate_series(1::bigint, 5000) n;
});

# Bytes gained from the first tenth of the calls to the last. "i" numbers them, and the table's
# columns are at hand.
sub growth
{
	my ($table, $aggregate) = @_;

	return $node->safe_psql(
		'postgres', qq{
		SELECT memory_used() \\gset
		SELECT $aggregate IS NULL AS ignored,
		       max(memory_used()) FILTER (WHERE i = $calls) -
		       max(memory_used()) FILTER (WHERE i = $calls / 10) AS growth
		FROM (SELECT *, generate_series(1::bigint, $calls) AS i FROM $table) s \\gset
		\\echo :growth
	});
}

sub flat_ok
{
	my ($table, @aggregates) = @_;

	for my $aggregate (@aggregates)
	{
		my $growth = growth($table, $aggregate);
		cmp_ok($growth, '<', $slack, "$table, $aggregate: $growth bytes");
	}
	return;
}

sub each_row
{
	my ($types, @templates) = @_;
	return map { for_types("count($_)", @$types) } @templates;
}

cmp_ok(growth('small', 'array_agg(i)'), '>', $slack, 'eight bytes a call are noticed');

flat_ok(
	'small',
	each_row(
		\@types, '<T> @> i', 'i <@ <T>', '<T>_add(<T>, i)', '<T>_add_all(<T>, ARRAY[i, -i])',
		'<T>_build(ARRAY[i])', '<T>_cardinality(<T>)', '<T>::text::<T>', '<T>::bytea::<T>',
		'<T>_cmp(<T>, <T>) + <T>_hash(<T>)',
		'(SELECT <T>_agg(n) FROM (VALUES (i), (-i)) v (n))'),
	each_row(
		\@filters, '<T> @> i::text', '<T>_contains_each(<T>, ARRAY[i, -i])',
		'<T>_empty(0.01, i % 10 + 1)', '<T>_fpr(<T>)', '<T>_info(<T>)'),
	each_row(
		[qw(cuckoo counting_bloom bitset)],
		'<T>_remove(<T>, i % 9)', '<T>_remove_all(<T>, ARRAY[i, 5])'),
	each_row([qw(cuckoo counting_bloom)], '<T>_count(<T>, i)'),
	each_row(
		[qw(bloom counting_bloom bitset)],
		'<T> | <T>', '(SELECT <T>_union_agg(v) FROM (VALUES (<T>), (<T>)) s (v))'),
	each_row(
		['bloom'], 'bloom & bloom', 'bloom_add_each(bloom, ARRAY[i])', 'bloom_size(0.01, i)',
		q{bloom_shard(i::text, 8, (ARRAY['bigint', 'text']::regtype[])[i % 2 + 1])},
		q{bloom_from_parquet(bloom_to_parquet(parquet), 'int64')}, 'counting_bloom::bloom',
		'bloom_build(ARRAY[i / 3.0])', 'bloom_build(ARRAY[ROW(i, i::text)])'),
	each_row(
		['bitset'], 'bitset & bitset_range(0, i)', 'bitset - bitset # bitset',
		'bitset @> bitset AND bitset && bitset', 'bitset_min(bitset) + bitset_max(bitset)',
		'bitset::bigint[]', q{('{1,' || i || '}')::bitset},
		'(SELECT count(*) FROM (SELECT bitset_members(bitset)) m)',
		'(SELECT bitset_members(bitset) LIMIT 1)',
		'(SELECT bitset_page(bitset, 5, after => i) LIMIT 1)', 'bitset_rank(bitset, i) + bitset_nth(bitset, 1)',
		'bitset_jaccard(bitset, bitset_shift(bitset, i))', 'bitset_to_list(bitset)',
		'bitset_from_roaring64(bitset_to_roaring64(bitset))'));

# Values that are stored out of line.
flat_ok(
	'large',
	each_row(\@types,   '<T> @> i'),
	each_row(\@filters, '<T>_contains_each(<T>, ARRAY[i])'),
	'count(bloom_add(bloom, 4))');

# One group that takes every row.
flat_ok(
	'small',
	for_types('<T>_agg(i % 100)'),
	for_types('<T>_agg(ROW(i % 10, (i % 7)::text))', @filters),
	for_types("<T>_agg(i, 0.01, $calls)",            qw(bloom counting_bloom)),
	for_types('<T>_union_agg(<T>)',                  qw(bloom counting_bloom bitset)),
	'bitset_intersection_agg(bitset)', 'bitset_xor_agg(bitset)');

done_testing();
