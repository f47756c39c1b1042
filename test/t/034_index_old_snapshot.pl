# Under old_snapshot_threshold, VACUUM may remove entries that an old snapshot needs. A lookup that
# finds none reads no page of the table, so the index itself must raise the error.
use strict;
use warnings;

use Bloomtype;
use Test::More;

plan skip_all => 'PostgreSQL 17 removed old_snapshot_threshold'
  if `pg_config --version` =~ /(\d+)/ && $1 >= 17;

# At 0, a snapshot is too old after five seconds.
my $node = start_node('main', settings => [ 'old_snapshot_threshold = 0', 'autovacuum = off' ]);
my $errors;

$node->safe_psql(
	'postgres', q{
	CREATE TABLE t AS SELECT generate_series(1, 1000) AS k;
	CREATE INDEX ON t USING bloomtype (k);
});
local $ENV{OTHER} = $node->connstr('postgres');
$node->psql(
	'postgres', q{
	\set ON_ERROR_ROLLBACK on
	BEGIN ISOLATION LEVEL REPEATABLE READ;
	SET enable_seqscan = off;
	SELECT 1;
	\! psql -X "$OTHER" -c 'INSERT INTO t VALUES (0)' -c 'SELECT pg_sleep(6)' -c 'VACUUM t'
	SET enable_bitmapscan = off;
	SELECT k FROM t WHERE k = -1;
	SET enable_bitmapscan = on;
	SET enable_indexscan = off;
	SELECT k FROM t WHERE k = -1;
	},
	on_error_stop => 0,
	stderr => \$errors);
is(scalar(() = $errors =~ /snapshot too old/g), 2, 'both kinds of scan refuse an old snapshot');

done_testing();
