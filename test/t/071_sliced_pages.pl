# The pages of a sliced index: those that release 0.3.0 wrote, as docs/formats.md describes them and
# as this build reads them; the same pages with damage; and a file that cannot grow.
use strict;
use warnings;

use Bloomtype;
use Config;
use List::Util 'sum0';
use PostgreSQL::Test::Utils;
use Test::More;

plan skip_all => 'the frozen pages are of a little-endian, 64-bit server'
  unless $Config{byteorder} eq '12345678';

my @pages = map { pack 'H*', $_ } split /\n/, slurp_file('test/frozen/0.3.0/sliced_pages.txt');
my $node  = start_node('pages', settings => [ 'enable_seqscan = off', 'autovacuum = off' ]);

sub value { return $node->safe_psql('postgres', shift) }
value('\i test/frozen/0.3.0/sliced_table.sql');

# A reader that follows the documentation

sub body_of { return substr $_[0], 40, unpack('x12 v', $_[0]) - 40 }

sub stream_of
{
	my (undef, @extents) = unpack 'Q< V8', shift;
	my @blocks = map { $extents[ 2 * $_ ] .. $extents[ 2 * $_ ] + $extents[ 2 * $_ + 1 ] - 1 } 0 .. 3;

	return join '', map { body_of($_) } grep { defined && /[^\0]/ } @pages[@blocks];
}

# Takes an entry off the front of some bytes.
sub take_entry
{
	my ($bytes) = @_;
	my %entry;

	@entry{qw(blocks layout probes kind fields width sliced tid)} = unpack 'V C4 V C x11 Q<', $$bytes;
	substr $$bytes, 0, 32 + 32 * int(($entry{fields} + 31) / 32), '';
	return \%entry;
}

# Takes a group's matrix likewise, and gives the bits of each column.
sub take_columns
{
	my ($bytes, $entry) = @_;
	my $slice   = 8 * int(($entry->{width} + 7) / 8);
	my $stripe  = $entry->{sliced} ? 256 * $slice : 256 * $entry->{width};
	my $bits    = unpack 'b*', substr $$bytes, 0, $entry->{blocks} * $stripe / 8, '';
	my $unit    = $entry->{sliced} ? 1 : 256;
	my @columns = ('') x $entry->{width};

	for my $row (unpack '(a' . ($entry->{sliced} ? $slice : $stripe) . ')*', $bits)
	{
		$columns[$_] .= substr $row, $_ * $unit, $unit for 0 .. $#columns;
	}
	return map { unpack 'H*', pack 'b*', $_ } @columns;
}

my (%layers, %forms);
my $meta = body_of($pages[0]);

sub note_columns
{
	my ($entry, $columns, @tids) = @_;

	$forms{ $entry->{sliced} ? 'sliced' : "layout $entry->{layout}" } = 1;
	push @{ $layers{ sprintf '(%d,%d)', $tids[$_] >> 16, $tids[$_] & 0xFFFF } }, $columns->[$_] for 0 .. $#tids;
	return;
}

for my $run (unpack '(a80)*', substr $meta, 120)
{
	my ($size, $columns, $directory_size) = unpack 'x40 Q< V x20 V', $run;
	my $bytes     = stream_of($run);
	my @tids      = unpack "x$size (Q<)$columns", $bytes;
	my $directory = substr $bytes, -$directory_size;

	while (length $directory)
	{
		my $entry = take_entry(\$directory);
		note_columns($entry, [ take_columns(\$bytes, $entry) ], splice @tids, 0, $entry->{width});
	}
}
my $pending = substr stream_of(substr $meta, 40), 0, unpack 'x16 Q<', $meta;
$forms{pending} = 1 if length $pending;
while (length $pending)
{
	my $entry = take_entry(\$pending);
	note_columns($entry, [ take_columns(\$pending, $entry) ], $entry->{tid});
}
$forms{dead} = 1 if delete $layers{'(0,0)'};

# The layers of a bloom, by its own format. The index keeps no bits of an empty or a very large one.
sub layers_of
{
	my $value = pack 'H*', shift;
	my $body  = substr $value, 8 + 32 * int((unpack('x4 C', $value) + 31) / 32);

	return '' if length $value == 0;
	return map {
		my ($offset, $blocks, $set) = unpack 'V V x4 V', substr $body, 8 + 40 * $_;
		$set ? unpack 'H*', substr $body, $offset, 32 * $blocks : ''
	} 0 .. unpack('V', $body) - 1;
}

my %expected = map { my ($tid, $hex) = split /\|/; $tid => [ $hex ? sort(layers_of($hex)) : '' ] } split /\n/,
  value(q{SELECT ctid, CASE WHEN n <> 82 THEN encode(frozen_filter(n)::bytea, 'hex') END FROM frozen WHERE n <> 83});
is_deeply({ map { $_ => [ sort @{ $layers{$_} } ] } keys %layers },
	\%expected, 'read as documented, the pages have each layer of each row');
is( join(', ', sort keys %forms),
	'dead, layout 0, layout 1, layout 2, pending, sliced',
	'they have every part of the format');

