# A sliced index under concurrent changes, on a standby, and through crashes in the midst of merges.
use strict;
use warnings;

use Bloomtype;
use IndexWorkload qw(start_clients clients_ok);
use Test::More;
use Time::HiRes 'sleep';

my $seconds = $ENV{BLOOMTYPE_SECONDS} // 1;

# Recovery compares each page that it has changed with an image of the primary's.
my $primary = start_node(
	'primary',
	allows_streaming => 1,
	settings         => [
		'wal_consistency_checking = generic', 'wal_keep_size = 1GB',
		'max_wal_size = 1GB',                 'shared_buffers = 4MB',
		'hot_standby_feedback = on',          'max_standby_streaming_delay = -1'
	]);

# Most filters have one shape, and one in 200 is too large for the pending list.
$primary->safe_psql(
	'postgres', q{
	\i test/sql/sliced_helpers.sql
	ALTER DATABASE postgres SET search_path FROM CURRENT;
	CREATE TABLE t (id serial, f bloom);
	CREATE INDEX t_index ON t USING bloomtype_sliced (f);
	CREATE PROCEDURE add_rows(count integer) LANGUAGE sql AS $$
		INSERT INTO t (f)
		SELECT bloom_build(ints(key, key + 4), 0.001,
		                   CASE WHEN key < 5 THEN 130000 WHEN key % 5 = 0 THEN 5 * key ELSE 300 END)
		FROM (SELECT (1000 * random())::integer AS key FROM generate_series(1, count)) keys
	$$;
	CREATE FUNCTION require_same(key integer) RETURNS void LANGUAGE plpgsql AS $$
	BEGIN
		ASSERT (compare(format('SELECT id FROM t WHERE f @> ANY (%L::bigint[])', ints(key, key + 50)))).same;
	END $$;
	CALL add_rows(300);
	CREATE UNLOGGED TABLE lost AS SELECT bloom_build(ARRAY[1]) AS f;
	CREATE INDEX lost_index ON lost USING bloomtype_sliced (f)});

# Each client changes only its own rows, so none can deadlock. A lookup and its scan share a snapshot.
my $own     = '\set some random(0, 9)' . "\n%s WHERE id %% 3 = :client_id AND id %% 10 = :some;";
my @changes = (
	('CALL add_rows(1);') x 3,
	('CALL add_rows(60);') x 2,
	'BEGIN; CALL add_rows(30); ROLLBACK;',
	sprintf($own, 'DELETE FROM t'),
	sprintf($own =~ s/;/ AND id %% 7 = 0;/r, 'UPDATE t SET f = bloom_add(f, :some)'));
my $vacuum  = "VACUUM (INDEX_CLEANUP on, TRUNCATE off) t;\n\\sleep 100 ms";
my @lookups = (
	('\set key random(0, 950)'
	  . "\nBEGIN ISOLATION LEVEL REPEATABLE READ; SELECT require_same(:key); END;") x 3,
	"SELECT bloomtype_index_check('t_index');");

sub index_ok
{
	my ($node, $label) = @_;
	my (undef, undef, $errors) =
	  $node->psql('postgres', "CALL add_rows(20); SELECT bloomtype_index_check('t_index'), require_same(7)");
	local $Test::Builder::Level = $Test::Builder::Level + 1;

	is($errors, '', $label);
	return;
}

$primary->backup('base');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($primary, 'base', has_streaming => 1);
$standby->start;

my %clients = (
	'changes on the primary' => start_clients($primary, 3, $seconds, @changes),
	'VACUUM on the primary'  => start_clients($primary, 1, $seconds, $vacuum),
	'lookups on the primary' => start_clients($primary, 1, $seconds, @lookups),
	'lookups on the standby' => start_clients($standby, 1, $seconds, @lookups));
clients_ok($clients{$_}, $_) for sort keys %clients;
$primary->wait_for_catchup($standby);
$standby->promote;
index_ok($standby, 'the standby has every filter, and takes more once it is promoted');
$standby->stop('immediate');

# The images of the consistency check would mend a page that its own records had left wrong.
$primary->append_conf('postgresql.conf', "wal_consistency_checking = ''\nwal_writer_delay = 1ms");
$primary->reload;
srand 1;
for my $crash (1 .. 2 * $seconds)
{
	my @running = (
		start_clients($primary, 3, 60, @changes),
		start_clients($primary, 1, 60, $vacuum, 'CHECKPOINT;'));

	sleep 0.1 + rand 0.2;
	$primary->stop('immediate');
	$_->{process}->finish for @running;
	$primary->start;
	index_ok($primary, "every filter is there after crash $crash");
}

is( $primary->safe_psql(
		'postgres', q{
		INSERT INTO lost VALUES (bloom_build(ARRAY[2]));
		SELECT entries FROM bloomtype_index_check('lost_index'), bloomtype_index_info('lost_index')}),
	1,
	'an unlogged index starts again empty');

done_testing();
