# The index against a sequential scan while other sessions change the table, vacuum it and rebuild the
# index; and EXCLUDE when clients insert the same keys at once.
use strict;
use warnings;

use Bloomtype;
use IndexWorkload;
use Test::More;

my $node = start_node('concurrency', settings => ['max_prepared_transactions = 4']);
$node->safe_psql('postgres', "\\i test/sql/index_workload.sql\nCALL add_rows(1000)");

my $checks = "SELECT bloomtype_index_check('t_index');\n\\sleep 200 ms";
for my $phase ([ 'VACUUM', $vacuum, $checks ],
	[ 'REINDEX', map { "REINDEX INDEX CONCURRENTLY $_;" } qw(t_index t_partial) ])
{
	my ($name, @maintenance) = @$phase;
	my %clients = (
		changes     => start_clients($node, 4, $seconds, @changes),
		lookups     => start_clients($node, 2, $seconds, $lookups),
		maintenance => start_clients($node, 1, $seconds, @maintenance));

	clients_ok($clients{$_}, "with $name: $_") for sort keys %clients;
	indexes_ok($node, "with $name: every row is found afterwards");
}

$node->safe_psql('postgres', 'DELETE FROM t; VACUUM (INDEX_CLEANUP on) t');
is($node->safe_psql('postgres', "SELECT entries FROM bloomtype_index_info('$_')"),
	0, "no entry of $_ outlives its row")
  for qw(t_index t_partial);

# The key of the moment is the clock's, so that all clients try each one at nearly the same time.
$node->safe_psql(
	'postgres', q{
	CREATE TABLE seen (k bigint, EXCLUDE USING bloomtype (k WITH =) WITH (bits = 16));
	CREATE TABLE tried (k bigint);
	CREATE FUNCTION current_key() RETURNS bigint RETURN date_part('epoch', clock_timestamp()) * 1000});
my $inserts = start_clients(
	$node, 6, $seconds,
	map { "WITH keys AS (INSERT INTO tried $_ RETURNING k) INSERT INTO seen TABLE keys ON CONFLICT DO NOTHING;" }
	  'SELECT current_key()', 'SELECT current_key() + n FROM generate_series(0, 20) n ORDER BY 1');
my $cleaning = start_clients($node, 1, $seconds, "VACUUM (INDEX_CLEANUP on) seen;\n\\sleep 200 ms");

clients_ok($inserts,  'inserts of the same keys');
clients_ok($cleaning, 'VACUUM meanwhile');
is( $node->safe_psql(
		'postgres', q{
		SELECT ARRAY(SELECT k FROM seen ORDER BY 1) = ARRAY(SELECT DISTINCT k FROM tried ORDER BY 1),
		       count(*) > count(DISTINCT k), bloomtype_index_check('seen_k_excl')
		FROM tried}),
	't|t|',
	'each key is there once, although many were tried more often');

done_testing();
