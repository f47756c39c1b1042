# The index's pages as bytes: those that release 0.2.0 wrote, as docs/formats.md describes them
# and as this build reads them; and the same pages with damage. 040 has those of 0.3.0.
use strict;
use warnings;

use Bloomtype;
use Config;
use PostgreSQL::Test::Utils;
use Test::More;

plan skip_all => 'the frozen pages are of a little-endian, 64-bit server'
  unless $Config{byteorder} eq '12345678';

my @pages = map { pack 'H*', $_ } split /\n/, slurp_file('test/frozen/0.2.0/index_pages.txt');
my @kinds = map { (undef, qw(meta directory leaf free_list))[ ord substr $_, 29, 1 ] } @pages;

my $node = start_node('pages');
$node->safe_psql('postgres', '\i test/frozen/0.2.0/index_table.sql');

# A reader that follows the documentation

sub body_of
{
	my ($block) = @_;
	return substr $pages[$block], 40, unpack('x12 v', $pages[$block]) - 40;
}

sub tids_of_leaf
{
	my ($body) = @_;
	my ($first_block, $stride, $count, $buckets, $row_bits, $low_prefix_bits, $low_row_bits) =
	  unpack 'x8 V v3 C3', $body;
	my $high_start = 24 + 2 * int(($buckets + 127) / 128);
	my $high_size  = 8 * int(($count + $buckets + 63) / 64);
	my $high       = unpack 'b*', substr $body, $high_start, $high_size;
	my $low        = unpack 'b*', substr $body, $high_start + $high_size;
	my @tids;

	while ($high =~ /1/g)
	{
		my $bucket = pos($high) - 1 - @tids;
		my $field  = substr $low, @tids * ($low_prefix_bits + $low_row_bits), $low_row_bits;
		my $row    = ($bucket << $low_row_bits | oct '0b0' . reverse $field) % (1 << $row_bits);

		push @tids, sprintf '(%d,%d)', $first_block + $row / $stride, $row % $stride + 1;
	}
	return @tids;
}

my @used = (0);

sub tids_below
{
	my ($block) = @_;

	push @used, $block;
	return tids_of_leaf(body_of($block)) if $kinds[$block] eq 'leaf';
	return map { tids_below($_) } unpack '(x12 V)*', body_of($block);
}

my ($free_list, $run_count) = unpack 'x8 V x2 v', body_of(0);
my $pending = length(body_of(0)) - 788;
my @tids    = map { tids_below($_) } unpack "x16 (x16 V x4)$run_count", body_of(0);

for my $i (1 .. $pending)
{
	my ($offset, $block) = unpack 'x5 v V', substr $pages[0], -11 * $i;
	push @tids, "($block,$offset)";
}
is( join(' ', sort @tids),
	$node->safe_psql(
		'postgres', q{
		SELECT string_agg(ctid::text, ' ' ORDER BY ctid::text)
		FROM frozen, generate_series(1, 21 + greatest(cardinality(numbers), 1))}),
	'read as documented, the pages have an entry for each key of each row');
ok($run_count > 1 && $pending > 0 && $free_list < @pages && (grep { $kinds[$_] eq 'directory' } @used),
	'they have every part of the format');

# Each copy of the table gets the frozen pages, with one change.

my %changes = ('no change' => sub { });
my ($leaf) = grep { $kinds[$_] eq 'leaf' } @used;
my ($directory) = grep { $kinds[$_] eq 'directory' } @used;

srand 1;
for my $block (0, $directory, $leaf, $free_list)
{
	my $size = $block == 0 ? 16 + 24 * $run_count : length body_of($block);

	for my $at (24, 28, 29, 30, 32, 40, 40 + int rand $size, 39 + $size)
	{
		$changes{"byte $at of a $kinds[$block] page"} = sub { substr($_[$block], $at, 1) ^= "\x10" };
	}
	$changes{"a $kinds[$block] page of zeros"} = sub { $_[$block] = "\0" x 8192 };
	$changes{"a shorter $kinds[$block] page"} =
	  sub { substr($_[$block], 12, 2) = pack 'v', 39 + length body_of($block) };
}
for my $at (824, 828, 8181, 8191)
{
	$changes{"byte $at of a meta page, in the pending list"} = sub { substr($_[0], $at, 1) ^= "\x10" };
}
$changes{'a leaf in the place of another'} =
  sub { $_[$leaf] = $_[ (grep { $kinds[$_] eq 'leaf' } @used)[-1] ] };

