# Runtime filters that go to a server which differs from this one. Each join must give what it gives with
# filters off, and the rows that the test has put there.
#
# BLOOMTYPE_OTHER_SERVER names the installation that the other server runs from, which need not have the
# extension; scripts/test-other-server sets it.
use strict;
use warnings FATAL => 'all';

use Bloomtype;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my $here = start_node('here', settings => [ "session_preload_libraries = 'bloomtype'", 'autovacuum = off' ]);
my $there = PostgreSQL::Test::Cluster->new('there',
	$ENV{BLOOMTYPE_OTHER_SERVER} ? (install_path => $ENV{BLOOMTYPE_OTHER_SERVER}) : ());
$there->init(extra => [ '--encoding=UTF8', '--no-locale' ]);
$there->append_conf('postgresql.conf',
	"timezone = 'Asia/Kathmandu'\ndatestyle = 'German, DMY'\narray_nulls = off\nlog_statement = none");
$there->start;

sub there { return $there->safe_psql($_[0], "SET client_encoding = UTF8; $_[1]") }

my $has_extension = there('postgres', "SELECT count(*) FROM pg_available_extensions WHERE name = 'bloomtype'");
my $has_icu = there('postgres', "SELECT count(*) FROM pg_collation WHERE collname = 'und-x-icu'");
my $here_has_icu = $here->safe_psql('postgres', "SELECT count(*) FROM pg_collation WHERE collname = 'und-x-icu'");

sub create_database
{
	my ($node, $encoding) = @_;
	$node->safe_psql('postgres', "CREATE DATABASE $encoding ENCODING '$encoding' TEMPLATE template0");
	$node->safe_psql($encoding, 'CREATE EXTENSION bloomtype') if $node == $here || $has_extension;
	return;
}
create_database($here,  $_) for qw(utf8 latin1);
create_database($there, $_) for qw(utf8 latin1 euc_jp sql_ascii);
note there('utf8', "SELECT version(), (SELECT extversion FROM pg_extension WHERE extname = 'bloomtype')");

