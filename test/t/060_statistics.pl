# bloomtype_stat_runtime_filters: its counts against EXPLAIN's, its keys against those of
# pg_stat_statements, its rights, and its bounds. Also what the tools say when filters are half on.
use strict;
use warnings;

use Bloomtype;
use List::Util 'sum0';
use Test::More;

my $node = start_node(
	'statistics',
	settings => [
		"shared_preload_libraries = 'bloomtype, pg_stat_statements'",
		'pg_stat_statements.track = all',
		'bloomtype.stat_max = 100',
		'bloomtype.enable_runtime_filters = on',
		'max_parallel_workers_per_gather = 0',
		'autovacuum = off'
	]);

sub sql
{
	my ($statements) = @_;
	return $node->safe_psql('postgres', $statements);
}

sub messages
{
	my ($statements) = @_;
	return ($node->psql('postgres', "\\set VERBOSITY verbose\n$statements"))[2];
}

sql(q{
	CREATE EXTENSION pg_stat_statements;
	CREATE TABLE fact AS SELECT i AS id, i % 1000 AS k FROM generate_series(1, 30000) i;
	CREATE TABLE dim AS SELECT i AS k, i < 10 AS chosen FROM generate_series(0, 999) i;
	CREATE TABLE parted (LIKE fact) PARTITION BY RANGE (k);
	CREATE TABLE low PARTITION OF parted FOR VALUES FROM (0) TO (100);
	CREATE TABLE middle PARTITION OF parted FOR VALUES FROM (100) TO (500);
	CREATE TABLE high PARTITION OF parted FOR VALUES FROM (500) TO (1000);
	INSERT INTO parted TABLE fact;
	ANALYZE fact, dim, parted;
	CREATE ROLE guest;
	GRANT SELECT ON fact, dim TO guest});

my $view  = 'bloomtype_stat_runtime_filters';
my $reset = 'DO $$ BEGIN PERFORM bloomtype_stat_reset(), pg_stat_statements_reset(); END $$;';
my $join  = 'SELECT count(*) FROM fact JOIN dim USING (k) WHERE chosen';

# Returns the view's counts after these statements alone.
sub counts
{
	my ($statements, $columns) = @_;

	sql("$reset $statements");
	return sql("SELECT $columns FROM $view ORDER BY 1");
}

# Of 30,000 facts, 300 have one of the ten chosen keys. A join may take a row before it builds.
is( counts(
		"$join; $join; EXPLAIN $join",
		'calls, filters_built, filters_abandoned, round(rows_tested, -1), round(rows_removed, -1), partitions_skipped'),
	'2|2|0|60000|59400|0',
	'calls add up, and a plain EXPLAIN is none');
is( counts(
		'SET max_parallel_workers_per_gather = 2; SET parallel_setup_cost = 0;
		 SET min_parallel_table_scan_size = \'512kB\'; SET parallel_leader_participation = off;' . $join,
		'calls, filters_built, round(rows_tested, -1), round(rows_removed, -1)'),
	'1|1|30000|29700',
	"workers' counts are included, as one call");
is(counts('SELECT count(*) FROM fact JOIN dim USING (k)', 'filters_abandoned, rows_removed'),
	'1|0', 'a filter that removes nothing is abandoned');
is(counts($join =~ s/fact/parted/r, 'partitions_skipped'), 2, 'partitions are skipped');
is(counts("$join LIMIT (SELECT 0)", 'calls, filters_built'), '1|0', 'a join may never run');
is( counts(
		"SELECT 1; SELECT FROM dim a JOIN dim b USING (k); SET bloomtype.enable_runtime_filters = off; $join",
		'calls'),
	'',
	'a plan with no filter has no row');

my $plan =
  sql("$reset EXPLAIN ANALYZE WITH a AS MATERIALIZED ($join) SELECT FROM a, a b UNION ALL SELECT FROM ($join) c");
is( sql("SELECT filters_built, rows_tested, rows_removed FROM $view"),
	join('|', 2, sum0($plan =~ /Rows Tested: (\d+)/g), sum0($plan =~ /  Removed: (\d+)/g)),
	'the counts are those that EXPLAIN shows');
cmp_ok(
	abs(sql("SELECT peak_bytes / 1024.0 FROM $view") - sum0($plan =~ /Keys: \d+  Memory: (\d+)kB/g) + 1),
	'<=', 1, 'and so is the memory');
is(counts("$join; $join", 'peak_bytes'), counts($join, 'peak_bytes'), 'of which the peak is kept');

# A CTE's filter has an input of its own, and a join that reads ahead builds from its outer side.
my $reader = 'SELECT id FROM w JOIN dim USING (k) WHERE chosen';
for my $case (
	[ 3, "EXPLAIN ANALYZE WITH w AS (TABLE fact) $reader UNION ALL $reader" ],
	[
		1, 'SET enable_hashjoin = off; SET enable_mergejoin = off;
			EXPLAIN ANALYZE SELECT FROM dim LEFT JOIN fact USING (k) WHERE dim.k < 3'
	])
{
	my ($filters, $statements) = @$case;

	$plan = sql("$reset $statements");
	is( sql("SELECT filters_built, rows_tested, rows_removed FROM $view WHERE rows_removed > 29000"),
		join('|', $filters, sum0($plan =~ /Rows Tested: (\d+)/g), sum0($plan =~ /  Removed: (\d+)/g)),
		"the counts of: $statements");
}

