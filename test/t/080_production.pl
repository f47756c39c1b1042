# Runs docs/production.md on a primary, a standby and PgBouncer. Its blocks are marked "pgsql" or "sh",
# so that the docs suite leaves them alone. 035_index_repack.pl and sql/runtime_filter_hints.sql
# check what it says of pg_repack and pg_hint_plan.
use strict;
use warnings FATAL => 'all';

use Bloomtype;
use File::Temp;
use IPC::Run;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;
use Time::HiRes 'usleep';

my $page = slurp_file('docs/production.md');
my @blocks = $page =~ /^ *```\w+\n(.*?)^ *```/gms;
my %was_taken;

# The page's one block that matches.
sub block
{
	my ($pattern) = @_;
	my @found = grep { /$pattern/ } @blocks;

	die scalar(@found) . " blocks match $pattern" if @found != 1;
	$was_taken{ $found[0] } = 1;
	return $found[0];
}

my $for_role   = block(qr/ALTER ROLE shop/);
my $for_server = block(qr/ON_ERROR_STOP/);
my $server_off = block(qr/ALTER SYSTEM .* = off/);
my $reset_all  = block(qr/gexec/);
my $rescue     = block(qr/PGOPTIONS/);

# The join counts 1,000 rows. No vacuum may have a cached plan made again for a reason of its own.
my $join    = 'SELECT count(*) FROM orders o JOIN customers c ON c.id = o.customer WHERE c.region = 7';
my $explain = 'EXPLAIN (ANALYZE, TIMING OFF)';
my $removes = qr/Runtime Filter: rf\d+ on .* Removed: [1-9]\d{4}/;
my $primary = start_node('primary', allows_streaming => 1, settings => ['autovacuum = off']);

$primary->safe_psql(
	'postgres', q{
	CREATE ROLE shop LOGIN;
	CREATE ROLE "Help Desk" LOGIN;
	CREATE TABLE customers AS SELECT i AS id, i % 100 AS region FROM generate_series(1, 10000) i;
	CREATE TABLE orders AS SELECT i AS id, i % 10000 + 1 AS customer FROM generate_series(1, 100000) i;
	CREATE INDEX orders_by_id ON orders USING bloomtype (id);
	ANALYZE customers, orders;
	GRANT SELECT ON customers, orders TO PUBLIC});
$primary->backup('base');

my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($primary, 'base', has_streaming => 1);
$standby->start;

my $superuser   = $primary->safe_psql('postgres', 'SELECT current_user');
my $pooler_port = PostgreSQL::Test::Cluster::get_free_port();

# A client is the variables that lead psql to a server, as a role.
sub client
{
	my ($port, $role, %more) = @_;
	return { PGHOST => $primary->host, PGPORT => $port, PGUSER => $role, PGDATABASE => 'postgres', %more };
}

my $admin         = client($primary->port, $superuser);
my $shop          = client($primary->port, 'shop');
my $desk          = client($primary->port, 'Help Desk');
my $standby_admin = client($standby->port, $superuser);
my $standby_shop  = client($standby->port, 'shop');
my $pooled        = client($pooler_port,   'shop');
my $console       = client($pooler_port,   'pgbouncer', PGDATABASE => 'pgbouncer');

