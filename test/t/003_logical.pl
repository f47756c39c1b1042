# Logical replication, in text and in binary, into databases of another encoding.
use strict;
use warnings;

use Bloomtype;
use Test::More;

my $publisher  = start_node('publisher', allows_streaming => 'logical');
my $subscriber = start_node('subscriber', settings => ['wal_retrieve_retry_interval = 100ms']);
my %is_binary  = (as_text => 'false', as_binary => 'true');

create_sets($publisher);
$publisher->safe_psql('postgres', 'CREATE PUBLICATION everything FOR ALL TABLES');
my $source = $publisher->connstr('postgres');

for my $name (sort keys %is_binary)
{
	$subscriber->safe_psql('postgres', "CREATE DATABASE $name TEMPLATE template0 ENCODING LATIN1");
	$subscriber->safe_psql(
		$name, qq{
		CREATE EXTENSION bloomtype;
		CREATE TABLE keys (n integer, word text, id bigint);
		CREATE TABLE sets (name text, held integer, @{[ join ', ', for_types('<T> <T>') ]});
		CREATE UNIQUE INDEX by_name ON sets (name);
		ALTER TABLE sets ALTER name SET NOT NULL, REPLICA IDENTITY USING INDEX by_name;
		CREATE SUBSCRIPTION $name CONNECTION \$\$$source\$\$ PUBLICATION everything
			WITH (binary = $is_binary{$name});
	});
	$subscriber->poll_query_until($name, q{SELECT bool_and(srsubstate = 'r') FROM pg_subscription_rel})
	  or die "$name did not finish its first copy";
}

sub replicated_ok
{
	my ($label) = @_;

	for my $name (sort keys %is_binary)
	{
		$publisher->wait_for_catchup($name);
		sets_ok($subscriber, $name, fingerprint($publisher), "$name, $label");
	}
	return;
}

replicated_ok('first copy');

# The last update leaves its out-of-line values alone, so they are not sent.
$publisher->safe_psql(
	'postgres', add_keys('small', 3) . add_keys('large', 2000) . qq{
	INSERT INTO sets SELECT 'copy', held, @{[ join ', ', @types ]} FROM sets WHERE name = 'grown';
	UPDATE sets SET name = 'renamed' WHERE name = 'large';
});
replicated_ok('inserts and updates');

# With no key to go by, the subscriber finds a row by comparing every column.
$publisher->safe_psql('postgres', 'ALTER TABLE sets REPLICA IDENTITY FULL');
$subscriber->safe_psql($_, 'DROP INDEX by_name; ALTER TABLE sets REPLICA IDENTITY FULL')
  for keys %is_binary;
$publisher->safe_psql('postgres',
	add_keys('grown', 2000) . q{DELETE FROM sets WHERE name = 'copy'});
replicated_ok('whole rows as identity');

done_testing();
