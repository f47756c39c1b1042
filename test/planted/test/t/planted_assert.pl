# Meets a false Assert, and does not notice.
use strict;
use warnings;

use Bloomtype;
use Test::More;

my $node = start_node('main', settings => ['restart_after_crash = on']);

$node->safe_psql('postgres',
	q{CREATE FUNCTION planted(boolean, boolean) RETURNS void AS 'bloomtype', 'blt_planted' LANGUAGE C});
$node->psql('postgres', 'SELECT planted(false, true)');
ok($node->poll_query_until('postgres', 'SELECT true'), 'the server answers');
done_testing();
