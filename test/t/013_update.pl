# A database of each earlier release works with this library before and after ALTER EXTENSION bloomtype
# UPDATE, and then has the catalog of a fresh installation.
#
# The files of test/update/always/ run before and after the update, those of since_RELEASE/ whenever the
# catalog is at least that release's, and those of updated/ after the update. Each is rolled back. Each
# row that one prints is a claim: a label, and true.
use strict;
use warnings;

use Bloomtype;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('update');

sub claims_ok
{
	my ($when, @folders) = @_;

	for my $file (map { glob "test/update/$_/*.sql" } @folders)
	{
		my @claims = split /\n/, $node->safe_psql('old', "BEGIN;\n\\i $file\nROLLBACK");

		ok(@claims, "$when: $file makes claims");
		like($_, qr/\|t$/, "$when: " . s/\|[^|]*$//r) for @claims;
	}
	return;
}

# For pg_upgrade, pg_dump spells out every member of an extension, with its attributes, comment and
# privileges. It leaves out dependencies, which say what a DROP takes along.
sub catalog_of
{
	my ($database) = @_;
	my ($dump, $errors) =
	  run_command([ 'pg_dump', '--binary-upgrade', '--schema-only', $node->connstr($database) ]);
	my $dependencies = $node->safe_psql(
		$database, q{
		SELECT concat_ws(' ', pg_describe_object(classid, objid, objsubid), deptype,
		                 pg_describe_object(refclassid, refobjid, refobjsubid)) COLLATE "C"
		FROM pg_depend WHERE objid >= 16384 ORDER BY 1});

	die $errors if $errors;
	$dump =~ s/'\d+'::pg_catalog\.oid/OID/g;
	$dump =~ s/'[^']*'::pg_catalog\.pg_lsn\[\]/LSNS/g;
	$dump =~ s/^\\(un)?restrict .*//mg;
	return [ split /\n/, $dump . $dependencies ];
}

my $fresh = catalog_of('postgres');
ok((grep { /^ALTER EXTENSION bloomtype ADD FUNCTION public\.bloom_add\(/ } @$fresh),
	'the catalog lists the members');

# Once a release is frozen, a change to its SQL needs a new release and an upgrade script.
my ($newest, $built) = split /\|/, $node->safe_psql(
	'postgres', q{
	SELECT extversion, format('%s/extension/bloomtype--%s.sql', setting, extversion)
	FROM pg_extension, pg_config WHERE extname = 'bloomtype' AND name = 'SHAREDIR'});
for my $frozen (grep { -e } "test/frozen/$newest/bloomtype--$newest.sql")
{
	is_deeply(
		[ split /\n/, slurp_file($built) ],
		[ split /\n/, slurp_file($frozen) ],
		"the install script is the one that $newest was released with");
}

my @releases = ('0.1.0', '0.2.0');
my @folders = ('always', map { "since_$_" } @releases[ 1 .. $#releases ]);

for my $place (keys @releases)
{
	my $release = $releases[$place];

	$node->safe_psql('postgres', 'CREATE DATABASE old');
	$node->safe_psql('old', "\\set release $release\n\\i test/update/make_database.sql");
	claims_ok("$release, before", @folders[ 0 .. $place ]);

	$node->safe_psql('old', 'ALTER EXTENSION bloomtype UPDATE');
	claims_ok("$release, after", @folders, 'updated');

	$node->safe_psql(
		'old', q{
		SET client_min_messages = warning;
		SELECT format('DROP SCHEMA %I CASCADE', nspname)
		FROM pg_namespace WHERE oid >= 16384 AND nspname !~ '^pg_' \gexec});
	is_deeply(catalog_of('old'), $fresh, "$release: the updated catalog is that of a fresh installation");
	$node->safe_psql('postgres', 'DROP DATABASE old');
}

done_testing();
