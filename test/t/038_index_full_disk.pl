# VACUUM when the index's file cannot grow. A limit on one backend's file size stands in for a full
# disk. The index is larger than the table and than a WAL segment, so the limit binds nothing else.
use strict;
use warnings;

use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

plan skip_all => 'prlimit is not installed' unless run_log([ 'prlimit', '--version' ]);

my $node = PostgreSQL::Test::Cluster->new('full');
$node->init(extra => ['--wal-segsize=1'], no_data_checksums => 1);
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

# The coding that a new leaf would get takes more bytes for one of these leaves without row 2332.
value(
	q{DROP TABLE t;
	  CREATE TABLE t AS SELECT generate_series(1, 2560) AS n;
	  CREATE INDEX t_index ON t USING bloomtype (keys(n)) WITH (bits = 48)});
drop_reserve();
is(when_full('DELETE FROM t WHERE n = 2332; VACUUM (INDEX_CLEANUP on) t'),
	'', 'VACUUM succeeds where fewer entries could take more room');
index_ok(2559, 'and is exact');

# Puts directory pages of one downlink each above the root of the only run, up to this height.
sub raise_root
{
	my ($wanted) = @_;
	my $program = PostgreSQL::Test::Utils::tempdir . '/page_checksum';
	my $file = file();
	my $seal = sub {
		my ($page, $block, $body_size) = @_;
		my $hex = unpack 'H*', substr $page, 28, 12 + $body_size;

		substr $page, 24, 4, pack 'L', `$program $block $hex`;
		return $page;
	};

	system_or_bail('cc', '-o', $program, 'test/t/page_checksum.c');
	$node->stop;
	my @pages = unpack '(a8192)*', slurp_file($file);
	my ($root, $height) = unpack 'x72 L x2 C', $pages[0];
	while ($height < $wanted)
	{
		my $page = pack 'a8192', substr($pages[$root], 0, 52) . pack('L', $root);

		substr $page, 12, 2, pack 'S', 56;
		substr $page, 31, 1, chr ++$height;
		$root = @pages;
		push @pages, $seal->($page, $root, 16);
	}
	substr $pages[0], 44, 4, pack 'L', scalar @pages;
	substr $pages[0], 72, 4, pack 'L', $root;
	substr $pages[0], 78, 1, chr $height;
	$pages[0] = $seal->($pages[0], 0, 40);
	unlink $file;
	append_to_file($file, join '', @pages);
	$node->start;
	return;
}

# Removing a run's first entry changes the first downlink at each height: more than a record holds.
raise_root(4);
index_ok(2559, 'a tree of four levels is sound');
is(when_full('DELETE FROM t WHERE n > 20; VACUUM (INDEX_CLEANUP on) t'),
	'', 'VACUUM succeeds in it');
index_ok(20, 'and is exact');
value('INSERT INTO t SELECT generate_series(21, 2000); VACUUM t');
index_ok(2000, 'the tree takes new entries before its first');

done_testing();
