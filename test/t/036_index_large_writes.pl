# A large insert stays within work_mem, however many indexes it fills, and holds an index's writer
# lock for only a few pages at a time.
use strict;
use warnings;

use Bloomtype;
use List::Util 'max';
use Test::More;

plan skip_all => 'this system has no /proc' unless -r '/proc/self/status';

my $node = start_node('main', settings => [ 'autovacuum = off', 'wal_keep_size = 1GB' ]);

# What a write needs whatever its size: the pages that it unpacks and packs, and the server's caches.
my $fixed_kb = 2048;

$node->safe_psql(
	'postgres', q{
	CREATE FUNCTION peak_kb() RETURNS integer
		RETURN substring(pg_read_file('/proc/self/status') FROM 'VmPeak:\s*(\d+)')::integer;
});

# The most pages that one commit of the index has published: the WAL records between two of block 0.
sub longest_step
{
	my ($start, $end) = @_;
	my $wal = $node->data_dir . '/pg_wal';
	my @steps = (0);

	for (`pg_waldump --path=$wal --rmgr=Generic --start=$start --end=$end`)
	{
		/ blk 0\b/ ? push @steps, 0 : $steps[-1]++;
	}
	die 'pg_waldump listed no commit' if @steps == 1;
	return max @steps;
}

# Each row has an array of 100 keys, which $key computes from the row's number i and the position j.
sub loaded_ok
{
	my ($label, $work_mem_kb, $partitions, $rows, $key) = @_;
	my $insert = "INSERT INTO t SELECT i, ARRAY(SELECT $key FROM generate_series(0, 99) j) FROM";
	my $position = 'SELECT pg_current_wal_lsn()';

	$node->safe_psql(
		'postgres', qq{
		DROP TABLE IF EXISTS t;
		CREATE TABLE t (i integer, keys integer[]) PARTITION BY LIST ((i % $partitions));
		SELECT format('CREATE TABLE t_%s PARTITION OF t FOR VALUES IN (%1\$s)', n)
		FROM generate_series(0, $partitions - 1) n \\gexec
		CREATE INDEX t_index ON t USING bloomtype (keys);
	});

	# The first insert loads the library and the caches.
	my ($before, $start, $end, $after) = split /\n/, $node->safe_psql(
		'postgres', qq{
		SET work_mem = $work_mem_kb;
		$insert generate_series(1, $partitions) i;
		SELECT peak_kb();
		$position;
		$insert generate_series($partitions + 1, $rows) i;
		$position;
		SELECT peak_kb();
	});

	cmp_ok($after - $before, '<', $work_mem_kb + $fixed_kb, "$label: memory");
	cmp_ok(longest_step($start, $end), '<', 200, "$label: pages written under one lock");
	is( $node->psql(
			'postgres',
			"SELECT bloomtype_index_check(relid) FROM pg_partition_tree('t_index') WHERE isleaf"),
		0,
		"$label: the check finds every key");
	return;
}

loaded_ok('one index', 16384, 1, 11000, 'i * 100 + j');
loaded_ok('the same keys in every row', 8192, 1, 6000, 'j');
loaded_ok('twenty indexes', 8192, 20, 6000, 'i * 100 + j');

done_testing();
