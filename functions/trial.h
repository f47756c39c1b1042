/* Runs a user's query once, with runtime filters off or on, and leaves no trace of having done so.
 */
#ifndef BLT_TRIAL_H
#define BLT_TRIAL_H

/* Stands for a result's rows in any order. */
typedef struct BltDigest
{
	uint64 rows;
	uint64 sum; /* of each row's hash */
} BltDigest;

typedef struct BltTrial
{
	double milliseconds; /* of parsing, planning and running */
	BltDigest digest;
	bool is_volatile;
	int filters;  /* that the plan has */
	uint64 shape; /* a hash of the plan without its filters */
} BltTrial;

/*
 * The text must be one statement that only reads. It runs under the active snapshot, in a read-only
 * subtransaction that is rolled back, after an error too. It is traced only if "may_trace" allows.
 */
extern BltTrial blt_try_query(const char *text, bool with_filters, bool may_trace);

#endif
