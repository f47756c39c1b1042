# An index on a subscriber. A parallel apply worker has savepoints, and truncates with no command.
use strict;
use warnings;

use Bloomtype;
use Test::More;

my $publisher = start_node(
	'publisher',
	allows_streaming => 'logical',
	settings => [ 'logical_decoding_work_mem = 64kB', 'wal_writer_delay = 10ms' ]);
my $subscriber = start_node('subscriber');
my $streaming =
  $subscriber->safe_psql('postgres', 'SHOW server_version_num') >= 160000 ? 'parallel' : 'on';
my $source = $publisher->connstr('postgres');

$publisher->safe_psql('postgres', 'CREATE TABLE t (k integer); CREATE PUBLICATION p FOR TABLE t');
$subscriber->safe_psql(
	'postgres', qq{
	CREATE TABLE t (k integer);
	CREATE INDEX t_index ON t USING bloomtype (k);
	CREATE SUBSCRIPTION s CONNECTION \$\$$source\$\$ PUBLICATION p
		WITH (copy_data = false, streaming = $streaming);
});
$publisher->wait_for_catchup('s');

# So many rows make the publisher send what it has before the transaction ends.
sub add
{
	my ($first) = @_;
	return "INSERT INTO t SELECT generate_series($first, $first + 1999);";
}

# The index has an entry for each of the publisher's rows, and after VACUUM no other.
sub replicated_ok
{
	my ($label, $commands) = @_;
	my $totals = 'SELECT count(*), sum(k) FROM t';

	$publisher->safe_psql('postgres', "BEGIN; $commands COMMIT");
	$publisher->wait_for_catchup('s');
	is( $subscriber->safe_psql(
			'postgres', qq{
			VACUUM (INDEX_CLEANUP on) t;
			SET enable_seqscan = off;
			$totals WHERE k = ANY (ARRAY(SELECT generate_series(1, 50000)));
			SELECT entries FROM bloomtype_index_info('t_index')}),
		$publisher->safe_psql('postgres', "$totals; SELECT count(*) FROM t"),
		$label);
	return;
}

# The publisher skips what is rolled back already, so this waits until it has sent the truncation.
my $truncate = 'TRUNCATE t;' . add(40000) . q{
	DO $$ BEGIN
		WHILE (SELECT pg_current_wal_insert_lsn() - sent_lsn > 32768 FROM pg_stat_replication) LOOP
			PERFORM pg_sleep(0.01);
		END LOOP;
	END $$;};

replicated_ok('a truncation that is rolled back', add(1) . "SAVEPOINT a; $truncate ROLLBACK TO a;");
replicated_ok('one that stays', add(5000) . "SAVEPOINT a; $truncate RELEASE a;");
replicated_ok('one that stays, and then one that does not',
	add(10000) . "SAVEPOINT a; $truncate SAVEPOINT b; $truncate ROLLBACK TO b;");
replicated_ok('two that go with an outer savepoint',
	add(15000) . "SAVEPOINT a; $truncate SAVEPOINT b; $truncate RELEASE b; ROLLBACK TO a;");

done_testing();
