# The index through crashes in the midst of inserts and merges, on a standby, in a dump, and under
# logical replication.
use strict;
use warnings;

use Bloomtype;
use IndexWorkload;
use Test::More;
use Time::HiRes 'sleep';

# Recovery compares each page of ours that it has changed with an image of the primary's.
my $primary = start_node(
	'primary',
	allows_streaming => 'logical',
	settings         => [
		'max_prepared_transactions = 5', 'wal_consistency_checking = generic',
		'wal_keep_size = 1GB',           'max_wal_size = 1GB',
		'shared_buffers = 2MB',          'hot_standby_feedback = on',
		'max_standby_streaming_delay = -1'
	]);
$primary->safe_psql(
	'postgres', q{
	\i test/sql/index_workload.sql
	CALL add_rows(1000);
	CREATE UNLOGGED TABLE lost AS SELECT 1 AS k;
	CREATE INDEX lost_index ON lost USING bloomtype (k)});

$primary->backup('base');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($primary, 'base', has_streaming => 1);
$standby->start;

my %clients = (
	'changes on the primary' => start_clients($primary, 4, $seconds, @changes),
	'VACUUM on the primary'  => start_clients($primary, 1, $seconds, $vacuum =~ s/on\)/on, TRUNCATE off)/r),
	'lookups on the standby' => start_clients($standby, 2, $seconds, ($lookups) x 5,
		"SELECT bloomtype_index_check('t_index');"));
clients_ok($clients{$_}, $_) for sort keys %clients;
$primary->wait_for_catchup($standby);
indexes_ok($standby, 'the standby finds every row');

$standby->promote;
$standby->safe_psql('postgres', 'CALL add_rows(300); INSERT INTO lost VALUES (2)');
indexes_ok($standby, 'and new ones after its promotion');

# The images of the consistency check would mend a page that its own records had left wrong.
$primary->append_conf('postgresql.conf', 'wal_consistency_checking = \'\'');
$primary->safe_psql('postgres',
	"BEGIN; INSERT INTO t (k) VALUES (-1); PREPARE TRANSACTION 'kept'");
$primary->safe_psql('postgres', "ALTER SYSTEM SET wal_writer_delay = '1ms'; SELECT pg_reload_conf()");
srand 1;
for my $crash (1 .. 2 * $seconds)
{
	my @running = (
		start_clients($primary, 4, 60, @changes),
		start_clients($primary, 1, 60, $vacuum, 'CHECKPOINT;'));

	sleep 0.1 + rand 0.3;
	$primary->stop('immediate');
	$_->{process}->finish for @running;
	$primary->start;
	indexes_ok($primary, "every row is found after crash $crash");
	$primary->safe_psql('postgres',
		q{SELECT format('COMMIT PREPARED %L', gid) FROM pg_prepared_xacts \gexec});
	is($primary->safe_psql('postgres', "SELECT cardinality(ids_by('index', 't WHERE k = -1'))"),
		1, 'so is that of a transaction that was prepared before it')
	  if $crash == 1;
}

is( $primary->safe_psql(
		'postgres', q{
		INSERT INTO lost VALUES (2);
		SELECT entries FROM bloomtype_index_check('lost_index'), bloomtype_index_info('lost_index')}),
	1,
	'an unlogged index starts again empty');

# The standby's server now takes a dump of the primary, and then follows it logically.
my $dump = $primary->basedir . '/dump';
$primary->command_ok([ 'pg_dump', '-Fc', '-f', $dump, 'postgres' ], 'dump');
$standby->command_ok([ 'pg_restore', '--clean', '-d', 'postgres', $dump ], 'restore');
indexes_ok($standby, 'a restored index finds every row');

$primary->safe_psql('postgres', 'CREATE PUBLICATION changes FOR TABLE t');
$standby->safe_psql('postgres',
	"CREATE SUBSCRIPTION changes CONNECTION '@{[ $primary->connstr ]} dbname=postgres'
	 PUBLICATION changes WITH (copy_data = off)");
$primary->safe_psql('postgres',
	'BEGIN; CALL add_rows(10); TRUNCATE t; CALL add_rows(200); UPDATE t SET k = any_key(); COMMIT');
$primary->wait_for_catchup('changes');
is($standby->safe_psql('postgres', 'SELECT count(*) FROM t'), 200, 'a subscriber has the rows');
indexes_ok($standby, 'and finds them');

# With this wal_level, a new index is not logged, but synced at commit.
my $minimal = start_node('minimal', settings => [ 'wal_level = minimal', 'wal_skip_threshold = 0' ]);
$minimal->safe_psql('postgres',
	"BEGIN;\n\\i test/sql/index_workload.sql\nCALL add_rows(500); COMMIT; CALL add_rows(2)");
$minimal->stop('immediate');
$minimal->start;
indexes_ok($minimal, 'an index that was filled without WAL survives a crash');

done_testing();