# Runs a shell command as a client, and gives whether it succeeded, and all that it printed.
sub shell
{
	my ($client, $command, $input) = @_;
	my $output;
	local @ENV{ keys %$client } = values %$client;

	# A client that cannot connect reads no input, so a pipe to it could break.
	my $file = File::Temp->new;
	append_to_file($file->filename, $input // '');
	my $succeeded = IPC::Run::run([ 'sh', '-c', $command ], '<', $file->filename, '>&', \$output,
		IPC::Run::timeout($PostgreSQL::Test::Utils::timeout_default));

	chomp $output;
	return ($succeeded, $output);
}

# What a new session prints. It goes on after an error, as it does when a person pastes a block.
sub attempt
{
	my ($client, $sql) = @_;
	return (shell($client, 'psql -XqAt', $sql))[1];
}

sub answer
{
	my ($client, $sql) = @_;
	my ($succeeded, $output) = shell($client, 'psql -XqAt -v ON_ERROR_STOP=on', $sql);

	die "$sql: $output" unless $succeeded;
	return $output;
}

sub open_session
{
	my ($client) = @_;
	my $target = "host=$client->{PGHOST} port=$client->{PGPORT} user='$client->{PGUSER}' dbname=postgres";

	return $primary->background_psql('postgres', extra_params => [ '-d', $target ]);
}

# Tells from its plan whether a statement was filtered, and fails unless the join had the right rows.
sub state_in
{
	my ($plan) = @_;

	die "not the join's plan: $plan" unless $plan =~ /Hash Join .*actual rows=1000\b/;
	return $plan =~ $removes ? 'on' : $plan !~ /Bloomtype/ ? 'off' : $plan;
}

sub filters_of { return state_in(answer($_[0], "$explain $join")); }

sub await
{
	my ($what, $condition) = @_;

	for (1 .. 100 * $PostgreSQL::Test::Utils::timeout_default)
	{
		return if $condition->();
		usleep(10_000);
	}
	die "timed out waiting for $what";
}

# Runs code that asks a server to reload. The server signals its sessions before it accepts another.
sub reloading
{
	my ($node, $code) = @_;
	my $offset = -s $node->logfile;

	$code->();
	$node->wait_for_log(qr/received SIGHUP/, $offset);
	answer(client($node->port, $superuser, PGOPTIONS => '-c session_preload_libraries='), 'SELECT');
	return;
}

# A server that looks for libraries in the wrong folder is one on which bloomtype is not installed.
sub without_library
{
	my ($node, $code) = @_;

	$node->append_conf('postgresql.conf', "dynamic_library_path = '@{[ $node->basedir ]}'");
	reloading($node, sub { $node->reload });
	$code->();
	$node->append_conf('postgresql.conf', q{dynamic_library_path = '$libdir'});
	reloading($node, sub { $node->reload });
	return;
}

# With one connection in the pool, every client meets what the last one left in it.
my $folder = $primary->basedir;
append_to_file("$folder/users.txt", qq{"shop" ""\n});
append_to_file(
	"$folder/pgbouncer.ini", qq{
[databases]
postgres = host=@{[ $primary->host ]} port=@{[ $primary->port ]}
[pgbouncer]
pool_mode = transaction
default_pool_size = 1
unix_socket_dir = @{[ $primary->host ]}
listen_port = $pooler_port
auth_type = trust
auth_file = $folder/users.txt
});
my $pooler = IPC::Run::start([ 'pgbouncer', "$folder/pgbouncer.ini" ],
	'>&', "$PostgreSQL::Test::Utils::log_path/pgbouncer.log");
END { local $? = $?; $pooler->kill_kill if $pooler; }
await('PgBouncer', sub { attempt($console, 'SHOW VERSION') =~ /^PgBouncer/ });

subtest 'for a session' => sub {
	my $for_session = block(qr/set_config/);

	is(filters_of($shop), 'off', 'filters are off by default');
	is(state_in(answer($shop, "SET bloomtype.enable_runtime_filters = on; $explain $join")),
		'off', 'the setting alone does nothing');
	is(state_in(answer($shop, "$for_session $explain $join")), 'on', 'any role can turn them on');

	answer($pooled, $for_session);
	is(filters_of($pooled), 'on', "which reaches the pool's next client");
	answer($console, 'RECONNECT');
	is(filters_of($pooled), 'off', 'until RECONNECT');
	like(attempt({ %$pooled, PGOPTIONS => '-c bloomtype.enable_runtime_filters=on' }, 'SELECT'),
		qr/unsupported startup parameter/, 'PgBouncer refuses the setting in options');
};

subtest 'without the library' => sub {
	without_library(
		$primary,
		sub {
			like(attempt($admin, $for_role), qr/could not access file "bloomtype"/, 'a role: LOAD fails');
			like((shell($admin, $for_server))[1], qr/could not access file "bloomtype"/, 'a server: LOAD fails');
		});
	is( answer(
			$admin, q{
			SELECT setconfig::text FROM pg_db_role_setting
			UNION ALL SELECT name FROM pg_file_settings WHERE name ~ 'preload|bloomtype'}),
		'',
		'nothing has changed');
};

subtest 'for a role' => sub {
	my $exception = block(qr/SET LOCAL/);

	answer($admin, $for_role);
	is(filters_of($shop), 'on',  'its new sessions have filters');
	is(filters_of($desk), 'off', "another role's have none");

	my $in_transaction = open_session($pooled);
	is(state_in($in_transaction->query_safe("BEGIN; $explain $join")), 'off', 'nor has the pooled connection');
	answer($console, 'RECONNECT');
	is($in_transaction->query_safe("$join; COMMIT"), 1000, 'RECONNECT lets a transaction end');
	is(state_in($in_transaction->query_safe("$explain $join")), 'on', 'and the same client then has filters');
	$in_transaction->quit;

	is(answer($pooled, $exception), 1000, 'SET LOCAL: the right answer');
	is(state_in(answer($pooled, $exception =~ s/SELECT/$explain SELECT/r)), 'off', 'SET LOCAL: no filter');
	is(filters_of($pooled), 'on', 'SET LOCAL: the next client has filters');

	$primary->wait_for_catchup($standby);
	is(filters_of($standby_shop), 'on', 'the settings reach the standby');
	like(answer($standby_shop, "$explain SELECT * FROM orders WHERE id = 7"),
		qr/orders_by_id .*actual rows=1\b/, 'where the index works too');
	without_library(
		$standby,
		sub {
			like(attempt($standby_shop, 'SELECT'), qr/FATAL: +could not access file "bloomtype"/,
				'no session of the role starts on a standby without the library');
			like(attempt($standby_admin, 'SELECT FROM customers WHERE id = 7'), qr/ERROR: +could not access file/,
				'and on PostgreSQL 18 a query of any table fails')
			  if $standby->pg_version >= 18;
		});
};

subtest 'prepared statements' => sub {
	my $prepare = 'PREPARE by_region (integer) AS ' . $join =~ s/7$/\$1/r;

	for my $kind (qw(custom generic))
	{
		my $session = open_session($shop);
		my $state = sub { state_in($session->query_safe("$_[0]; $explain EXECUTE by_region(7)")) };

		is($state->("SET plan_cache_mode = force_${kind}_plan; $prepare"), 'on', "a $kind plan has a filter");
		is($session->query_safe('EXECUTE by_region(7); EXECUTE by_region(100); EXECUTE by_region(8)'),
			"1000\n0\n1000", "$kind: each execution has its own keys");
		is($state->('BEGIN; SET LOCAL bloomtype.enable_runtime_filters = off'), 'off', "$kind: it follows SET LOCAL");
		is($state->('COMMIT'), 'on', "$kind: and the end of the transaction");
		$session->quit;
	}
};

subtest 'for a database' => sub {
	answer($admin, $for_role =~ s/ALTER ROLE shop/ALTER DATABASE postgres/gr);
	is(filters_of($desk), 'on', 'every role has filters');
};

subtest 'off in a hurry, after ALTER ROLE and ALTER DATABASE' => sub {
	answer(
		$admin, q{
		ALTER ROLE "Help Desk" IN DATABASE postgres SET bloomtype.enable_runtime_filters = on;
		ALTER ROLE ALL SET bloomtype.enable_runtime_filters = on;
		ALTER ROLE shop SET work_mem = '5MB'});
	my $direct = open_session($shop);

	reloading($primary, sub { answer($admin, $server_off) });
	is(filters_of($_), 'on', "step 1 does not reach $_->{PGUSER}") for $shop, $desk;

	answer($admin, $reset_all);
	$primary->wait_for_catchup($standby);
	is(filters_of($_), 'off', "step 2 reaches new sessions of $_->{PGUSER}") for $shop, $desk;
	is(filters_of($standby_shop), 'off', 'on the standby too');
	is(answer($shop, 'SHOW work_mem'), '5MB', 'and leaves other settings');
	is(filters_of($pooled), 'on', 'a pooled connection keeps its filters');
	is(state_in($direct->query_safe("$explain $join")), 'on', 'and so does an open session');

	answer($console, 'RECONNECT');
	is(filters_of($pooled), 'off', 'step 3 replaces the pooled connection');
	my $pid = $direct->query_safe('SELECT pg_backend_pid()');
	answer($admin, block(qr/pg_terminate_backend/));
	ok($primary->poll_query_until('postgres', "SELECT count(*) = 0 FROM pg_stat_activity WHERE pid = $pid"),
		'and ends the session');
	$direct->quit;

	is(filters_of({ %$shop, PGOPTIONS => '-c bloomtype.enable_runtime_filters=on' }),
		'on', "step 4 is needed for a connection's options");
	like(answer($shop, "$explain SELECT * FROM orders WHERE id = 7"), qr/orders_by_id/, 'the index is still used');
	answer($admin, 'ALTER ROLE shop RESET ALL; ALTER DATABASE postgres RESET ALL');
};

subtest 'for a server, and off again' => sub {
	reloading($primary, sub { ok((shell($admin, $for_server))[0], 'the command succeeds') });
	answer($console, 'RECONNECT');
	is(filters_of($desk),   'on', 'a new session has filters');
	is(filters_of($pooled), 'on', 'and so has the pool');
	$primary->wait_for_catchup($standby);
	is(filters_of($standby_shop), 'off', 'the standby has none');
	reloading($standby, sub { shell($standby_admin, $for_server) });
	is(filters_of($standby_shop), 'on', 'until the command is run there');

	# auto_explain shows the plan that a function has cached.
	my $function = qq{
		LOAD 'auto_explain';
		SET auto_explain.log_min_duration = 0;
		SET auto_explain.log_analyze = on;
		SET auto_explain.log_timing = off;
		SET auto_explain.log_nested_statements = on;
		CREATE FUNCTION pg_temp.count_orders(OUT n bigint) LANGUAGE plpgsql AS 'BEGIN $join INTO n; END'};
	my $session = open_session($admin);
	my $call = sub {
		my $offset = -s $primary->logfile;
		$session->query_safe('SELECT pg_temp.count_orders()');
		return state_in(slurp_file($primary->logfile, $offset));
	};
	$session->query_safe("$function; PREPARE cached AS $join; BEGIN");
	is(state_in($session->query_safe("$explain EXECUTE cached")), 'on', 'a prepared statement has filters');
	is($call->(), 'on', 'and so has a function');
	$session->query_safe('DECLARE running CURSOR FOR ' . $join =~ s/count\(\*\)/o.id/r . '; MOVE 10 running');
	my $pooled_pid = answer($pooled, 'SELECT pg_backend_pid()');

	reloading($primary, sub { answer($admin, $server_off) });
	is(state_in($session->query_safe("$explain EXECUTE cached")), 'off', 'step 1 reaches it within its transaction');
	is($call->(), 'off', 'and the function');
	my $offset = -s $primary->logfile;
	$session->query_safe('MOVE ALL running; COMMIT');
	is(state_in(slurp_file($primary->logfile, $offset)), 'on', 'a running query keeps its filter and its rows');
	$session->quit;
	is(filters_of($pooled), 'off', 'the pool follows');
	is(answer($pooled, 'SELECT pg_backend_pid()'), $pooled_pid, 'with the same connection');
	reloading($standby, sub { answer($standby_admin, $server_off) });
	is(filters_of($standby_shop), 'off', 'step 1 works on a standby');
};

subtest 'a list of libraries' => sub {
	my ($list) = $page =~ /`= (auto_explain, \w+)`/;

	# This query has no operator, for which PostgreSQL 18 would load bloomtype.
	my $loaded = q{
		SELECT concat_ws(' ', (SELECT 'auto_explain' WHERE current_setting('auto_explain.log_analyze', true) IS NOT NULL),
		                      (SELECT 'bloomtype' WHERE current_setting('bloomtype.enable_simd', true) IS NOT NULL))};

	answer($admin, 'ALTER DATABASE postgres SET session_preload_libraries = auto_explain');
	is(answer($admin, $loaded), 'auto_explain', "a database's list replaces the server's");
	answer($admin, "ALTER DATABASE postgres SET session_preload_libraries = $list");
	is(answer($admin, $loaded), 'auto_explain bloomtype', 'without quotes, both load');
	answer($admin, "ALTER DATABASE postgres SET session_preload_libraries = '$list'");
	like(attempt($admin, 'SELECT'), qr/FATAL: +could not access file "$list"/, 'with quotes, no session starts');
	shell($admin, $rescue, 'ALTER DATABASE postgres RESET session_preload_libraries');
	is(answer($admin, $loaded), 'bloomtype', 'a superuser can get in and reset it');
};

# 009_runtime_filters.pl has the other orders of loading.
subtest 'pg_stat_statements and auto_explain' => sub {
	answer($admin, 'ALTER SYSTEM RESET ALL; CREATE EXTENSION pg_stat_statements');
	$primary->append_conf('postgresql.conf',
		"shared_preload_libraries = 'pg_stat_statements, bloomtype, auto_explain'\nauto_explain.log_min_duration = 0");
	$primary->restart;

	my $offset = -s $primary->logfile;
	is(answer($shop, "$join; SET bloomtype.enable_runtime_filters = on; $join"), "1000\n1000", 'a plain SET is enough');
	is(scalar(() = slurp_file($primary->logfile, $offset) =~ /Builds Runtime Filter/g),
		1, 'auto_explain logs the filter of the second');
	is( answer(
			$admin, q{
			SET bloomtype.enable_runtime_filters = on;
			SELECT s.calls, f.calls FROM pg_stat_statements s
			LEFT JOIN bloomtype_stat_runtime_filters f USING (userid, dbid, queryid, toplevel)
			WHERE s.userid = 'shop'::regrole AND query LIKE 'SELECT count%'}),
		'2|1',
		'pg_stat_statements has one row for both');
};

is_deeply([ grep { !$was_taken{$_} } @blocks ], [], 'every block of the page was run');
done_testing();
