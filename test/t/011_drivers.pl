# Runs the tests of test/drivers/, which find the server through the environment.
use strict;
use warnings FATAL => 'all';

use IPC::Run;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = PostgreSQL::Test::Cluster->new('drivers');
$node->init(extra => [ '--encoding=UTF8', '--no-locale' ]);
$node->start;
$node->safe_psql('postgres', 'CREATE EXTENSION bloomtype');

local @ENV{qw(PGHOST PGPORT PGDATABASE PGUSER)} =
  ($node->host, $node->port, 'postgres', $node->safe_psql('postgres', 'SELECT current_user'));

sub passes
{
	my ($driver, $summary, @command) = @_;
	my $output;
	my $deadline = IPC::Run::timeout($PostgreSQL::Test::Utils::timeout_default);

	ok(IPC::Run::run(\@command, '>&', \$output, $deadline), "the tests of $driver pass") or diag($output);
	like($output, $summary, "the tests of $driver ran");
}

# Debian's psycopg is for the system's Python.
passes('psycopg', qr/^Ran [1-9]\d* tests/m, '/usr/bin/python3', 'test/drivers/psycopg_test.py');
passes('node-postgres', qr/ pass [1-9]/, 'node', 'test/drivers/node_postgres_test.js');

$node->stop;
done_testing();