# Each of several indexes of the table gets the frozen pages, with one change.

my $pending_block = unpack 'x48 V',  $meta;
my $run_block     = unpack 'x128 V', $meta;
my %changes       = (
	'the metapage'             => sub { substr($_[0],              200, 1) ^= "\x10" },
	'a matrix'                 => sub { substr($_[$run_block],     100, 1) ^= "\x10" },
	'the pending list'         => sub { substr($_[$pending_block], 80,  1) ^= "\x10" },
	'a page of zeros'          => sub { $_[$run_block] = "\0" x 8192 },
	'a page in the wrong place' => sub { $_[$run_block] = $_[$pending_block] });
my @labels = sort keys %changes;
my @files  = split /\n/, value(
	join('', map { "CREATE INDEX damaged_$_ ON frozen USING bloomtype_sliced (frozen_filter(n));" } 0 .. $#labels)
	  . q{SELECT pg_relation_filepath(indexrelid) FROM pg_index WHERE indrelid = 'frozen'::regclass ORDER BY indexrelid});

$node->stop;
for my $i (0 .. $#files)
{
	my @copy = @pages;

	$changes{ $labels[ $i - 1 ] }->(@copy) if $i > 0;
	open my $file, '>:raw', $node->data_dir . "/$files[$i]" or die $!;
	print $file @copy;
	close $file;
}
$node->append_conf('postgresql.conf', 'ignore_checksum_failure = on');
$node->start;

my $lookup = q{
	SELECT string_agg(n::text, ' ' ORDER BY n) FROM frozen
	WHERE n NOT IN (79, 80) AND frozen_filter(n) @> ANY (ARRAY[5, 6, 72, -76, 82, 101, 103, 150]);};

for my $i (0 .. $#labels)
{
	my $others = join ', ', 'frozen_index', map { "damaged_$_" } grep { $_ != $i } 0 .. $#labels;
	my (undef, undef, $errors) = $node->psql(
		'postgres',
		"\\set VERBOSITY sqlstate\nSELECT bloomtype_index_check('damaged_$i');
		 BEGIN; DROP INDEX $others; $lookup ROLLBACK;",
		on_error_stop => 0);

	is(sum0(map { /ERROR: +XX002/ ? 1 : 0 } split /\n/, $errors),
		2, "the check and a lookup both report damage to $labels[$i]");
}

value('DROP INDEX ' . join ', ', map { "damaged_$_" } 0 .. $#labels);
is(value("$lookup SELECT 'sound' FROM bloomtype_index_check('frozen_index')"),
	"6 72 76 76 82 101 103\nsound", 'this build reads the frozen pages');
is( value(
		"INSERT INTO frozen SELECT generate_series(104, 600); DELETE FROM frozen WHERE n BETWEEN 6 AND 40;
		 VACUUM (INDEX_CLEANUP on) frozen; $lookup SELECT 'sound' FROM bloomtype_index_check('frozen_index')"),
	"72 76 76 82 101 103 150\nsound",
	'and changes them');

# A row that the index never got is reported.
my (undef, undef, $lacking) = $node->psql(
	'postgres', q{
	UPDATE pg_index SET indisready = false WHERE indexrelid = 'frozen_index'::regclass;
	INSERT INTO frozen VALUES (1000);
	UPDATE pg_index SET indisready = true WHERE indexrelid = 'frozen_index'::regclass;
	SELECT bloomtype_index_check('frozen_index')});
like($lacking, qr/lacks the filter of row/, 'the check finds a missing row');

# A limit on one backend's file size stands in for a full disk. The index is larger than the table
# and than a WAL segment, so the limit binds nothing else.
SKIP:
{
	skip 'prlimit is not installed', 3 unless run_log([ 'prlimit', '--version' ]);
	my $bytes = value(
		q{CREATE UNLOGGED TABLE t AS SELECT generate_series(1, 170) AS n;
		  CREATE INDEX t_index ON t USING bloomtype_sliced (bloom_build(ARRAY[n], 0.01, 80000));
		  DELETE FROM t WHERE n % 2 = 0;
		  SELECT pg_relation_size('t_index')});
	my (undef, $output, $errors) = $node->psql(
		'postgres', qq{
		SELECT pg_backend_pid() AS pid \\gset
		\\setenv BACKEND :pid
		\\! prlimit --pid \$BACKEND --fsize=$bytes
		VACUUM (INDEX_CLEANUP on) t;
		SELECT entries FROM bloomtype_index_info('t_index');
		INSERT INTO t VALUES (1000)});

	is($output, 85, 'VACUUM removes dead rows although the file cannot grow');
	like($errors, qr/\A[^\n]*ERROR: +could not extend file[^\n]*(\nHINT[^\n]*)?\z/, 'an insert fails');
	is( value(
			q{INSERT INTO t VALUES (1000); VACUUM t;
			  SELECT entries FROM bloomtype_index_check('t_index'), bloomtype_index_info('t_index')}),
		86, 'the index is sound afterwards');
}

done_testing();
