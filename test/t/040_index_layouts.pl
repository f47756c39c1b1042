# The pages that release 0.3.0 wrote, in each layout, as this build reads and changes them.
use strict;
use warnings;

use Bloomtype;
use Config;
use PostgreSQL::Test::Utils;
use Test::More;

plan skip_all => 'the frozen pages are of a little-endian, 64-bit server'
  unless $Config{byteorder} eq '12345678';

my %files;
for (split /\n/, slurp_file('test/frozen/0.3.0/index_pages.txt'))
{
	my ($index, $page) = split /\t/;
	$files{$index} .= pack 'H*', $page;
}
is( join(' ', map { unpack 'x28 C x C', $files{"frozen_$_"} } qw(columns both key)),
	'1 0 2 1 2 2',
	'the metapages have the documented versions and layouts');

# The options say the opposite of the frozen metapages, which must have the last word.
my $node = start_node('layouts');
$node->safe_psql(
	'postgres', q{
	\i test/frozen/0.3.0/index_table.sql
	ALTER INDEX frozen_columns SET (each_column = off);
	ALTER INDEX frozen_both SET (each_column = off);
	ALTER INDEX frozen_key RESET (each_column);
	REINDEX TABLE frozen;
	CREATE INDEX other_layout ON frozen USING bloomtype (tenant, span, places) WHERE false;
	CREATE INDEX later_version ON frozen USING bloomtype (tenant, span, places) WHERE false});

@files{qw(other_layout later_version)} = ($files{frozen_both}) x 2;
substr($files{other_layout},  30, 1) = "\x02";
substr($files{later_version}, 28, 1) = "\x03";

my %paths = map { $_ => $node->safe_psql('postgres', "SELECT pg_relation_filepath('$_')") } keys %files;
$node->stop;
for my $index (keys %files)
{
	open my $file, '>:raw', $node->data_dir . "/$paths{$index}" or die $!;
	print $file $files{$index};
	close $file;
}
$node->append_conf('postgresql.conf', 'ignore_checksum_failure = on');
$node->start;

like(($node->psql('postgres', "SELECT bloomtype_index_check('other_layout')"))[2],
	qr/has a damaged page at block 0/, 'the checksum covers the layout');
like(($node->psql('postgres', "SELECT bloomtype_index_check('later_version')"))[2],
	qr/has format version 3/, 'a later version is refused');

# A document has 5 scalars, but for every fifth, which has one entry.
sub indexes_ok
{
	my ($rows, $label) = @_;

	is( $node->safe_psql(
			'postgres', q{
			SELECT entries FROM unnest('{frozen_columns, frozen_both, frozen_key}'::regclass[]) i,
			                    bloomtype_index_check(i), bloomtype_index_info(i)}),
		join("\n", $rows / 5 * 21, $rows * 4, $rows),
		"$label: each row has its entries, and no others");
	is( $node->safe_psql(
			'postgres', q{
			SET enable_seqscan = off;
			SELECT number FROM frozen WHERE doc @> '{"list": [[25.5]]}';
			SELECT number FROM frozen WHERE tenant = 3 AND span = '[-17,17)' AND places = '{0/11}';
			SELECT number FROM frozen WHERE tenant IS NULL AND number = 'n3' AND doc = '10.5' AND tags = '{t1, NULL, u21}'}),
		"n14\nn2\nn3",
		"$label: lookups");
	return;
}

$node->safe_psql('postgres', 'DROP INDEX other_layout, later_version');
indexes_ok(110, 'as frozen');
$node->safe_psql(
	'postgres', q{
	CALL add_frozen_rows(111, 1000);
	DELETE FROM frozen WHERE upper(span) > 500;
	VACUUM (INDEX_CLEANUP on) frozen});
indexes_ok(500, 'after inserts and VACUUM');

done_testing();