# These partitions are foreign. The trace says whether they are sent the filter.
sql(qq{
	CREATE EXTENSION postgres_fdw;
	CREATE SERVER other FOREIGN DATA WRAPPER postgres_fdw
	OPTIONS (host '@{[ $node->host ]}', port '@{[ $node->port ]}', dbname 'postgres');
	CREATE USER MAPPING FOR CURRENT_USER SERVER other;
	CREATE TABLE spread (LIKE fact) PARTITION BY RANGE (k);
	CREATE FOREIGN TABLE far_low PARTITION OF spread FOR VALUES FROM (0) TO (100)
	SERVER other OPTIONS (table_name 'low');
	CREATE FOREIGN TABLE far_high PARTITION OF spread FOR VALUES FROM (500) TO (1000)
	SERVER other OPTIONS (table_name 'high');
	ANALYZE spread});
my $far_join = $join =~ s/fact/spread/r;
my $sending  = "SET bloomtype.runtime_filter_servers = 'other';";
my $traced   = "SET bloomtype.trace_runtime_filters = on; EXPLAIN $far_join";
is(counts("$sending $far_join", 'partitions_skipped'), 1, 'a foreign partition is skipped');
like(messages("$sending $traced"), qr/rf1 is sent to the server of spread\.$/m, 'a filter is sent');
like(messages($traced), qr/HINT: .*runtime_filter_servers/, 'or the trace says how it could be');

my $far_change = "SELECT plan_changed FROM bloomtype_compare('$far_join', 1)";
is(sql("$sending $far_change"), 'f', 'to send a filter is no change of plan');

# PostgreSQL's join now takes a first row from the other server before it builds.
sql("ALTER SERVER other OPTIONS (fdw_startup_cost '0')");
is(sql("$sending $far_change; SET bloomtype.enable_plan_changes = off; $far_change"),
	"t\nf", 'but to build first for its sake is');

# However a statement is called, pg_stat_statements has a row with the same key and calls.
sql(qq{CREATE FUNCTION nested() RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RETURN ($join); END';
	CREATE FUNCTION folded() RETURNS bigint IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN ($join); END'});
for my $statements (
	$join,
	"PREPARE p AS $join; EXECUTE p; EXECUTE p",
	'SELECT nested()',
	'SELECT folded()',
	'DO $$ BEGIN PERFORM nested(); END $$',
	'SET pg_stat_statements.track_utility = off; DO $$ BEGIN PERFORM count(*) FROM fact JOIN dim USING (k) WHERE chosen; END $$',
	"DO \$\$ BEGIN PERFORM 1 / (k - 500) FROM dim; EXCEPTION WHEN OTHERS THEN END \$\$; $join",
	'UPDATE fact SET id = id FROM dim WHERE dim.k = fact.k AND chosen')
{
	sql("$reset $statements");
	is( sql("SELECT f.calls = s.calls FROM $view f LEFT JOIN pg_stat_statements s
			 USING (userid, dbid, queryid, toplevel)"),
		't',
		"the key of: $statements");
}

# Rights
sql("$reset $join; SET ROLE guest; $join");
my $roles = "SELECT string_agg(userid::regrole::text, ' ') FROM $view";
is(sql("SET ROLE guest; $roles"), 'guest', 'a role sees its own rows');
is(sql("GRANT pg_read_all_stats TO guest; SET ROLE guest; SELECT count(*) FROM $view"),
	2, "pg_read_all_stats sees others'");
is(sql("$roles('guest')"), 'guest', "the function gives one role's");
like(messages('SET ROLE guest; SELECT bloomtype_stat_reset()'), qr/42501/, 'the reset is not public');

# Each of these queries has an id of its own.
my $others = join ';', map { $join =~ s/count\(\*\)/'count(*)' . ', 1' x $_/er } 1 .. 130;
is(counts("$join; $join; $others", 'count(*) BETWEEN 95 AND 100, max(calls)'),
	't|2', 'a full table drops the entries that are least used');

like(
	messages("SET bloomtype.enable_runtime_filters = off; SELECT count(*) FROM $view"),
	qr/runtime filters are off in this session/,
	'the view says when filters are off');
like(
	messages("SET compute_query_id = off; SELECT count(*) FROM $view"),
	qr/compute_query_id is off/,
	'and when there are no query ids');
is(messages("SELECT count(*) FROM $view"), '', 'and otherwise nothing');

$node->append_conf('postgresql.conf', "shared_preload_libraries = 'bloomtype'");
$node->restart;
is(sql("$join; SELECT calls FROM $view"), "300\n1", 'it needs no pg_stat_statements');

$node->append_conf('postgresql.conf', "shared_preload_libraries = ''");
$node->adjust_conf('postgresql.conf', 'bloomtype.stat_max', undef);
$node->restart;
like(messages($_), qr/55000: .*shared_preload_libraries/, "without the preload: $_")
  for "TABLE $view", 'SELECT bloomtype_stat_reset()';

my $compare = "SELECT bloomtype_compare('SELECT 1')";
like(
	messages($compare),
	qr/runtime filters are off in new sessions/,
	'a setting that is on with no preloading is pointed out');
sql("ALTER DATABASE postgres SET session_preload_libraries = 'bloomtype'");
is(messages($compare), '', 'until the library is preloaded');

done_testing();
