# Sessions that change one stored value at once lose no key, and readers never miss one.
use strict;
use warnings;

use Bloomtype;
use Test::More;

my $node = start_node('concurrency');
my ($clients, $transactions) = (4, 150);

# All but the counting filter start out of line and nearly full, so that they grow on the way.
$node->safe_psql(
	'postgres', q{
	CREATE SEQUENCE next_key START 3001;
	CREATE TABLE added AS SELECT generate_series(1, 3000)::bigint AS key;
	CREATE TABLE shared AS
	SELECT bloom_agg(key, 0.001) AS bloom, cuckoo_agg(key, 0.001) AS cuckoo,
	       counting_bloom_agg(key, 0.001, 5000) AS counting_bloom, bitset_agg(key) AS bitset
	FROM added;
});

my $add      = join ', ',    for_types('<T> = <T>_add(<T>, :key::bigint)');
my $has_key  = join ' AND ', for_types('<T> @> key');
my @removers = qw(cuckoo counting_bloom bitset);
my $add_brief    = join ', ', for_types('<T> = <T>_add(<T>, -(:key::bigint))',    @removers);
my $remove_brief = join ', ', for_types('<T> = <T>_remove(<T>, -(:key::bigint))', @removers);

my %scripts = (
	add => qq{
		SELECT nextval('next_key') * 1000003 AS key \\gset
		WITH logged AS (INSERT INTO added VALUES (:key)) UPDATE shared SET $add;
	},
	add_and_remove => qq{
		SELECT nextval('next_key') AS key \\gset
		UPDATE shared SET $add_brief;
		UPDATE shared SET $remove_brief;
	},

	# Divides by zero if a key is hidden. The second statement may see a later value than the first.
	read => qq{
		BEGIN;
		SELECT 1 / bool_and($has_key)::integer FROM shared, added;
		SELECT 1 / bool_and($has_key)::integer FROM shared, added;
		COMMIT;
	},
	vacuum => 'VACUUM (TRUNCATE off) shared;');

for my $mode (qw(simple prepared))
{
	my %weights = (add => 12, add_and_remove => 4, read => 3, vacuum => 1);
	my $total   = $clients * $transactions;

	$node->pgbench(
		"--no-vacuum --client=$clients --transactions=$transactions --protocol=$mode --random-seed=1",
		0,
		[qr{processed: $total/$total}],
		[qr/setting random seed/],
		"$mode protocol",
		{ map { ("${mode}_$_\@$weights{$_}" => $scripts{$_}) } keys %scripts });
}

cmp_ok($node->safe_psql('postgres', 'SELECT count(*) FROM added'), '>', 3500, 'keys were added');
is($node->safe_psql('postgres', "SELECT count(*) FROM shared, added WHERE NOT $_ @> key"),
	0, "$_ lost no key")
  for @types;
is( $node->safe_psql(
		'postgres', q{
		SELECT (bloom_info(bloom)).layers > 1, (cuckoo_info(cuckoo)).layers > 1,
		       counting_bloom = (SELECT counting_bloom_agg(key, 0.001, 5000) FROM added),
		       bitset = (SELECT bitset_agg(key) FROM added)
		FROM shared
	}),
	't|t|t|t',
	'two filters grew, and the other values equal one build of the keys');

done_testing();
