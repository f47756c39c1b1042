# pg_dump and restore, as a script and as an archive, and into other encodings.
use strict;
use warnings;

use Bloomtype;
use Test::More;

my $node = start_node('dump');
create_sets($node);

# A restore runs with an empty search_path, and evaluates all of these.
$node->safe_psql(
	'postgres', join '',
	for_types(
		q{
		CREATE TABLE <T>_uses (
			v <T> DEFAULT <T>_build(ARRAY[1, 2]) CHECK (v @> 1::bigint),
			more <T> GENERATED ALWAYS AS (<T>_add(v, 3)) STORED,
			many <T>[]);
		CREATE UNIQUE INDEX ON <T>_uses (v) WHERE v @> 2::bigint;
		CREATE INDEX ON <T>_uses USING hash (more);
		INSERT INTO <T>_uses (many) VALUES (ARRAY[<T>_build(ARRAY[4]), NULL]);
		CREATE MATERIALIZED VIEW <T>_rebuilt AS SELECT <T>_agg(<K>) FROM keys WHERE n <= 20000;
	}));
my $fingerprint = fingerprint($node);
my $uses_hold = join ' UNION ALL ', for_types(
	q{SELECT more @> 3::bigint AND many[1] @> 4::bigint AND <T>_agg = <T>
	  FROM <T>_uses, <T>_rebuilt, sets WHERE name = 'large'});

my $script  = $node->basedir . '/dump.sql';
my $archive = $node->basedir . '/dump.archive';
$node->command_ok([ 'pg_dump', '-f', $script, 'postgres' ], 'dump as a script');
$node->command_ok([ 'pg_dump', '-Fc', '-f', $archive, 'postgres' ], 'dump as an archive');

my @from_script  = ('psql',       '-X', '-v', 'ON_ERROR_STOP=1', '-f', $script);
my @from_archive = ('pg_restore', '--exit-on-error', $archive);

# With the bytes that the first key takes in each encoding.
for my $case (
	[ 'script',  'UTF8',      8, @from_script ],
	[ 'archive', 'UTF8',      8, @from_archive ],
	[ 'script',  'LATIN1',    6, @from_script ],
	[ 'archive', 'WIN1250',   6, @from_archive ],
	[ 'archive', 'EUC_JP',    10, @from_archive ],
	[ 'script',  'SQL_ASCII', 8, @from_script ])
{
	my ($format, $encoding, $key_bytes, @restore) = @$case;
	my $database = lc "${format}_$encoding";

	$node->safe_psql('postgres', "CREATE DATABASE $database TEMPLATE template0 ENCODING $encoding");
	$node->command_ok([ @restore, '-d', $database ], "$database: restore");
	is($node->safe_psql($database, 'SELECT octet_length(word) FROM keys WHERE n = 1'),
		$key_bytes, "$database: the keys are in its encoding");
	sets_ok($node, $database, $fingerprint, $database);
	is($node->safe_psql($database, $uses_hold),
		"t\nt\nt\nt", "$database: defaults, generated columns, arrays and views");
}

done_testing();
