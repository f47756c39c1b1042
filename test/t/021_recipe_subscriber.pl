# The recipes give right answers on a logical subscriber, after its first copy and after later changes,
# and in a database that was restored.
use strict;
use warnings;

use Bloomtype;
use PostgreSQL::Test::Utils;
use Test::More;

my $publisher =
  start_node('publisher', allows_streaming => 'logical', settings => ['wal_writer_delay = 10ms']);
my $subscriber = start_node('subscriber', settings => ['wal_retrieve_retry_interval = 50ms']);

# The schema "rows" publishes only the tables that people write, and "everything" the filters' too.
my @schemas = qw(rows everything);
my $recipes = join '', map { slurp_file("examples/recipes/$_.sql") } qw(allow_list anti_join revocation_list seen_before);

sub run_in
{
	my ($node, $schema, $sql, $database) = @_;

	return $node->safe_psql($database // 'postgres', "SET search_path = $schema, public; $sql");
}

sub add
{
	my ($first, $last) = @_;

	return qq{
		CALL block_hosts('{$first, $last}');
		INSERT INTO customers SELECT generate_series($first, $last);
		INSERT INTO revoked_tokens SELECT md5(n::text)::uuid, to_timestamp(n) FROM generate_series($first, $last) n;
		SELECT count(*) FROM mark_seen(ARRAY(SELECT generate_series($first, $last)::text));};
}

for my $schema (@schemas)
{
	run_in($_, $schema, "CREATE SCHEMA $schema;" . $recipes =~ s/2048/8/r) for $publisher, $subscriber;
	run_in($publisher, $schema,
		add(1, 2000) . 'INSERT INTO signups SELECT n, n FROM generate_series(1, 5000) n');
}
run_in(
	$subscriber, 'everything', q{
	SELECT format('TRUNCATE %I', tablename) FROM pg_tables
	WHERE schemaname = 'everything' AND tablename <> 'revoked_tokens' \gexec});
run_in($subscriber, 'rows', 'TRUNCATE blocklist');

my $tables = $publisher->safe_psql(
	'postgres', q{
	SELECT string_agg(schemaname || '.' || tablename, ', ') FROM pg_tables
	WHERE schemaname = 'everything'
	   OR schemaname = 'rows' AND tablename ~ '^(customers|signups|revoked_tokens|seen|blocklist.*)$'});
my $source = $publisher->connstr('postgres');
$publisher->safe_psql('postgres', "CREATE PUBLICATION p FOR TABLE $tables");
$subscriber->safe_psql('postgres', "CREATE SUBSCRIPTION s CONNECTION \$\$$source\$\$ PUBLICATION p");
$subscriber->wait_for_subscription_sync($publisher, 's');

# What each recipe says, and what plain SQL says it should.
my $answers = q{
	SELECT count(*) FROM new_signups;
	SELECT count(*) FROM new_signups_by_join;
	SELECT count(*) FROM revoked_tokens JOIN revocation_shards ON shard = revocation_shard(token) AND f @> token;
	SELECT sum(cuckoo_cardinality(f)) FROM revocation_shards;
	BEGIN;
	SELECT count(*) FROM mark_seen(ARRAY(SELECT generate_series(1, 5000)::text)) WHERE NOT is_new;
	ROLLBACK};
my $exact = q{
	SELECT count(*) FROM signups s WHERE NOT EXISTS (SELECT FROM customers c WHERE c.email = s.email);
	SELECT count(*) FROM signups s WHERE NOT EXISTS (SELECT FROM customers c WHERE c.email = s.email);
	SELECT count(*) FROM revoked_tokens;
	SELECT count(*) FROM revoked_tokens;
	SELECT count(*) FROM seen};

sub replicated_ok
{
	my ($label, $changes) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;

	run_in($publisher, $_, $changes) for @schemas;
	$publisher->wait_for_catchup('s');
	is(run_in($subscriber, $_, $answers), run_in($publisher, $_, $exact), "$_: $label") for @schemas;
	return;
}

replicated_ok('the first copy', '');
is(run_in($subscriber, 'rows', 'SELECT count(*) FROM pending_customers'), 0, 'that copy joined the filter');
replicated_ok('inserts', add(2001, 2001) . add(2002, 3500));
replicated_ok(
	'updates and deletes', q{
	UPDATE customers SET email = '4000' WHERE email = '1';
	UPDATE revoked_tokens SET token = md5('4000')::uuid WHERE expires_at = to_timestamp(1);
	UPDATE revoked_tokens SET expires_at = expires_at + interval '1 s' WHERE expires_at > to_timestamp(3000);
	DELETE FROM customers WHERE email LIKE '2%';
	DELETE FROM seen WHERE key = '7';
	CALL allow_hosts('{2000}');
	DELETE FROM revoked_tokens WHERE expires_at BETWEEN to_timestamp(2) AND to_timestamp(500)});
replicated_ok('a truncation', 'TRUNCATE customers, revoked_tokens;' . add(4001, 4100));
is( run_in($subscriber, 'rows', q{SELECT is_blocked('1'), is_blocked('2000'), is_blocked('4100')}),
	't|f|t', 'the allow-list');
is(run_in($subscriber, 'rows', 'SELECT count(*) FROM customer_filter'), 1, 'the subscriber uses its filter');

# The publisher's next change to a filter would undo the subscriber's own.
my (undef, undef, $refusal) = $subscriber->psql('postgres',
	'INSERT INTO everything.revoked_tokens VALUES (gen_random_uuid(), now())');
like($refusal, qr/"revocation_shards" is kept by a subscription/, 'replicated filters take no local token');
run_in($subscriber, 'everything', q{CALL rebuild_customer_filter(); INSERT INTO customers VALUES ('5000')});
run_in($publisher, 'everything', 'INSERT INTO customers SELECT generate_series(1, 1500)');
$publisher->wait_for_catchup('s');
is( run_in($subscriber, 'everything', 'SELECT count(*) FROM new_signups'),
	5000 - 100 - 1 - 1500,
	"the publisher's filter, which lacks a local customer, is not used");

my $dump = PostgreSQL::Test::Utils::tempdir() . '/dump.sql';
system_or_bail('pg_dump', '--no-publications', "--file=$dump", $source);
$publisher->safe_psql('postgres', 'CREATE DATABASE restored');
$publisher->safe_psql('restored', "\\i $dump");
run_in($publisher, 'rows', 'SET session_replication_role = replica;' . add(4101, 4200), 'restored');
is( run_in($publisher, 'rows', $answers, 'restored'),
	run_in($publisher, 'rows', $exact, 'restored'),
	'a restored database');

done_testing();
