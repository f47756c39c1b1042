# Runs DuckDB and pyarrow afresh, at sizes too large to keep as fixtures. PARQUET_PYTHON names a
# Python that has both.
use strict;
use warnings FATAL => 'all';

use Cwd qw(getcwd);
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my $python = $ENV{PARQUET_PYTHON}
  or plan skip_all => 'set PARQUET_PYTHON to a Python with duckdb and pyarrow';
my $fixtures = getcwd() . '/test/data/parquet';
my $folder = PostgreSQL::Test::Utils::tempdir;

command_ok([ $python, "$fixtures/generate.py", $folder, '--keys', 1, 1000, 50000 ],
	'the writers run');
is(slurp_file("$folder/$_"), slurp_file("$fixtures/$_"),
	"the lister gives the $_ that the recipe is tested with")
  for qw(events.csv mixed.csv);

my $node = PostgreSQL::Test::Cluster->new('writers');
$node->init(extra => [ '--encoding=UTF8', '--no-locale' ]);
$node->start;
is( $node->safe_psql(
		'postgres', qq{
	CREATE EXTENSION bloomtype;
	\\cd '$folder'
	\\i '$fixtures/compare.sql'
	SELECT count(*), sum(found), count(*) FILTER (WHERE same_export), count(*) FILTER (WHERE same_build)
	FROM comparison}),
	join('|', 2 * 3 * 7, 2 * 51001 * 7, 2 * 3 * 7, 2 * 3 * 4),
	'for two writers, three sizes and seven columns, no key is missed and the bytes are the same');
$node->stop;

command_ok([ $python, "$fixtures/lister_test.py" ], 'the tests of the lister pass');

done_testing();
