# A user's copy of an earlier release's recipe goes on working, and the steps of CHANGELOG.md, run as they
# stand there, replace it and lose no key.
use strict;
use warnings;

use Bloomtype;
use PostgreSQL::Test::Utils;
use Test::More;

my $node      = start_node('recipe_upgrades', settings => ['client_min_messages = warning']);
my $changelog = slurp_file('CHANGELOG.md');

# The SQL blocks under the recipe's heading.
sub steps_of
{
	my ($recipe)  = @_;
	my ($section) = $changelog =~ /^#### `$recipe\.sql`(.*?)^#/ms or die "no steps for $recipe";

	return $section =~ /^ *```sql\n(.*?)^ *```/msg;
}

my $tokens = 'SELECT md5(n::text)::uuid, now() FROM generate_series';
my $events = 'SELECT n, md5(n::text)::uuid FROM generate_series';

# "fill" writes to the old copy, and "old" asks it. "new" asks after the steps. Each answer must be true.
my %recipes = (
	seen_before => {
		fill => q{
			CREATE TABLE messages AS
			SELECT key AS id FROM mark_seen(ARRAY(SELECT generate_series(1, 300)::text)) WHERE is_new},
		old => q{SELECT bool_and(NOT is_new) FROM mark_seen(ARRAY(TABLE messages))},
		new => q{
			SELECT bool_and(is_new = (place > 300)) AND 'x' = (SELECT contype FROM pg_constraint
			       WHERE conrelid = 'seen'::regclass AND contype <> 'n')
			FROM mark_seen(ARRAY(SELECT generate_series(1, 400)::text))}
	},
	anti_join => {
		fill => q{
			SET session_replication_role = replica;
			INSERT INTO customers SELECT generate_series(10001, 10500) || '@example.com'},
		old => 'SELECT count(*) BETWEEN 18501 AND 19000 FROM new_signups',
		new => 'SELECT count(*) = 18500 AND EXISTS (TABLE customer_filter) FROM new_signups'
	},
	revocation_list => {
		fill => "INSERT INTO revoked_tokens $tokens(1, 300) n;
			SET session_replication_role = replica;
			INSERT INTO revoked_tokens $tokens(301, 400) n",
		old => q{SELECT bool_and(is_revoked(md5(n::text)::uuid)) FROM generate_series(1, 300) n},
		new => "SET session_replication_role = replica;
			INSERT INTO revoked_tokens $tokens(401, 500) n;
			SELECT count(*) = 500 AND bool_and(is_revoked(token)) AND sum((f @> token)::integer) = 500
			FROM revoked_tokens JOIN revocation_shards ON shard = revocation_shard(token)"
	},
	partition_skipping => {
		fill => "CREATE TABLE events (n integer, trace uuid) PARTITION BY RANGE (n);
			CREATE TABLE early PARTITION OF events FOR VALUES FROM (MINVALUE) TO (100);
			CREATE TABLE late PARTITION OF events DEFAULT;
			INSERT INTO events $events(1, 200) n;
			CALL skip_partitions('events', 'trace');
			CALL events_by_trace.refresh();
			INSERT INTO events $events(201, 210) n",
		old => q{SELECT count(*) = 210 FROM generate_series(1, 210) k, events_by_trace.find(md5(k::text)::uuid)},
		new => "INSERT INTO events $events(211, 220) n;
			SET enable_seqscan = off;
			BEGIN;
			SELECT bool_and((SELECT n FROM events WHERE trace = md5(k::text)::uuid) IS NOT DISTINCT FROM k)
			       AND pg_stat_get_xact_numscans('late_trace_idx'::regclass) >= 220
			       AND (SELECT count(*) = 3 FROM pg_partition_tree('events') JOIN pg_index ON indrelid = relid)
			       AND NOT EXISTS (SELECT FROM pg_partition_tree('events') JOIN pg_trigger ON tgrelid = relid)
			FROM generate_series(1, 220) k"
	});

for my $release (qw(0.1.0 0.2.0))
{
	my $schema = 'from_' . $release =~ tr/./_/r;
	my $path   = "SET search_path = $schema, public;\n";

	$node->safe_psql('postgres', "CREATE SCHEMA $schema");
	for my $recipe (sort keys %recipes)
	{
		my $case  = $recipes{$recipe};
		my @steps = steps_of($recipe);

		# The revocation list has a block for each release, the newest first.
		@steps = $steps[ $release eq '0.2.0' ? 0 : 1 ] if $recipe eq 'revocation_list';

		$node->safe_psql('postgres', "$path\\i test/frozen/$release/examples/$recipe.sql\n$case->{fill}");
		is($node->safe_psql('postgres', $path . $case->{old}), 't', "$recipe of $release works");
		if ("$recipe $release" eq 'revocation_list 0.1.0')
		{
			my (undef, undef, $error) = $node->psql('postgres', $path . (steps_of($recipe))[0]);

			like($error, qr/"revocation_filter" is not a view/, 'the new file alone fails on it');
		}
		$node->safe_psql('postgres', $path . join '', @steps);
		is($node->safe_psql('postgres', $path . $case->{new}), 't', "$recipe of $release is replaced");
	}
}

done_testing();