my @labels = sort keys %changes;
my %table  = map { $labels[$_] => "copy_$_" } 0 .. $#labels;
my @files  = split /\n/, $node->safe_psql(
	'postgres',
	join '',
	map {
		"CREATE TABLE $_ (LIKE frozen INCLUDING INDEXES) WITH (autovacuum_enabled = off);
		 INSERT INTO $_ TABLE frozen;
		 SELECT pg_relation_filepath(indexrelid) FROM pg_index WHERE indrelid = '$_'::regclass;"
	} @table{@labels});

$node->stop;
for my $i (0 .. $#labels)
{
	my @copy = @pages;

	$changes{ $labels[$i] }->(@copy);
	open my $file, '>:raw', $node->data_dir . "/$files[$i]" or die $!;
	print $file @copy;
	close $file;
}
$node->append_conf('postgresql.conf', 'ignore_checksum_failure = on');
$node->start;

$node->safe_psql(
	'postgres', q{
	CREATE FUNCTION outcome(command text, name regclass) RETURNS text LANGUAGE plpgsql
	SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off AS $$
	DECLARE
		result text;
	BEGIN
		EXECUTE format(command, name, (SELECT indexrelid FROM pg_index WHERE indrelid = name)) INTO result;
		RETURN result;
	EXCEPTION WHEN OTHERS THEN
		RETURN SQLSTATE;
	END $$});

my $check  = q{SELECT ''sound'' FROM bloomtype_index_check(%2$s)};
my $lookup = q{SELECT count(*) FROM frozen f JOIN %s c ON c.u = f.u::text::uuid};
my @outcomes = split /\n/, $node->safe_psql('postgres',
	join '', map { "SELECT outcome('$lookup', '$_'), outcome('$check', '$_');" } @table{@labels});

for my $label (@labels)
{
	my $wanted =
	    $label eq 'no change' ? '565|sound'
	  : $label =~ /free_list/ ? '565|XX002'
	  :                         'XX002|XX002';

	is(shift @outcomes, $wanted, "a lookup and the check, with $label");
}

my $columns = 'i2, i4, i8, n, f4, f8, t, c, nm, b, u, ip, mac, flag, d, tm, ts, tz, span, o, numbers, words';
my $intact  = $table{'no change'};
my $damaged = $table{'a leaf page of zeros'};
is( $node->safe_psql(
		'postgres', qq{
		INSERT INTO $intact TABLE frozen; DELETE FROM $intact WHERE i2 < -100; VACUUM $intact;
		SELECT outcome('$lookup', '$intact'), outcome('$check', '$intact')}),
	'200|sound',
	'the frozen pages take inserts and VACUUM');
is( $node->safe_psql(
		'postgres', qq{
		SELECT entries - (SELECT sum(21 + greatest(cardinality(numbers), 1)) FROM $intact)
		FROM pg_index, bloomtype_index_info(indexrelid) WHERE indrelid = '$intact'::regclass;
		SET enable_seqscan = off;
		SELECT count(*) FROM frozen f, LATERAL (
			SELECT FROM $intact c WHERE (@{[ $columns =~ s/(\w+)/c.$1/gr ]}) = (@{[ $columns =~ s/(\w+)/f.$1/gr ]})
			OFFSET 0) s
		WHERE f.flag}),
	"0\n68",
	'they get no entry for the whole key, and a lookup of all columns does without');
like(($node->psql('postgres', "DELETE FROM $damaged WHERE i2 < -100; VACUUM $damaged"))[2],
	qr/has a damaged page at block $leaf/, 'VACUUM stops at a damaged page');
is( $node->safe_psql('postgres', "REINDEX TABLE $damaged; SELECT outcome('$lookup', '$damaged')"),
	100, 'REINDEX mends the index');

done_testing();
