/*
 * Weighs each filter's index against the pages that a scan has left. The lookups get a budget that
 * is a share of what those pages would cost, so a failed attempt wastes little.
 */
#include "postgres.h"

#include "executor/runtime/index_access.h"

#include <float.h>

#include "access/xact.h"

#include "executor/runtime/key_lookups.h"

/* The rest of the cost of the pages is left for visiting those of the bitmap. */
#define BUDGET_SHARE 0.5

/* The lookups may gain nothing over a scan's own bitmap, so its pages are priced as cached ones. */
#define OWN_VISIT_SHARE 0.5

/*
 * A reader that stops early may need only the next few pages. So the budget is then no more than
 * this share of the pages that have been read, counting a few before the first.
 */
#define SHARE_OF_PAGES_READ 0.25
#define PAGES_READ_AT_FIRST 32

typedef struct BltIndexLookup
{
	bool is_decided;
	BlockNumber next_attempt; /* is made when so many pages have been read */
	BltKeyLookups keys;
} BltIndexLookup;

/* Returns whether the scan now reads by a bitmap of this placement's keys. */
static bool
try_index(BltIndexAccess *access, const BltPlacementState *placement, BltIndexLookup *lookup,
		  BltPageScan *scan, double budget)
{
	const BltAccessCosts *costs = &placement->plan.access_costs;
	int64 tids;

	/* A tenant's keys mostly lead to that tenant's rows, each of which must still be read. */
	TIDBitmap *bitmap = blt_look_up_keys(&lookup->keys, placement, &scan->node->ps, budget,
										 costs->tid + access->own_row_cost, &tids);

	if (bitmap == NULL)
		return false;
	access->bitmap_cost = Min(access->bitmap_cost, costs->visit * (double) tids);
	blt_use_bitmap(&scan->bitmap, scan->node, scan->pages_read, bitmap);
	return true;
}

static void
count_access(BltIndexAccess *access, BltFilterNode *node, BltAccess now)
{
	if (node->placement_count > 0 && access->access != BLT_ACCESSES)
		node->placements->counts.scans[access->access]--;
	if (node->placement_count > 0)
		node->placements->counts.scans[now]++;
	access->access = now;
}

/* Returns what it would cost to read the rest of the scan as it is. */
static double
cost_of_rest(BltIndexAccess *access, const BltPageScan *scan, const BltAccessCosts *costs)
{
	double pages;
	double rows;

	if (access->is_bitmap_unmeasured)
	{
		blt_measure_bitmap(&scan->bitmap, &pages, &rows);
		access->bitmap_cost = pages * costs->visit * OWN_VISIT_SHARE + rows * costs->row;
		access->own_row_cost = access->bitmap_cost / Max(rows, 1);
		access->is_bitmap_unmeasured = false;
	}
	return Min(blt_blocks_left(&scan->bitmap, scan->node, scan->pages_read), access->bitmap_cost);
}

static void
weigh_index(BltIndexAccess *access, BltFilterNode *node, int which, BltPageScan *scan)
{
	BltPlacementState *placement = &node->placements[which];
	BltIndexLookup *lookup = &access->lookups[which];
	const BltSharedRest *shared = scan->bitmap.shared;
	const double limit = SHARE_OF_PAGES_READ * (scan->pages_given + PAGES_READ_AT_FIRST);

	/* Each process of a parallel scan would test only its share of the pages. */
	double budget = BUDGET_SHARE * cost_of_rest(access, scan, &placement->plan.access_costs) /
					(shared != NULL ? shared->processes : 1);

	lookup->is_decided = placement->plan.is_read_to_end || budget <= limit ||
						 (scan->bitmap.bitmap != NULL && node->node.custom_ps == NIL);
	lookup->next_attempt = 4 * (scan->pages_given + PAGES_READ_AT_FIRST);

	/*
	 * A forced filter uses its index, but under one seed in four it gives up. Under SERIALIZABLE
	 * the pages would lock the whole table; a plan gets here if a reload has just changed the
	 * default level.
	 */
	if (placement->plan.least_share == 0)
		budget = blt_runtime_filter_seed % 4 == 3 ? 0 : DBL_MAX;
	else if (placement->plan.displaces_lookups && IsolationIsSerializable())
		budget = DBL_MAX;
	else if (!placement->plan.is_read_to_end)
		budget = Min(budget, limit);
	if (try_index(access, placement, lookup, scan, budget))
	{
		lookup->is_decided = placement->counts.used_index = true;
		blt_rely_on_guards(&placement->conditions);
		count_access(access, node, BLT_ACCESS_BITMAP);
	}
	access->undecided -= lookup->is_decided;
	ResetExprContext(scan->node->ps.ps_ExprContext);
}

