# VACUUM when the index's file cannot grow. A limit on one backend's file size stands in for a full
# disk. The index is larger than the table and than a WAL segment, so the limit binds nothing else.
use strict;
use warnings;

use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

plan skip_all => 'prlimit is not installed' unless run_log([ 'prlimit', '--version' ]);

my $node = PostgreSQL::Test::Cluster->new('full');
$node->init(extra => ['--wal-segsize=1']);
$node->append_conf('postgresql.conf', "autovacuum = off\nenable_seqscan = off\njit = off");
$node->start;
$node->safe_psql(
	'postgres', q{
	CREATE EXTENSION bloomtype;
	CREATE FUNCTION keys(n integer) RETURNS integer[] IMMUTABLE
		RETURN ARRAY(SELECT generate_series(100 * n, 100 * n + 99))});

sub value { return $node->safe_psql('postgres', shift) }
sub bytes { return value("SELECT pg_relation_size('t_index')") }
sub file  { return $node->data_dir . '/' . value("SELECT pg_relation_filepath('t_index')") }

# The pages beyond those that the metapage counts, as docs/formats.md describes it.
sub unused_pages
{
	value('CHECKPOINT');
	return bytes() / 8192 - unpack 'x44 L', slurp_file(file());
}

# Cuts those pages off, which leaves a new index as release 0.2.0 builds it.
sub drop_reserve
{
	my ($file, $size) = (file(), bytes() - 8192 * unused_pages());

	$node->stop;
	truncate $file, $size or die $!;
	$node->start;
	return;
}

# Runs commands in a backend that cannot make the index larger, and returns their errors.
sub when_full
{
	my ($commands) = @_;
	my $bytes = bytes();
	my (undef, undef, $errors) = $node->psql(
		'postgres', qq{
		SELECT pg_backend_pid() AS pid \\gset
		\\setenv BACKEND :pid
		\\! prlimit --pid \$BACKEND --fsize=$bytes
		$commands});

	return $errors;
}

sub index_ok
{
	my ($rows, $label) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;

	is( value(
			q{SELECT entries, (SELECT count(*) FROM generate_series(1, 3000) i, t WHERE keys(n) @> ARRAY[100 * i])
			  FROM bloomtype_index_check('t_index'), bloomtype_index_info('t_index')}),
		100 * $rows . "|$rows", $label);
	return;
}

for my $kind ('with a reserve', 'with no free page')
{
	value(
		q{DROP TABLE IF EXISTS t;
		  CREATE TABLE t AS SELECT generate_series(1, 2500) AS n;
		  CREATE INDEX t_index ON t USING bloomtype (keys(n)) WITH (bits = 48);
		  INSERT INTO t SELECT generate_series(2501, 2504)});
	if ($kind eq 'with a reserve')
	{
		cmp_ok(unused_pages(), '>=', 4, 'a new index has a reserve');
	}
	else
	{
		drop_reserve();
	}

	like(when_full('INSERT INTO t SELECT generate_series(2505, 3000)'),
		qr/could not extend file/, "$kind: an insert that needs more pages fails");
	is(when_full('DELETE FROM t WHERE n % 2 = 0; VACUUM (INDEX_CLEANUP on) t'),
		'', "$kind: VACUUM succeeds");
	$node->stop('immediate');
	$node->start;
	index_ok(1252, "$kind: it has removed each dead entry, and no other");

	is(when_full('DELETE FROM t WHERE n > 20; VACUUM (INDEX_CLEANUP on) t'),
		'', "$kind: so does one that empties most leaves");
	index_ok(10, "$kind: and it too is exact");
	value('VACUUM t');
	is(when_full('DELETE FROM t; VACUUM t; INSERT INTO t SELECT generate_series(1, 500)'),
		'', "$kind: the pages that VACUUM frees take new rows");
	index_ok(500, "$kind: which are found");
}

# An index without a reserve gets one from its first VACUUM, though that has nothing to remove.
value('REINDEX INDEX t_index');
my $reserve = unused_pages();
drop_reserve();
value('VACUUM t');
ok($reserve > 0 && unused_pages() == $reserve, 'VACUUM gives a reserve to an index that has none');

done_testing();
