/*
 * How a placement in a foreign scan sends its filter to the other server. planner/foreign/README
 * says why it is done so.
 */
#ifndef BLT_FOREIGN_SENDING_H
#define BLT_FOREIGN_SENDING_H

/* The scan's SQL has a condition for each of these, which is true of every row if it is NULL. */
typedef enum BltSentParam
{
	BLT_SENT_LIST,
	BLT_SENT_LEAST,
	BLT_SENT_GREATEST,
	BLT_SENT_BLOOM,
	BLT_SENT_PARAMS
} BltSentParam;

typedef struct BltSending
{
	int node_id;	 /* the plan_node_id of the ForeignScan */
	int first_param; /* the id of the first of BLT_SENT_PARAMS parameters, which are C strings */

	/* The other server reads the keys as this type. If it is InvalidOid, none are sent. */
	Oid type;
	bool needs_lone_table; /* none go to a view or a partitioned table */
	bool has_range;
	Oid bloom_output; /* the output function of bloom, or InvalidOid if no such filter may go */

	int few_keys;  /* so many go as a list in any case */
	int most_keys; /* and so many if no other form would serve */
	int fetch_size;
	bool may_be_rescanned;
	bool is_forced; /* for tests: it sends what it can, whether or not that pays */
} BltSending;

#endif
