# Rows that another library inserts in its pre-commit callback get their entries, whether bloomtype's
# own callback comes before that one, after it, or not at all because the insert has loaded bloomtype.
use strict;
use warnings;

use Bloomtype;
use Cwd 'abs_path';
use File::Basename;
use PostgreSQL::Test::Utils;
use Test::More;

# The staged PostgreSQL has no headers, but its psql is a link into the installation that has.
chomp(my $staged = `pg_config --bindir`);
my $installed = dirname(abs_path("$staged/psql"));
chomp(my $headers = `'$installed/pg_config' --includedir-server`);
my $folder = PostgreSQL::Test::Utils::tempdir;
system_or_bail('cc', '-shared', '-fPIC', "-I$headers", '-o', "$folder/pre_commit.so", 'test/t/pre_commit.c');

my $node = start_node('main', settings => ['max_prepared_transactions = 1']);
$node->safe_psql('postgres', 'CREATE TABLE t (k integer); CREATE INDEX t_index ON t USING bloomtype (k)');

# Runs the statements in a new session, and compares the index with the table.
sub entries_ok
{
	my ($statements, $rows, $label) = @_;

	$node->safe_psql('postgres', "TRUNCATE t");
	$node->safe_psql('postgres', $statements);
	is( $node->safe_psql(
			'postgres', "SELECT (SELECT count(*) FROM t), entries FROM bloomtype_index_info('t_index')"),
		"$rows|$rows",
		$label);
	return;
}

my $other = "LOAD '$folder/pre_commit.so';";
for my $rows (1, 3000)
{
	my $insert = "SET LOCAL pre_commit.statement = 'INSERT INTO t SELECT generate_series(1, $rows)';";

	entries_ok("$other LOAD 'bloomtype'; BEGIN; $insert COMMIT", $rows, "$rows after our callback");
	entries_ok("LOAD 'bloomtype'; $other BEGIN; $insert COMMIT", $rows, "$rows before our callback");
	entries_ok("$other BEGIN; $insert COMMIT", $rows, "$rows in a COMMIT that loads bloomtype");
	entries_ok("$other BEGIN; $insert PREPARE TRANSACTION 'p'; COMMIT PREPARED 'p'",
		$rows, "$rows in a PREPARE that loads it");
	entries_ok("$other DO \$\$ BEGIN $insert COMMIT; END \$\$",
		$rows, "$rows in a procedure's COMMIT that loads it");
}

append_to_file("$folder/rows", join '', map { "$_\n" } 1 .. 3000);
$node->safe_psql('postgres',
	"CREATE FUNCTION insert_in_c(regclass, integer, boolean) RETURNS void LANGUAGE c AS '$folder/pre_commit.so'");
my %loads = (
	'a COPY' => "COPY t FROM '$folder/rows'",
	'an insert in C' => "SELECT insert_in_c('t', 3000, false)",
	'an insert in C that never ends' => "SELECT insert_in_c('t', 3000, true)");
for my $load (sort keys %loads)
{
	my $commit = "BEGIN; SET LOCAL pre_commit.statement = \$\$$loads{$load}\$\$; COMMIT";

	entries_ok("$other $commit", 3000, "$load in a COMMIT that loads bloomtype");
	entries_ok("$other LOAD 'bloomtype'; $commit", 3000, "$load after our callback");
	entries_ok("LOAD 'bloomtype'; $other $commit", 3000, "$load before our callback");
}

# The entries of an insert that never ends wait for a command or the commit, or go with their rows.
my $unended = "SELECT insert_in_c('t', 10, true);";
entries_ok("BEGIN; $unended SAVEPOINT s; $unended ROLLBACK TO s; $unended COMMIT", 20, 'a rollback drops them');
entries_ok("BEGIN; $unended TRUNCATE t; $unended REINDEX TABLE t; COMMIT", 10, 'commands find the index unused');

# A client's statement is no callback, so even the one that loads bloomtype writes a batch.
for my $load ('INSERT INTO t SELECT generate_series(1, 3000)', $loads{'a COPY'})
{
	my $blocks = $node->safe_psql('postgres',
		"BEGIN; $load; SELECT pg_stat_get_xact_blocks_fetched('t_index'::regclass); COMMIT");

	ok($blocks > 0 && $blocks < 100, "a session's first statement reads $blocks blocks of the index");
}

done_testing();