# Makes a table "far" there, and joins it here with a few keys, and with 150 more, through a server that is said to
# have the extension and one that is not. "sent" lists what goes: few without, many without, few with, many with.
sub joins_ok
{
	my ($label, %case) = @_;
	my ($near, $far) = ($case{here} // 'utf8', $case{there} // 'utf8');
	my $filler = $case{filler};
	my $query  = $case{query} // 'SELECT count(*) FROM <T> JOIN <K> USING (k)';
	my $script = qq{
		SET client_encoding = UTF8;
		BEGIN;
		CREATE EXTENSION postgres_fdw;
		@{[ $case{setup} // '' ]};
		CREATE TABLE few AS SELECT k::$case{key_type} FROM unnest(ARRAY[$case{keys}]) k;
		CREATE TABLE many AS TABLE few UNION ALL SELECT ($filler)::$case{key_type} FROM generate_series(1, 150) n;
		ANALYZE few, many;
		SET bloomtype.runtime_filter_servers = '*';
		SET bloomtype.debug_force_runtime_filters = on;
		SET enable_mergejoin = off;
		SET enable_nestloop = off;};
	my (@expected, @sent);
	local $Test::Builder::Level = $Test::Builder::Level + 1;

	there($far, qq{
		SET client_min_messages = warning;
		DROP TABLE IF EXISTS stored CASCADE;
		CREATE TABLE stored (k $case{stored_type});
		INSERT INTO stored SELECT k::$case{stored_type} FROM unnest(ARRAY[$case{rows}]) k;
		INSERT INTO stored SELECT ($filler)::$case{stored_type} FROM generate_series(141, 300) n;
		CREATE INDEX ON stored (k);
		CREATE VIEW far AS @{[ $case{view} // 'TABLE stored' ]}});
	for my $server ('managed', $has_extension ? 'extended' : ())
	{
		$script .= qq{
			CREATE SERVER $server FOREIGN DATA WRAPPER postgres_fdw OPTIONS (
				host '@{[ $there->host ]}', port '@{[ $there->port ]}', dbname '$far'
				@{[ $server eq 'extended' ? ", extensions 'bloomtype'" : '' ]});
			CREATE USER MAPPING FOR CURRENT_USER SERVER $server;
			CREATE FOREIGN TABLE $server (k @{[ $case{declared_type} // $case{key_type} ]})
			SERVER $server OPTIONS (table_name 'far');
			UPDATE pg_class SET reltuples = 400, relpages = 2 WHERE relname = '$server';};
		for my $keys (qw(few many))
		{
			my $sql = $query =~ s/<T>/$server/gr =~ s/<K>/$keys/gr;

			$script .= qq{
				SET bloomtype.enable_runtime_filters = off; $sql;
				SET bloomtype.enable_runtime_filters = on; $sql; EXPLAIN ANALYZE $sql;};
			push @expected, ($case{matches} + ($keys eq 'many' ? 10 : 0)) x 2;
		}
	}
	my $output = $here->safe_psql($near, "$script ROLLBACK");

	push @sent, /Sent: (\w+)/ ? $1 : '-' for $output =~ /^(\S.*?)^Execution Time/gms;
	is_deeply([ $output =~ /^(\d+)$/gm ], \@expected, "$label: the rows");
	is("@sent", join(' ', (split / /, $case{sent})[ 0 .. $#expected / 2 ]), "$label: what is sent");
	return;
}

# Encodings. Only ASCII is listed, and only UTF-8 is hashed.
my %words = (key_type => 'text', stored_type => 'text', filler => "'w' || n");
my %ascii = (%words, keys => q{'a', '', 'NULL', ' b"\\', 'z'}, rows => q{'a', 'A', '', 'NULL', ' b"\\', 'é'}, matches => 4);
my %accents = (%words, keys => "'a', 'é', 'ü'", rows => "'a', 'é', 'e'", matches => 2);

joins_ok("ASCII keys to $_", %ascii, there => $_, sent => 'keys - keys Bloom') for qw(utf8 latin1 euc_jp sql_ascii);
joins_ok("keys that $_ lacks", %accents, keys => "'a', 'é', '€', '😀'", there => $_, sent => '- - Bloom Bloom')
  for qw(latin1 euc_jp sql_ascii);
joins_ok("accents from latin1 to $_", %accents, here => 'latin1', there => $_, sent => '- - - -') for qw(utf8 latin1);
joins_ok('ASCII keys from latin1', %ascii, here => 'latin1', sent => 'keys - keys -');
joins_ok(
	'padded keys', %accents,
	key_type    => 'char(6)',
	stored_type => 'char(9)',
	there       => 'latin1',
	sent        => '- - Bloom Bloom');

# Collations.
SKIP:
{
	my $caseless = q{CREATE COLLATION caseless (provider = icu, deterministic = false, locale = '@colStrength=secondary')};
	my %cases = (%words, keys => "'a', 'B'", rows => "'a', 'A', 'b'");

	skip 'a server has no ICU', 6 unless $has_icu && $here_has_icu;
	there('utf8', $caseless);
	joins_ok('another order there', %cases, stored_type => 'text COLLATE "und-x-icu"', matches => 1, sent => 'keys - keys Bloom');
	joins_ok('no case there', %cases, stored_type => 'text COLLATE caseless', matches => 1, sent => 'keys - keys Bloom');
	joins_ok('no case here', %cases, setup => $caseless, key_type => 'text COLLATE caseless', matches => 3, sent => '- - - -');
}

# Time zones and date styles. No server reads an offset of 20 hours.
my $instants = q{'2020-03-29 01:30Z', '1800-01-01 00:00Z', '0044-03-15 12:00Z BC', '4714-11-24 00:00Z BC',
	'294276-12-31 23:59:59.999999Z', '2020-02-03 04:05:06.000007Z', 'infinity', '-infinity'};
for my $type (qw(timestamptz timestamp date))
{
	joins_ok(
		"$type in zone $_",
		setup       => "SET TIME ZONE $_; SET datestyle = 'SQL, MDY'",
		key_type    => $type,
		stored_type => $type,
		filler      => "'2001-01-01 00:00Z'::$type + n * interval '24 hours'",
		keys        => $instants,
		rows        => "$instants, '2020-03-02 04:05:06Z'",
		matches     => 8,
		sent        => 'keys range keys Bloom') for "'Europe/Amsterdam'", '-20';
}

# A column that is rounded or cut on arrival.
my %rounded = (matches => 2, sent => 'keys range keys Bloom');
joins_ok(
	'a rounded numeric', %rounded,
	key_type    => 'numeric(5, 2)',
	stored_type => 'numeric',
	filler      => 'n + 0.004',
	keys        => '-1.01, 500',
	rows        => '-1.005, -1.004, 500.004, 500.005');
joins_ok(
	'a numeric that would overflow if it arrived', %rounded,
	key_type    => 'numeric(5, 2)',
	stored_type => 'numeric',
	filler      => 'n',
	keys        => '-1, 500',
	rows        => '-1, 500, 123456',
	view        => 'TABLE stored; DROP VIEW far; CREATE MATERIALIZED VIEW far AS TABLE stored',
	query       => 'SELECT count(*) FROM <T> t JOIN <K> USING (k) WHERE abs(abs(abs(abs(abs(t.k))))) < 1000');
joins_ok(
	"a rounded $_", %rounded,
	key_type    => "$_(0)",
	stored_type => $_,
	setup       => "SET TIME ZONE 'UTC'",
	filler      => "'2001-01-01 00:00Z'::$_ + n * interval '1.001 s'",
	keys        => "'2000-06-01 00:00:01Z', '2002-01-01 00:00:00Z'",
	rows        => "'2000-06-01 00:00:00.6Z', '2000-06-01 00:00:00.4Z', '2002-01-01 00:00:00.4Z'") for qw(timestamp timestamptz);
joins_ok(
	'a rounded time', %rounded,
	key_type    => 'time(0)',
	stored_type => 'time',
	filler      => "time '12:00' + n * interval '1.001 s'",
	keys        => "'00:00:01', '24:00'",
	rows        => "'00:00:00.6', '00:00:00.4', '23:59:59.9'",
	sent        => 'keys range keys range');
joins_ok(
	'a varchar whose spaces are cut', %words,
	key_type => 'varchar(4)',
	keys     => "'abcd', 'ab  '",
	rows     => "'abcd   ', 'ab     ', 'ab'",
	matches  => 2,
	sent     => 'keys - keys Bloom');
joins_ok(
	'a domain that rounds', %rounded,
	setup       => 'CREATE DOMAIN tenths AS numeric(5, 1)',
	key_type    => 'tenths',
	stored_type => 'numeric',
	filler      => 'n',
	keys        => '0.1, 500',
	rows        => '0.05, 0.04, 500.04');

# Numbers. A server before PostgreSQL 14 knows no infinite numeric.
joins_ok(
	'special numerics',
	key_type    => 'numeric',
	stored_type => 'numeric',
	filler      => 'n',
	keys        => "'Infinity', '-Infinity', 'NaN', '1.50', '1e-30'",
	rows        => "'NaN', '1.5', '1e-30'",
	matches     => 3,
	sent        => 'range range Bloom Bloom');
joins_ok(
	'a column that is wider there',
	key_type      => 'bigint',
	declared_type => 'smallint',
	stored_type   => 'bigint',
	filler        => 'n',
	keys          => '-32768, 32767, 32768, -5000000000, 500',
	rows          => '-32768, 32767, 0, 500',
	matches       => 3,
	sent          => 'keys - keys Bloom');

# Views.
my %numbers = (key_type => 'bigint', stored_type => 'integer', filler => 'n', sent => 'keys range keys Bloom');
joins_ok(
	'a view of groups', %numbers,
	view    => 'SELECT sum(k) AS k FROM stored GROUP BY k',
	keys    => '400, 800',
	rows    => '400, 400',
	matches => 1,
	sent    => '- - - -');
joins_ok(
	'a view of a window', %numbers,
	view    => 'SELECT 140 + row_number() OVER (ORDER BY k) AS k FROM stored',
	keys    => '301, 302',
	rows    => '7',
	matches => 1,
	sent    => '- - - -');
joins_ok(
	'a view with a limit', %numbers,
	view    => 'SELECT k FROM stored ORDER BY k LIMIT 161',
	keys    => '400, 500',
	rows    => '400, 500',
	matches => 1,
	sent    => '- - - -');

# The other server tests the cheapest condition first, and a table's before a join's.
my %casts = (%numbers, stored_type => 'text', keys => '400', rows => "'400', 'none'", matches => 1, sent => '- - - -');
my $guarded = q{SELECT k::bigint FROM stored WHERE lower(upper(lower(upper(lower(upper(lower(k))))))) <> 'none'};
joins_ok('a view that casts only the rows that it keeps', %casts, view => $guarded);
joins_ok('a view of such a view', %casts, view => "$guarded; ALTER VIEW far RENAME TO lower; CREATE VIEW far AS TABLE lower");
joins_ok('a union with such a view', %casts, view => "SELECT 0::bigint AS k UNION ALL $guarded");
joins_ok(
	'a view that joins by a cast', %casts,
	stored_type => 'integer',
	rows        => '400',
	view        => 'SELECT a.k FROM stored a JOIN stored b ON a.k = b.k::text::integer');
joins_ok(
	'a view that joins by columns', %numbers,
	view    => 'SELECT a.k FROM stored a JOIN stored b ON a.k = b.k',
	keys    => '400',
	rows    => '400, 500',
	matches => 1);
joins_ok(
	'a view of a view of a plain column', %numbers,
	view    => 'SELECT 1 AS one, k AS "a b" FROM stored; ALTER VIEW far RENAME TO lower; CREATE VIEW far AS SELECT "a b" AS k FROM lower',
	keys    => '400',
	rows    => '400, 500',
	matches => 1);

# The server's option is wrong, so lists and ranges go in place of Bloom filters.
SKIP:
{
	my %case = (%numbers, there => 'mistaken', keys => '400', rows => '400, 500', matches => 1, sent => 'keys range keys range');

	skip 'the other server has no extension', 6 unless $has_extension;
	there('postgres', 'CREATE DATABASE mistaken');
	joins_ok('no extension there', %case);
	joins_ok('nor its schema', %case, setup => 'CREATE SCHEMA moved; ALTER EXTENSION bloomtype SET SCHEMA moved');
	there('mistaken', q{
		CREATE EXTENSION bloomtype;
		UPDATE pg_proc SET probin = '$libdir/absent'
		WHERE oid = (SELECT oprcode FROM pg_operator WHERE oid = '@>(bloom, anycompatible)'::regoperator)});
	joins_ok('no library there', %case);
}

# The foreign table has no statistics, so those of the other server show whether keys are of use.
there('utf8', q{CREATE TABLE "it's" AS SELECT n % 3000 * 7 AS "K", 'w' || n % 3000 AS t FROM generate_series(1, 12000) n; ANALYZE "it's"});
$here->safe_psql('utf8', qq{
	CREATE EXTENSION postgres_fdw;
	CREATE SERVER other FOREIGN DATA WRAPPER postgres_fdw OPTIONS (
		host '@{[ $there->host ]}', port '@{[ $there->port ]}', dbname 'utf8', use_remote_estimate 'on'
		@{[ $has_extension ? ", extensions 'bloomtype'" : '' ]});
	CREATE USER MAPPING FOR CURRENT_USER SERVER other;
	CREATE FOREIGN TABLE unknown (k bigint OPTIONS (column_name 'K'), t text) SERVER other OPTIONS (table_name 'it''s');
	CREATE TABLE matching AS SELECT n * 7 AS k, 'w' || n AS t FROM generate_series(0, 2999) n;
	CREATE TABLE missing AS SELECT n * 7 AS k, 'w' || n AS t FROM generate_series(2900, 5899) n;
	ANALYZE matching, missing});
for my $key ('k', $has_extension ? 't' : ())
{
	for my $case ([ matching => 12000, 0 ], [ missing => 400, 1 ])
	{
		my ($keys, $rows, $is_sent) = @$case;
		my $plan = $here->safe_psql('utf8', qq{
			SET bloomtype.enable_runtime_filters = on;
			SET bloomtype.runtime_filter_servers = other;
			EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF) SELECT * FROM unknown WHERE $key IN (SELECT $key FROM $keys)});

		like($plan, qr/\A[^\n]*rows=$rows\b.*Sends Runtime Filters/s, "no statistics, $keys $key: the rows");
		is($plan =~ /Sent:/ ? 1 : 0, $is_sent, "no statistics, $keys $key: what is sent");
	}
}

done_testing();
