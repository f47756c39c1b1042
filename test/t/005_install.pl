# A database's owner who is no superuser installs the extension anywhere and drops it, it can be
# moved, and nothing in it depends on search_path.
use strict;
use warnings;

use Bloomtype;
use Test::More;

my $node = start_node('install');
$node->safe_psql(
	'postgres', q{
	CREATE ROLE owner;
	CREATE ROLE guest;
	CREATE DATABASE owned OWNER owner;
});

sub as_role
{
	my ($role, $sql) = @_;
	my (undef, $output, $errors) = $node->psql('owned', "SET SESSION AUTHORIZATION $role; $sql");

	return $output . $errors;
}

like(as_role('guest', 'CREATE EXTENSION bloomtype'),
	qr/permission denied/, 'a role without CREATE on the database cannot install it');

# The schema is not empty: it has objects named like the built-in ones that the script refers to.
is( as_role(
		'owner', q{
		CREATE SCHEMA "Odd name";
		CREATE SCHEMA elsewhere;
		GRANT USAGE ON SCHEMA "Odd name", elsewhere TO guest;
		CREATE DOMAIN "Odd name".text AS integer;
		CREATE DOMAIN "Odd name".bytea AS integer;
		CREATE FUNCTION "Odd name".eqsel(internal_use integer) RETURNS integer RETURN 0;
		CREATE EXTENSION bloomtype SCHEMA "Odd name";
	}),
	'',
	'the owner installs it');
is( as_role(
		'owner', q{
		DROP DOMAIN "Odd name".text, "Odd name".bytea;
		DROP FUNCTION "Odd name".eqsel;
	}),
	'',
	'it depends on none of the objects that were there');

# Builds, probes, groups and casts with nothing on the path, serially and in parallel.
sub works_ok
{
	my ($schema) = @_;

	for my $type (@types)
	{
		my $literal = $type eq 'bitset' ? '7::bigint' : q{'7'};

		is( as_role(
				'guest', qq{
				SET search_path = '';
				SET parallel_setup_cost = 0;
				SET parallel_tuple_cost = 0;
				SET min_parallel_table_scan_size = 0;
				SELECT count(*) FROM public.numbers
				WHERE (SELECT $schema.${type}_agg(n) FROM public.numbers) OPERATOR($schema.@>) n;
				SELECT DISTINCT v OPERATOR($schema.@>) $literal, $schema.${type}_cardinality(v)
				FROM (SELECT $type\::bytea::$schema.$type AS v FROM public.stored GROUP BY $type) s;
			}),
			"5000\nt|1",
			"$type works in $schema");
	}
	return;
}

my $values = join ', ', for_types('"Odd name".<T>_build(ARRAY[7]) AS <T>');
is( as_role(
		'owner', qq{
		CREATE TABLE numbers AS SELECT generate_series(1, 5000)::bigint AS n;
		CREATE TABLE stored AS SELECT $values FROM generate_series(1, 2);
		GRANT SELECT ON numbers, stored TO guest;
	}),
	'',
	'the owner stores values');
works_ok('"Odd name"');

# The members of a trusted extension belong to the bootstrap superuser, so moving them takes one.
like(as_role('owner', 'ALTER EXTENSION bloomtype SET SCHEMA elsewhere'),
	qr/must be owner of/, 'the owner cannot move it');
$node->safe_psql('owned', 'ALTER EXTENSION bloomtype SET SCHEMA elsewhere');
is(as_role('owner', 'DROP SCHEMA "Odd name"'), '', 'a move leaves nothing behind');
works_ok('elsewhere');

is(as_role('owner', 'DROP TABLE stored; DROP EXTENSION bloomtype; DROP SCHEMA elsewhere'),
	'', 'the owner drops it, which leaves nothing behind');

done_testing();
