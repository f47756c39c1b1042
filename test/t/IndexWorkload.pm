# What the TAP tests of the index share: pgbench scripts for the table of test/sql/index_workload.sql.
package IndexWorkload;

use strict;
use warnings;

use Exporter 'import';
use IPC::Run;
use PostgreSQL::Test::Utils;
use Test::More;

our @EXPORT = qw($seconds @changes $lookups $vacuum start_clients clients_ok indexes_ok);

our $seconds = $ENV{BLOOMTYPE_SECONDS} // 3;

# Each client changes only its own rows, so none can deadlock.
my $some_rows = '\set key random(0, 999)' . "\n";
my $own       = 'id % 4 = :client_id % 4';

our @changes = (
	('CALL add_rows(1);') x 4,
	'CALL add_rows(20);',
	'\set count random(1, 300)' . "\nCALL add_rows(:count);",
	"$some_rows UPDATE t SET note = note + 1 WHERE k = :key AND $own;",
	"$some_rows UPDATE t SET k = any_key(), tags = any_tags() WHERE k = :key AND $own;",
	"$some_rows DELETE FROM t WHERE k BETWEEN :key - 100 AND :key + 100 AND $own;",
	"DELETE FROM t WHERE (k IS NULL OR ctid > '(60,0)') AND $own;",
	'BEGIN; CALL add_rows(100); ROLLBACK;',
	('CALL renew_rows(:client_id % 4);') x 2,
	'BEGIN; CALL add_rows(3); SAVEPOINT a; CALL add_rows(3); ROLLBACK TO a; CALL add_rows(3); END;',
	"BEGIN; CALL add_rows(5); PREPARE TRANSACTION 'p:client_id'; COMMIT PREPARED 'p:client_id';",
	"INSERT INTO t SELECT -n, any_key(), any_tags() FROM generate_series(1, 8) n WHERE n % 4 = :client_id % 4
	 ON CONFLICT DO NOTHING;");

our $lookups = "$some_rows SELECT compare_lookups(:key);";
our $vacuum  = "VACUUM (INDEX_CLEANUP on) t;\n\\sleep 150 ms";

my $folder = PostgreSQL::Test::Utils::tempdir;
my $files  = 0;

# Starts pgbench in the background. Each client picks among the scripts at random.
sub start_clients
{
	my ($node, $clients, $duration, @scripts) = @_;
	my @command = ('pgbench', '-n', '-c', $clients, '-T', $duration);
	my $output  = '';

	for my $script (@scripts)
	{
		my $file = "$folder/" . $files++;

		append_to_file($file, "$script\n");
		push @command, '-f', $file;
	}
	return {
		output  => \$output,
		process => IPC::Run::start([ @command, $node->connstr('postgres') ], '>&', \$output)
	};
}

sub clients_ok
{
	my ($clients, $label) = @_;
	my $finished = $clients->{process}->finish;
	my ($count) = ${ $clients->{output} } =~ /actually processed: (\d+)/;
	local $Test::Builder::Level = $Test::Builder::Level + 1;

	ok($finished && $count, "$label, " . ($count // 0) . ' times') or diag ${ $clients->{output} };
	return;
}

sub indexes_ok
{
	my ($node, $label) = @_;
	my (undef, undef, $errors) = $node->psql('postgres',
		"SELECT bloomtype_index_check('t_index'), bloomtype_index_check('t_partial'), compare_lookups(7)"
	);
	local $Test::Builder::Level = $Test::Builder::Level + 1;

	is($errors, '', $label);
	return;
}

1;
