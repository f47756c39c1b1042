# A database's owner who is no superuser installs the extension anywhere and drops it, it can be
# moved, and nothing in it depends on search_path or on the user's objects in its schema.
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

# The user has functions, procedures and operators with each of the extension's names, and a type with
# the name of each built-in one. None is in the way of either script, or gets used or commented by it.
my $namesakes = $node->safe_psql(
	'postgres', q{
	WITH members AS (SELECT classid, objid AS oid FROM pg_depend WHERE deptype = 'e'
	                 AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'bloomtype'))
	SELECT format('CREATE FUNCTION crowded.%1$I(point, point, point) RETURNS integer RETURN 0;
	               CREATE FUNCTION crowded.%1$I(VARIADIC point[] DEFAULT NULL) RETURNS integer RETURN 0;
	               CREATE PROCEDURE crowded.%1$I(box) BEGIN ATOMIC END;', proname)
	FROM pg_proc JOIN members USING (oid) WHERE classid = pg_proc.tableoid
	UNION
	SELECT format('CREATE OPERATOR crowded.%s (LEFTARG = %2$s, RIGHTARG = %2$s, FUNCTION = %3$s);', oprname, type, code)
	FROM pg_operator JOIN members USING (oid),
	     (VALUES ('bigint', 'int8eq'), ('text', 'texteq'), ('anyelement', 'crowded.anything')) v (type, code)
	WHERE classid = pg_operator.tableoid
	UNION
	SELECT format('CREATE DOMAIN crowded.%I AS point;', typname)
	FROM pg_type WHERE typnamespace = 'pg_catalog'::regnamespace AND typname !~ '^(_|pg_)'});
my $install = 'CREATE EXTENSION bloomtype SCHEMA crowded';
my $crowd = "CREATE FUNCTION crowded.anything(anyelement, anyelement) RETURNS boolean
	LANGUAGE sql AS 'SELECT true'; $namesakes";

for my $case ([ 'an installation', "$crowd $install" ],
	map { [ "an update from $_", "$install VERSION '$_'; $crowd ALTER EXTENSION bloomtype UPDATE" ] }
	qw(0.1.0 0.2.0))
{
	my ($label, $steps) = @$case;

	is( as_role(
			'owner', qq{
			BEGIN;
			CREATE SCHEMA crowded;
			$steps;
			WITH theirs AS (
				SELECT tableoid, oid FROM pg_proc WHERE proowner = 'owner'::regrole UNION ALL
				SELECT tableoid, oid FROM pg_operator WHERE oprowner = 'owner'::regrole UNION ALL
				SELECT tableoid, oid FROM pg_type WHERE typowner = 'owner'::regrole)
			SELECT (SELECT count(*) > 500 FROM theirs),
			       (SELECT count(*) FROM pg_description WHERE (classoid, objoid) IN (TABLE theirs)),
			       (SELECT count(*) FROM pg_depend
			        WHERE (refclassid, refobjid) IN (TABLE theirs) AND (classid, objid) NOT IN (TABLE theirs));
			ROLLBACK;
		}),
		't|0|0',
		"$label leaves the user's namesakes alone");
}

$node->safe_psql('owned', 'CREATE SCHEMA taken; CREATE OPERATOR FAMILY taken.bloom_ops USING hash');
like(
	as_role('owner', 'CREATE EXTENSION bloomtype SCHEMA taken'),
	qr/operator family "bloom_ops" for access method "hash" already exists/,
	"it does not join the user's operator family");

# The owner's namesakes of citext's objects come first on the script's path.
is( as_role(
		'owner', q{
		BEGIN;
		CREATE SCHEMA theirs;
		CREATE EXTENSION bloomtype;
		CREATE EXTENSION citext;
		CREATE DOMAIN theirs.citext AS integer;
		CREATE FUNCTION theirs.citext_hash_extended(citext, bigint) RETURNS bigint IMMUTABLE RETURN 1 / $2;
		CREATE FUNCTION theirs.format(text, name) RETURNS text RETURN 'SELECT 1 / 0';
		CREATE FUNCTION theirs.never(citext, citext) RETURNS boolean RETURN false;
		CREATE OPERATOR theirs.= (LEFTARG = citext, RIGHTARG = citext, FUNCTION = theirs.never);
		CREATE EXTENSION bloomtype_citext SCHEMA theirs;
		CREATE TABLE users (email citext, EXCLUDE USING bloomtype (email WITH =));
		INSERT INTO users VALUES ('Ann'), ('ANN') ON CONFLICT DO NOTHING RETURNING email;
		ROLLBACK;
	}),
	'Ann',
	"the owner installs bloomtype_citext, which takes citext's own objects");

# An index on an enum outlives the update, which gives its class another type.
is( as_role(
		'owner', q{
		CREATE EXTENSION bloomtype VERSION '0.2.0';
		CREATE TYPE mood AS ENUM ('sad', 'glad');
		CREATE TABLE moods (m mood, CONSTRAINT once EXCLUDE USING bloomtype (m WITH =));
		INSERT INTO moods VALUES ('sad');
		ALTER EXTENSION bloomtype UPDATE;
		INSERT INTO moods VALUES ('glad'), ('sad') ON CONFLICT DO NOTHING RETURNING m;
		\c
		INSERT INTO moods VALUES ('glad') ON CONFLICT DO NOTHING RETURNING m;
		SELECT pg_get_indexdef('once'::regclass) FROM bloomtype_index_check('once');
	}),
	"glad\nCREATE INDEX once ON public.moods USING bloomtype (m)",
	'an index on an enum works across the update, and keeps the default class');

like(
	$node->safe_psql(
		'postgres',
		q{SELECT pg_read_file(setting || '/extension/bloomtype.LICENSE') FROM pg_config WHERE name = 'SHAREDIR'}),
	qr/Yann Collet.*Redistributions in binary form/s,
	"xxHash's notice is installed");

done_testing();
