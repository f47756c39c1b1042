# Runs the tests of test/orm/, which take their code from docs/orms.md. They use Debian's Django,
# SQLAlchemy and Alembic, or those of the Python that ORM_PYTHON names.
use strict;
use warnings FATAL => 'all';

use IPC::Run;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = PostgreSQL::Test::Cluster->new('orms');
$node->init(extra => [ '--encoding=UTF8', '--no-locale' ]);
$node->append_conf('postgresql.conf', "jit = off\nautovacuum = off");
$node->start;

# The application's role is no superuser, and has the library but not the setting.
$node->safe_psql('postgres', 'CREATE ROLE shop LOGIN; ALTER ROLE shop SET session_preload_libraries = bloomtype');

for my $orm (qw(django sqlalchemy))
{
	my @command = ($ENV{ORM_PYTHON} // '/usr/bin/python3', '-B', "test/orm/${orm}_test.py");
	my $deadline = IPC::Run::timeout($PostgreSQL::Test::Utils::timeout_default);
	my $output;

	$node->safe_psql('postgres', "CREATE DATABASE $orm OWNER shop");
	local @ENV{qw(PGHOST PGPORT PGDATABASE PGUSER)} = ($node->host, $node->port, $orm, 'shop');
	ok(IPC::Run::run(\@command, '>&', \$output, $deadline), "the tests of $orm pass") or diag($output);
	like($output, qr/^Ran [1-9]\d* tests/m, "the tests of $orm ran");
}

$node->stop;
done_testing();
