# Crash recovery, and a streaming replica that is then promoted.
use strict;
use warnings;

use Bloomtype;
use Test::More;

my $primary = start_node('primary', allows_streaming => 1, settings => ['wal_keep_size = 128MB']);
create_sets($primary);

$primary->backup('base');
my $replica = PostgreSQL::Test::Cluster->new('replica');
$replica->init_from_backup($primary, 'base', has_streaming => 1);
$replica->start;
sets_ok($replica, 'postgres', fingerprint($primary), 'base backup');

# After the backup's checkpoint, so that these changes are only in the log.
$primary->safe_psql('postgres', join '', map { add_keys($_, 3) } qw(empty small));
$primary->safe_psql('postgres', join '', map { add_keys($_, 2000) } qw(large grown));
my $committed = fingerprint($primary);

$primary->safe_psql('postgres',
	'BEGIN;' . add_keys('large', 3000) . 'ROLLBACK; SELECT pg_switch_wal()');
$primary->stop('immediate');
$primary->start;
ok($primary->log_contains(qr/automatic recovery in progress/), 'the primary had to recover');
sets_ok($primary, 'postgres', $committed, 'after a crash');

$primary->wait_for_catchup($replica);
sets_ok($replica, 'postgres', $committed, 'replica');

$replica->promote;
$_->safe_psql('postgres', add_keys('large', 5000)) for $primary, $replica;
sets_ok($replica, 'postgres', fingerprint($primary), 'one change on both, after promotion');

done_testing();
