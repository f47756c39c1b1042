# What the TAP tests share: servers with the extension, and a table of values of all four types.
package Bloomtype;

use strict;
use warnings;

use Exporter 'import';
use PostgreSQL::Test::Cluster;
use Test::More;

our @EXPORT = qw(@filters @types start_node for_types key_of
  create_sets add_keys fingerprint sets_ok);

our @filters = qw(bloom cuckoo counting_bloom);
our @types   = (@filters, 'bitset');

# Starts a server whose database "postgres" has the extension. "settings" go to postgresql.conf, and
# the other options to init.
sub start_node
{
	my ($name, %options) = @_;
	my $node = PostgreSQL::Test::Cluster->new($name);

	$node->init(%options, extra => [ '--encoding=UTF8', '--no-locale' ]);
	$node->append_conf('postgresql.conf',
		join("\n", 'log_statement = none', 'jit = off', @{ $options{settings} // [] }));
	$node->start;
	$node->safe_psql('postgres', 'CREATE EXTENSION bloomtype');
	return $node;
}

# The column of "keys" that a type's values hold.
sub key_of
{
	my ($type) = @_;
	return $type eq 'bitset' ? 'id' : 'word';
}

# The template once for each type, with the type for <T> and its column of "keys" for <K>.
sub for_types
{
	my ($template, @wanted) = @_;
	return map { $template =~ s/<T>/$_/gr =~ s/<K>/key_of($_)/ger } @wanted ? @wanted : @types;
}

# Each row of "sets" has a value of each type, in a column named after it, that holds the keys
# numbered up to "held". The rows are empty, in line, out of line, grown, and NULL.
sub create_sets
{
	my ($node) = @_;
	my $built = join ', ', for_types('<T>_agg(<K>)');

	$node->safe_psql(
		'postgres', qq{
		CREATE TABLE keys AS
		SELECT n, U&'cl\\00E9 \\00FC' || n AS word, (n - 100)::bigint * n * 7 AS id
		FROM generate_series(1, 30000) n;

		CREATE TABLE sets (name text PRIMARY KEY, held integer, @{[ join ', ', for_types('<T> <T>') ]});
		INSERT INTO sets SELECT 'empty', 0, $built FROM keys WHERE false;
		INSERT INTO sets SELECT 'small', 20, $built FROM keys WHERE n <= 20;
		INSERT INTO sets SELECT 'large', 20000, $built FROM keys WHERE n <= 20000;
		INSERT INTO sets VALUES
			('grown', 0, bloom_empty(0.001, 10), cuckoo_empty(0.001, 10),
			 counting_bloom_empty(0.001, 10000), '{}'),
			('unknown', 0, NULL, NULL, NULL, NULL);
	} . add_keys('grown', 5000));
	return;
}

# A statement that adds the next keys to a row.
sub add_keys
{
	my ($name, $count) = @_;
	my $changes = join ', ',
	  for_types(
		"<T> = <T>_add_all(<T>, ARRAY(SELECT <K> FROM keys WHERE n - held BETWEEN 1 AND $count))");

	return "UPDATE sets SET held = held + $count, $changes WHERE name = '$name';";
}

sub fingerprint
{
	my ($node, $database) = @_;
	my $digests = join ', ', for_types('md5(<T>::bytea)');

	return $node->safe_psql($database // 'postgres',
		"SELECT name, held, $digests FROM sets ORDER BY name");
}

# Checks that "sets" has these bytes, and that each value finds its keys and rules out most others.
sub sets_ok
{
	my ($node, $database, $fingerprint, $label) = @_;
	my $right = join ', ', for_types(
		'bool_and(<T> @> <K>) FILTER (WHERE n <= held)
		 AND avg((<T> @> <K>)::integer) FILTER (WHERE n > held) < 0.05');
	local $Test::Builder::Level = $Test::Builder::Level + 1;

	is(fingerprint($node, $database), $fingerprint, "$label: the same bytes");
	is($node->safe_psql($database, "SELECT $right FROM sets, keys"),
		't|t|t|t', "$label: the right keys");
	return;
}

1;
