# Sessions that write to the recipes for changing sets at once lose no key and never deadlock.
# pgbench counts a transaction that deadlocks as not processed.
use strict;
use warnings;

use Bloomtype;
use PostgreSQL::Test::Utils;
use Test::More;

# The tables here start tiny, but are to be read as those of the real recipes are.
my $node = start_node('recipe_writers', settings => ['enable_seqscan = off']);

sub run_ok
{
	my ($label, %scripts) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;

	$node->pgbench('--no-vacuum --client=6 --transactions=200 --protocol=prepared --random-seed=1',
		0, [qr{processed: 1200/1200}], [qr/setting random seed/], $label, \%scripts);
	return;
}

$node->safe_psql('postgres',
	slurp_file('examples/recipes/seen_before.sql') . 'CREATE TABLE marked (key text, is_new boolean)');
run_ok(
	'mark_seen',
	seen_one => q{
		\set n random(1, 8000)
		INSERT INTO marked SELECT key, is_new FROM mark_seen(ARRAY[:n::text]);
	},
	seen_batch => q{
		\set n random(1, 8000)
		INSERT INTO marked SELECT key, is_new
		FROM mark_seen(ARRAY(SELECT ((:n + i * i * 37) % 8000)::text FROM generate_series(1, 25) i));
	},

	# All clients race for the same few new keys, each in an order of its own.
	seen_race => q{
		INSERT INTO marked SELECT key, is_new
		FROM mark_seen(ARRAY(SELECT concat(floor(extract(epoch FROM now()) * 200), ' ', i)
		                     FROM generate_series(1, 20) i ORDER BY random()));
	});
is( $node->safe_psql(
		'postgres', q{
		SELECT count(*) > 5000, min(times_new), max(times_new)
		FROM (SELECT count(*) FILTER (WHERE is_new) AS times_new FROM marked GROUP BY key) keys}),
	't|1|1',
	'each key was new exactly once');
is( $node->safe_psql(
		'postgres', 'SELECT count(*) FROM mark_seen(ARRAY(SELECT key FROM marked)) WHERE is_new'),
	0,
	'no key was forgotten');

# New customers wait and join the filter, while a reader looks for one that it lacks.
$node->safe_psql('postgres', slurp_file('examples/recipes/anti_join.sql'));
my $lacking = 'SELECT count(*) FROM customers WHERE ((SELECT f FROM customer_filter) @> email) IS NOT TRUE';
my $sign_up = 'INSERT INTO customers SELECT gen_random_uuid() FROM generate_series(1, 5);';
run_ok(
	'customers',
	'sign_up@100' => "BEGIN;\n$sign_up\n$sign_up\nCOMMIT;",
	'look@10'     => "SELECT 1 / (($lacking) = 0)::integer;");
is($node->safe_psql('postgres', "$lacking; SELECT count(*) < 1100 FROM pending_customers"),
	"0\nt", 'the filter has every customer, and few are pending');

$node->safe_psql('postgres',
	slurp_file('examples/recipes/revocation_list.sql') =~ s/2048/8/r =~ s/0\.001, 500/0.001, 20/r
	  . 'CREATE FUNCTION token(client integer, n integer) RETURNS uuid RETURN md5(concat(client, $$ $$, n))::uuid'
);
my $pick   = "\\set n random(1, 500)\n";
my $tokens = 'SELECT token(:client_id, :n + i) FROM generate_series(1, 20) i';
my $revoke = "INSERT INTO revoked_tokens SELECT *, now() FROM ($tokens) t ON CONFLICT DO NOTHING;";
my $expire = "DELETE FROM revoked_tokens WHERE token = ANY (ARRAY($tokens));";

# As the file leaves it, writers may share tokens, and write in several statements.
run_ok('transactions', both => "BEGIN;\n$pick$expire\n$pick$revoke\nCOMMIT;" =~ s/:client_id/0/gr);

# Side by side, each client has tokens of its own, since the table alone can deadlock on shared ones.
$node->safe_psql('postgres', 'ALTER TABLE revoked_tokens DISABLE TRIGGER writing');
run_ok(
	'single statements',
	revoke_one =>
	  "${pick}INSERT INTO revoked_tokens VALUES (token(:client_id, :n), now()) ON CONFLICT DO NOTHING;",
	expire_one   => "${pick}DELETE FROM revoked_tokens WHERE token = token(:client_id, :n);",
	revoke_batch => $pick . $revoke,
	expire_batch => $pick . $expire,

	# Divides by zero if a token is hidden.
	read => q{
		SELECT 1 / (count(*) = 0)::integer
		FROM revoked_tokens JOIN revocation_shards ON shard = revocation_shard(token) WHERE NOT f @> token;
	});

is( $node->safe_psql(
		'postgres', q{
		SELECT count(*) > 500, bool_and(f @> token)
		FROM revoked_tokens JOIN revocation_shards ON shard = revocation_shard(token)}),
	't|t',
	'no token is hidden');
is( $node->safe_psql(
		'postgres', 'DELETE FROM revoked_tokens; SELECT max(cuckoo_cardinality(f)) FROM revocation_shards'),
	0,
	'each token was in its filter once');

done_testing();
