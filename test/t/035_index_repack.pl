# pg_repack applies the last changes to its copy of a table and swaps the files in one transaction,
# so the copy's index changes hands before its newest entries are committed.
use strict;
use warnings;

use Bloomtype;
use IPC::Run;
use Test::More;

chomp(my $shared = `pg_config --sharedir`);
chomp(my $programs = `pg_config --bindir`);
plan skip_all => 'pg_repack is not installed'
  unless -f "$shared/extension/pg_repack.control" && -x "$programs/pg_repack";

my $node = start_node('main', settings => ['autovacuum = off']);

# The event trigger holds pg_repack back, once it has copied the table, until a writer has begun.
$node->safe_psql(
	'postgres', q{
	CREATE EXTENSION pg_repack;
	CREATE TABLE t (id integer PRIMARY KEY, k integer, tags integer[]);
	INSERT INTO t SELECT i, i, ARRAY[i, -i] FROM generate_series(1, 2000) i;
	CREATE INDEX by_k ON t USING bloomtype (k);
	CREATE INDEX by_tags ON t USING bloomtype (tags);

	CREATE FUNCTION await_lock(wanted text, is_granted boolean) RETURNS void LANGUAGE plpgsql AS $$
	BEGIN
		FOR i IN 1 .. 18000 LOOP
			IF EXISTS (SELECT FROM pg_locks WHERE relation = 'public.t'::regclass AND mode = wanted
					   AND granted = is_granted AND pid <> pg_backend_pid()) THEN
				RETURN;
			END IF;
			PERFORM pg_sleep(0.01);
		END LOOP;
		RAISE 'no other session asked for %', wanted;
	END $$;
	CREATE FUNCTION await_writer() RETURNS event_trigger LANGUAGE plpgsql AS $$
	BEGIN
		IF current_query() LIKE '%bloomtype (k)%' THEN
			PERFORM public.await_lock('RowExclusiveLock', true);
		END IF;
	END $$;
	CREATE EVENT TRIGGER await_writer ON ddl_command_start WHEN TAG IN ('CREATE INDEX')
		EXECUTE FUNCTION await_writer();
});

# The changes commit only when pg_repack waits for its last lock, so it applies them under that lock.
sub repacked_ok
{
	my ($label, $changes) = @_;
	my $file = "SELECT pg_relation_filenode('by_k')";
	my $old_file = $node->safe_psql('postgres', $file);
	my $totals = 'SELECT count(*), sum(id) FROM t';
	my $keys = 'ARRAY(SELECT generate_series(1, 20000))';
	my $output;
	my $repack = IPC::Run::start(
		[ "$programs/pg_repack", '-h', $node->host, '-p', $node->port, '-t', 't', 'postgres' ],
		'>&', \$output);

	$node->poll_query_until('postgres',
		"SELECT count(*) = 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'")
	  or die 'pg_repack did not begin to build the indexes';
	$node->safe_psql('postgres',
		"BEGIN; $changes; SELECT await_lock('AccessExclusiveLock', false); COMMIT");
	ok($repack->finish, "$label: pg_repack succeeds") or diag $output;
	isnt($node->safe_psql('postgres', $file), $old_file, "$label: the index has another file");

	for my $condition ("k = ANY ($keys)", "tags && $keys")
	{
		is( $node->safe_psql('postgres', "SET enable_seqscan = off; $totals WHERE $condition"),
			$node->safe_psql('postgres', $totals),
			"$label: every row is found by " . ($condition =~ s/ .*//r));
	}
	is( $node->psql(
			'postgres', "SELECT bloomtype_index_check('by_k'), bloomtype_index_check('by_tags')"),
		0,
		"$label: the checks pass");
	return;
}

repacked_ok('one row', "INSERT INTO t VALUES (2001, 2001, '{2001}')");
repacked_ok(
	'many changes', q{
	INSERT INTO t SELECT i, i, ARRAY[i, -i] FROM generate_series(3001, 4500) i;
	UPDATE t SET k = k + 10000, tags = ARRAY[k + 10000] WHERE id % 10 = 0;
	DELETE FROM t WHERE id % 10 = 1});

done_testing();
