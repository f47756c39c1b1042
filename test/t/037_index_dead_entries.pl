# A scan removes the entries of dead rows, and must not take one that is still needed: by a standby's
# snapshot, or by a new row in the same slot.
use strict;
use warnings;

use Bloomtype;
use Test::More;

my $primary = start_node(
	'primary',
	allows_streaming => 1,
	settings         => [
		'hot_standby_feedback = off', 'max_standby_streaming_delay = 0',
		'autovacuum = off',           'enable_seqscan = off',
		'enable_bitmapscan = off',    'wal_consistency_checking = generic'
	]);
$primary->backup('base');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($primary, 'base', has_streaming => 1);
$standby->start;

sub on_primary { return $primary->safe_psql('postgres', shift) }

sub entries
{
	my ($node) = @_;
	return $node->safe_psql('postgres',
		"SELECT entries FROM bloomtype_index_check('t_index'), bloomtype_index_info('t_index')");
}

# A table with so many rows of key 1, whose entries are in a run or in the pending list.
sub create_table
{
	my ($place, $rows) = @_;
	my @steps = (
		"INSERT INTO t SELECT 1, generate_series(1, $rows);",
		'CREATE INDEX t_index ON t USING bloomtype (k);');

	on_primary(join ' ', 'DROP TABLE IF EXISTS t; CREATE TABLE t (k integer, n integer);',
		$place eq 'a run' ? @steps : reverse @steps);
	return;
}

my $count = 'SELECT count(n) FROM t WHERE k = 1';

# A session on the standby whose snapshot sees all rows, after which the primary deletes and scans them.
sub reader_of_deleted_rows
{
	my ($place, $rows) = @_;

	create_table($place, $rows);
	$primary->wait_for_catchup($standby);
	my $reader = $standby->background_psql('postgres', on_error_stop => 0);
	$reader->query_safe("BEGIN ISOLATION LEVEL REPEATABLE READ; $count");
	on_primary("DELETE FROM t; $count; SET enable_bitmapscan = on; SET enable_indexscan = off; $count;");

	# A commit flushes the WAL that the scans wrote.
	on_primary('CREATE TABLE flush (); DROP TABLE flush');
	$primary->wait_for_catchup($standby);
	return $reader;
}

for my $place ('a run', 'the pending list')
{
	# A page that is half empty is not pruned, so no conflict tells the standby that its rows are dead.
	my $reader = reader_of_deleted_rows($place, 100);
	is($reader->query_safe($count), 100, "$place: a standby finds rows that are dead on the primary");
	$reader->quit;

	# Two pages are full, and are pruned.
	my $log_start = -s $standby->logfile;
	$reader = reader_of_deleted_rows($place, 500);
	cmp_ok(entries($standby), '<=', 500 - 2 * 226, "$place: the entries of pruned rows are removed");
	ok($standby->log_contains('conflict with recovery', $log_start),
		"$place: but the snapshot that saw those rows has been ended first");
	$reader->{run}->kill_kill;

	# The cursor passes a page of dead rows, and acts on them only when it is closed.
	create_table($place, 240);
	on_primary('DELETE FROM t WHERE n <= 226');
	my $scanner = $primary->background_psql('postgres');
	is($scanner->query_safe('BEGIN; DECLARE c CURSOR FOR SELECT n FROM t WHERE k = 1; FETCH c'),
		227, "$place: a scan has passed the dead rows");
	on_primary('VACUUM (INDEX_CLEANUP on) t');
	is( on_primary(
			q{WITH new AS (INSERT INTO t SELECT 1, generate_series(1, 200) RETURNING ctid)
			  SELECT count(*) FROM new WHERE ctid < '(1,0)'}),
		200,
		"$place: new rows with the same key take their slots");
	on_primary('VACUUM t') if $place eq 'a run';
	$scanner->query_safe('CLOSE c; COMMIT');
	$scanner->quit;
	is(on_primary($count), 214, "$place: and the scan leaves their entries alone");
}

done_testing();
