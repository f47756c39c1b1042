/* Shows each runtime filter as one line of text, or as a group of properties in other formats. */
#include "postgres.h"

#include "executor/runtime/explain.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/ruleutils.h"

#define BUILT_LIST "Builds Runtime Filters"
#define PROBED_LIST "Runtime Filters"

/* Opens the filter's group of properties. For text, it returns the start of a line instead. */
static StringInfo
begin_filter(CustomScanState *node, int id, const BltKey *key, List *ancestors,
			 ExplainState *explain)
{
	List *context = set_deparse_context_plan(explain->deparse_cxt, node->ss.ps.plan, ancestors);
	const char *columns = deparse_expression((Node *) key->expressions, context, true, false);
	const char *name = psprintf("rf%d", id);
	StringInfo line = makeStringInfo();

	if (explain->format == EXPLAIN_FORMAT_TEXT)
	{
		appendStringInfo(line, "%s on (%s)", name, columns);
		return line;
	}
	ExplainOpenGroup("Runtime Filter", NULL, true, explain);
	ExplainPropertyText("Name", name, explain);
	ExplainPropertyText("Key", columns, explain);
	return line;
}

static void
end_filter(const char *label, StringInfo line, ExplainState *explain)
{
	if (explain->format == EXPLAIN_FORMAT_TEXT)
		ExplainPropertyText(label, line->data, explain);
	else
		ExplainCloseGroup("Runtime Filter", NULL, true, explain);
}

static void
show_summary(const BltFilterSummary *summary, StringInfo line, ExplainState *explain)
{
	const char *kind = summary->is_exact ? "exact" : "Bloom";
	const uint64 kilobytes = (summary->bytes + 1023) / 1024;

	if (explain->format == EXPLAIN_FORMAT_TEXT)
	{
		appendStringInfo(line, "  Kind: %s  Keys: " UINT64_FORMAT "  Memory: " UINT64_FORMAT "kB",
						 kind, summary->keys, kilobytes);
		return;
	}
	ExplainPropertyText("Kind", kind, explain);
	ExplainPropertyUInteger("Keys", NULL, summary->keys, explain);
	ExplainPropertyUInteger("Memory", "kB", kilobytes, explain);
}

static void
show_counts(const BltPlacementCounts *counts, StringInfo line, ExplainState *explain)
{
	if (explain->format == EXPLAIN_FORMAT_TEXT)
	{
		appendStringInfo(line, "  Rows Tested: " UINT64_FORMAT "  Removed: " UINT64_FORMAT "%s%s",
						 counts->tested, counts->removed,
						 counts->is_abandoned ? "  (abandoned)" : "",
						 counts->skipped_partition ? "  (partition skipped)" : "");
		return;
	}
	ExplainPropertyUInteger("Rows Tested", NULL, counts->tested, explain);
	ExplainPropertyUInteger("Rows Removed", NULL, counts->removed, explain);
	ExplainPropertyBool("Abandoned", counts->is_abandoned, explain);
	ExplainPropertyBool("Skipped", counts->skipped_partition, explain);
}

void
blt_explain_filters(CustomScanState *node, const BltRuntimeFilterState *filters, int count,
					List *ancestors, ExplainState *explain)
{
	ExplainOpenGroup(BUILT_LIST, BUILT_LIST, false, explain);
	for (int i = 0; i < count; i++)
	{
		StringInfo line =
			begin_filter(node, filters[i].plan.id, &filters[i].plan.key, ancestors, explain);

		if (explain->analyze && filters[i].summary.is_built)
			show_summary(&filters[i].summary, line, explain);
		end_filter("Builds Runtime Filter", line, explain);
	}
	ExplainCloseGroup(BUILT_LIST, BUILT_LIST, false, explain);
}

void
blt_explain_access(const BltPlacementState *placements, int count, ExplainState *explain)
{
	static const char *const names[BLT_ACCESSES] = {"none", "index", "bitmap", "pages"};
	const uint64 *scans = placements->counts.scans;
	const uint64 all = scans[BLT_ACCESS_NONE] + scans[BLT_ACCESS_INDEX] + scans[BLT_ACCESS_BITMAP] +
					   scans[BLT_ACCESS_PAGES];
	StringInfo access = makeStringInfo();
	List *indexes = NIL;

	for (int i = 0; i < BLT_ACCESSES; i++)
		if (scans[i] > 0 && scans[i] == all)
			appendStringInfoString(access, names[i]);
		else if (scans[i] > 0)
			appendStringInfo(access, "%s%s=" UINT64_FORMAT, access->len > 0 ? " " : "", names[i],
							 scans[i]);
	for (int i = 0; i < count; i++)
		if (placements[i].counts.used_index)
			indexes = lappend(
				indexes,
				explain->format == EXPLAIN_FORMAT_TEXT
					? unconstify(char *, quote_identifier(get_rel_name(placements[i].plan.index)))
					: get_rel_name(placements[i].plan.index));
	if (all > 0)
		ExplainPropertyText("Access", access->data, explain);
	if (indexes != NIL)
		ExplainPropertyList("Indexes", indexes, explain);
}

void
blt_explain_placements(CustomScanState *node, const BltPlacementState *placements, int count,
					   List *ancestors, ExplainState *explain)
{
	ExplainOpenGroup(PROBED_LIST, PROBED_LIST, false, explain);
	for (int i = 0; i < count; i++)
	{
		StringInfo line = begin_filter(node, placements[i].plan.filter_id, &placements[i].plan.key,
									   ancestors, explain);

		if (explain->analyze)
			show_counts(&placements[i].counts, line, explain);
		end_filter("Runtime Filter", line, explain);
	}
	ExplainCloseGroup(PROBED_LIST, PROBED_LIST, false, explain);
}
