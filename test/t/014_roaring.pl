# Has pyroaring write random sets afresh, too large to keep as fixtures. ROARING_PYTHON names a Python
# that has it.
use strict;
use warnings;

use Bloomtype;
use PostgreSQL::Test::Utils;
use Test::More;

my $python = $ENV{ROARING_PYTHON}
  or plan skip_all => 'set ROARING_PYTHON to a Python with pyroaring';
my $file = PostgreSQL::Test::Utils::tempdir . '/bitmaps.csv';

ok(run_log([ $python, 'test/data/roaring/generate.py', 40 ], '>', $file), 'pyroaring runs');

my $node = start_node('roaring');
is( $node->safe_psql(
		'postgres', qq{
	\\i test/data/roaring/compare.sql
	\\copy bitmaps FROM '$file' CSV
	SELECT bitmaps > 70 AND with_runs > 50, misread, miswritten FROM comparison}),
	't||',
	'every bitmap is read as its members, and written with the same bytes');

done_testing();