/* Returns the placement with the fewest keys of those that are due to be weighed, or -1. */
static int
next_to_weigh(BltIndexAccess *access, BltFilterNode *node, const BltPageScan *scan)
{
	int best = -1;

	for (int i = 0; i < node->placement_count; i++)
	{
		BltPlacementState *placement = &node->placements[i];
		BltIndexLookup *lookup = &access->lookups[i];

		if (lookup->is_decided || scan->pages_given < lookup->next_attempt ||
			blt_placement_keys(placement) == NULL)
			continue;

		/* Beside a scan's own bitmap, another index would only add predicate locks. */
		if (placement->keys->keys > 0 &&
			(!placement->keys->has_values ||
			 !blt_may_remove_by_values(placement, scan->pages_given == 0) ||
			 !OidIsValid(placement->plan.index) ||
			 (node->node.custom_ps != NIL && IsolationIsSerializable())))
		{
			lookup->is_decided = true;
			access->undecided--;
		}
		else if (best < 0 || placement->keys->keys < node->placements[best].keys->keys)
			best = i;
	}
	return best;
}

static inline void
make_own_bitmap(BltIndexAccess *access, BltFilterNode *node, BltPageScan *scan)
{
	if (node->node.custom_ps == NIL || scan->bitmap.bitmap != NULL)
		return;
	blt_use_bitmap(&scan->bitmap, scan->node, 0,
				   (TIDBitmap *) MultiExecProcNode(linitial(node->node.custom_ps)));
	access->is_bitmap_unmeasured = true;
}

bool
blt_choose_access(BltIndexAccess *access, BltFilterNode *node, BltPageScan *scan)
{
	int which;

	if (access->access == BLT_ACCESSES)
		count_access(access, node, BLT_ACCESS_PAGES);
	if (access->access == BLT_ACCESS_NONE || blt_skips_partition(node))
	{
		count_access(access, node, BLT_ACCESS_NONE);
		return false;
	}
	while (access->undecided > 0 && (which = next_to_weigh(access, node, scan)) >= 0)
	{
		if (node->placements[which].keys->keys == 0)
		{
			blt_rely_on_guards(&node->placements[which].conditions);
			count_access(access, node, BLT_ACCESS_NONE);
			return false;
		}
		make_own_bitmap(access, node, scan);
		weigh_index(access, node, which, scan);
	}
	make_own_bitmap(access, node, scan);
	return true;
}

void
blt_index_access_begin(BltIndexAccess *access, BltFilterNode *node)
{
	access->lookups = palloc0(node->placement_count * sizeof(BltIndexLookup));
	for (int i = 0; i < node->placement_count; i++)
		blt_key_lookups_begin(&access->lookups[i].keys, &node->placements[i].plan,
							  &node->node.ss.ps);
	blt_index_access_rescan(access, node);
}

void
blt_index_access_rescan(BltIndexAccess *access, BltFilterNode *node)
{
	access->access = BLT_ACCESSES;
	access->bitmap_cost = DBL_MAX;
	access->is_bitmap_unmeasured = false;
	access->own_row_cost = 0;
	access->undecided = node->placement_count;
	for (int i = 0; i < node->placement_count; i++)
	{
		access->lookups[i].is_decided = false;
		access->lookups[i].next_attempt = 0;
	}
}

Size
blt_index_access_estimate_dsm(const BltFilterNode *node)
{
	return MAXALIGN(node->placement_count * sizeof(BltSharedLookups));
}

void
blt_index_access_initialize_dsm(const BltFilterNode *node, BltSharedLookups *shared)
{
	for (int i = 0; i < node->placement_count; i++)
		blt_shared_lookups_init(&shared[i]);
}

void
blt_index_access_reinitialize_dsm(const BltFilterNode *node, BltSharedLookups *shared)
{
	for (int i = 0; i < node->placement_count; i++)
		blt_shared_lookups_reset(&shared[i], node->node.ss.ps.state->es_query_dsa);
}

void
blt_index_access_attach(BltIndexAccess *access, const BltFilterNode *node, BltSharedLookups *shared,
						int processes)
{
	dsa_area *area = node->node.ss.ps.state->es_query_dsa;

	for (int i = 0; i < node->placement_count; i++)
	{
		/* With no area there are no workers either. */
		access->lookups[i].keys.shared = area != NULL ? &shared[i] : NULL;
		access->lookups[i].keys.area = area;
		access->lookups[i].keys.processes = processes;
	}
}

void
blt_index_access_finish(BltIndexAccess *access, const BltFilterNode *node)
{
	for (int i = 0; i < node->placement_count; i++)
		if (access->lookups[i].keys.shared != NULL)
			blt_close_shared_lookups(access->lookups[i].keys.shared, access->lookups[i].keys.area);
}

void
blt_index_access_close(BltIndexAccess *access, const BltFilterNode *node)
{
	for (int i = 0; i < node->placement_count; i++)
		blt_key_lookups_close(&access->lookups[i].keys);
}
