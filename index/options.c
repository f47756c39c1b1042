/*
 * The options of CREATE INDEX ... WITH. Only a build reads them, and it records its choices on the
 * metapage. So ALTER INDEX needs no strong lock, and takes effect at the next REINDEX.
 */
#include "postgres.h"

#include "index/options.h"

#include "access/reloptions.h"

#include "index/meta.h"

typedef struct Options
{
	int32 varlena_header;
	int bits;
	bool each_column;
} Options;

static relopt_kind option_kind;

void
blt_index_options_init(void)
{
	option_kind = add_reloption_kind();
	add_int_reloption(option_kind, "bits", "Bits kept of each hash, from the next build on", 0,
					  BLT_MIN_BITS, BLT_MAX_BITS, ShareUpdateExclusiveLock);
	add_bool_reloption(
		option_kind, "each_column",
		"Keeps entries for each column beside the whole key's, from the next build on", true,
		ShareUpdateExclusiveLock);
}

bytea *
blt_index_parse_options(Datum options, bool validate)
{
	static const relopt_parse_elt table[] = {
		{"bits", RELOPT_TYPE_INT, offsetof(Options, bits)},
		{"each_column", RELOPT_TYPE_BOOL, offsetof(Options, each_column)}};

	return build_reloptions(options, validate, option_kind, sizeof(Options), table,
							lengthof(table));
}

int
blt_index_bits_option(Relation index)
{
	return index->rd_options != NULL ? ((Options *) index->rd_options)->bits : 0;
}

bool
blt_index_each_column_option(Relation index)
{
	return index->rd_options == NULL || ((Options *) index->rd_options)->each_column;
}
