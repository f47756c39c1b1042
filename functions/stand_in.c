/* Reads an index's definition, and asks the catalog what the bloomtype access method can do. */
#include "postgres.h"

#include "functions/stand_in.h"

#include "access/hash.h"
#include "access/htup_details.h"
#include "access/relation.h"
#include "catalog/dependency.h"
#include "catalog/pg_am.h"
#include "catalog/pg_amop.h"
#include "commands/defrem.h"
#include "commands/tablespace.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/catcache.h"
#include "utils/fmgrprotos.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/ruleutils.h"
#include "utils/syscache.h"

#include "compat/index_am.h"
#include "index/classes.h"

#define ACCESS_METHOD "bloomtype"

/* What the columns of an index have in them. */
typedef struct Keys
{
	bool has_elements; /* an array or jsonb, which would have an entry for each element */
	bool has_patterns; /* a string whose B-tree may serve LIKE */
	bool loses_types;  /* a column that can be compared with fewer types than now */
} Keys;

static Oid
our_method(void)
{
	return get_index_am_oid(ACCESS_METHOD, false);
}

static bool
can_be_unique(void)
{
	return DatumGetBool(DirectFunctionCall2(pg_indexam_has_property, ObjectIdGetDatum(our_method()),
											CStringGetTextDatum("can_unique")));
}

/*
 * Returns an index's expressions or predicate as pg_index has them, or NULL. The relcache's copies
 * have their constants folded, which would run the table owner's functions with the caller's
 * rights.
 */
static char *
stored_tree(Relation index, AttrNumber attribute)
{
	bool is_null;
	const Datum tree = SysCacheGetAttr(INDEXRELID, index->rd_indextuple, attribute, &is_null);

	return is_null ? NULL : TextDatumGetCString(tree);
}

/* Gives the type and collation that a column of the index has before any COLLATE of its own. */
static void
describe_column(Relation index, int column, Oid *type, Oid *collation)
{
	const int16 *attributes = index->rd_index->indkey.values;
	const Node *expression;
	int32 modifier;
	int earlier = 0;

	if (attributes[column] != InvalidAttrNumber)
	{
		get_atttypetypmodcoll(index->rd_index->indrelid, attributes[column], type, &modifier,
							  collation);
		return;
	}
	for (int i = 0; i < column; i++)
		earlier += attributes[i] == InvalidAttrNumber;
	expression = list_nth(stringToNode(stored_tree(index, Anum_pg_index_indexprs)), earlier);
	*type = exprType(expression);
	*collation = exprCollation(expression);
}

/* Returns false unless the default class of the column's type has the equality of its class now. */
static bool
check_column(Relation index, int column, Keys *keys)
{
	const Oid class_type = index->rd_opcintype[column];
	const bool is_btree = index->rd_rel->relam == BTREE_AM_OID;
	bool has_equality = false;
	CatCList *members;
	Oid type;
	Oid collation;
	Oid class;

	describe_column(index, column, &type, &collation);
	type = getBaseType(type);
	class = GetDefaultOpClass(type, our_method());
	if (!OidIsValid(class) || (IsPolymorphicType(class_type) && !blt_has_lasting_hash(type)) ||
		(index->rd_index->indisunique && !blt_family_has_equality(get_opclass_family(class))))
		return false;
	keys->has_elements |= type == JSONBOID || type_is_array(type);
	keys->has_patterns |= is_btree && type_is_collatable(type) && !type_is_array(type);
	members = SearchSysCacheList1(AMOPSTRATEGY, ObjectIdGetDatum(index->rd_opfamily[column]));
	for (int i = 0; i < members->n_members; i++)
	{
		const FormData_pg_amop *member = (Form_pg_amop) GETSTRUCT(&members->members[i]->tuple);
		bool is_served;

		if (member->amoplefttype != class_type ||
			member->amopstrategy != (is_btree ? BTEqualStrategyNumber : HTEqualStrategyNumber))
			continue;
		is_served = op_in_opfamily(member->amopopr, get_opclass_family(class));
		if (member->amoprighttype == class_type)
			has_equality = is_served;
		else
			keys->loses_types |= !is_served;
	}
	ReleaseCatCacheList(members);
	return has_equality;
}

static char *
column_text(Relation index, int column)
{
	char *key = TextDatumGetCString(
		DirectFunctionCall3(pg_get_indexdef_ext, ObjectIdGetDatum(RelationGetRelid(index)),
							Int32GetDatum(column + 1), BoolGetDatum(false)));
	Oid type;
	Oid collation;

	describe_column(index, column, &type, &collation);
	if (index->rd_indcollation[column] == collation)
		return key;
	return psprintf("%s COLLATE %s", key, generate_collation_name(index->rd_indcollation[column]));
}

static char *
columns_text(Relation index)
{
	StringInfo text = makeStringInfo();

	for (int i = 0; i < IndexRelationGetNumberOfKeyAttributes(index); i++)
		appendStringInfo(text, "%s%s", i > 0 ? ", " : "", column_text(index, i));
	return text->data;
}

/* Returns the WHERE clause as it was written, with a space before it, or an empty string. */
static char *
predicate_text(Relation index)
{
	const char *predicate = stored_tree(index, Anum_pg_index_indpred);

	if (predicate == NULL)
		return "";
	return psprintf(" WHERE %s", TextDatumGetCString(DirectFunctionCall2(
									 pg_get_expr, CStringGetTextDatum(predicate),
									 ObjectIdGetDatum(index->rd_index->indrelid))));
}

/*
 * Does the table have another valid index on just these columns, and these rows? With
 * "is_stand_in" it must be of our access method, and as unique as this one.
 */
static bool
has_other_index(Relation table, Relation index, const char *columns, bool is_stand_in)
{
	bool found = false;
	ListCell *cell;

	foreach (cell, RelationGetIndexList(table))
	{
		Relation other = try_relation_open(lfirst_oid(cell), AccessShareLock);
		Oid method;

		if (other == NULL)
			continue;
		method = other->rd_rel->relam;
		if (is_stand_in ? method == our_method() &&
							  (other->rd_index->indisunique || !index->rd_index->indisunique)
						: method == our_method() || method == BTREE_AM_OID || method == HASH_AM_OID)
			found |= other->rd_index->indisvalid && strcmp(columns_text(other), columns) == 0 &&
					 (stored_tree(other, Anum_pg_index_indpred) == NULL ||
					  strcmp(predicate_text(other), predicate_text(index)) == 0);
		relation_close(other, AccessShareLock);
	}
	return found;
}

/* The server builds no index of a partitioned table concurrently. */
static char *
make_statement(Relation table, Relation index, bool is_whole_key_only)
{
	const Oid space = index->rd_rel->reltablespace;

	return psprintf("CREATE %sINDEX %sON %s USING " ACCESS_METHOD " (%s)%s%s%s%s%s",
					index->rd_index->indisunique ? "UNIQUE " : "",
					table->rd_rel->relkind != RELKIND_PARTITIONED_TABLE ? "CONCURRENTLY " : "",
					quote_qualified_identifier(get_namespace_name(RelationGetNamespace(table)),
											   RelationGetRelationName(table)),
					columns_text(index), blt_nulls_are_equal(index) ? " NULLS NOT DISTINCT" : "",
					is_whole_key_only ? " WITH (each_column = off)" : "",
					OidIsValid(space) ? " TABLESPACE " : "",
					OidIsValid(space) ? quote_identifier(get_tablespace_name(space)) : "",
					predicate_text(index));
}

static void
add_loss(StringInfo losses, bool applies, const char *loss)
{
	if (applies)
		appendStringInfo(losses, "%s%s", losses->len > 0 ? "; " : "", loss);
}

static char *
list_losses(Relation index, const Keys *keys, bool each_column)
{
	const FormData_pg_index *row = index->rd_index;
	StringInfo losses = makeStringInfo();

	add_loss(losses, index->rd_rel->relam == BTREE_AM_OID,
			 "ranges, ORDER BY, min, max and index-only scans");
	add_loss(losses, keys->has_patterns, "LIKE 'prefix%'");
	add_loss(losses, row->indnatts > row->indnkeyatts, "its INCLUDE columns");
	add_loss(losses, row->indnkeyatts > 1 && !each_column, "lookups by only some of its columns");
	add_loss(losses, keys->loses_types, "lookups by a value of another type");
	add_loss(losses, row->indisunique, "the planner's removal of needless joins");
	add_loss(losses, OidIsValid(get_index_constraint(RelationGetRelid(index))),
			 row->indisprimary ? "its PRIMARY KEY constraint, which only a B-tree can back"
							   : "its UNIQUE constraint, which only a B-tree can back");
	add_loss(losses, losses->len == 0, "nothing");
	return losses->data;
}

/*
 * A B-tree of several columns serves its first alone too. So its stand-in has an entry for each
 * column, unless another index does that already, or a column would have one for each element.
 */
bool
blt_find_stand_in(Relation table, Relation index, BltStandIn *stand_in)
{
	const FormData_pg_index *row = index->rd_index;
	Keys keys = {false};

	if ((index->rd_rel->relam != BTREE_AM_OID && index->rd_rel->relam != HASH_AM_OID) ||
		row->indisexclusion || (row->indisunique && !(row->indimmediate && can_be_unique())))
		return false;
	for (int i = 0; i < row->indnkeyatts; i++)
		if (!check_column(index, i, &keys))
			return false;
	if (has_other_index(table, index, columns_text(index), true))
		return false;
	stand_in->each_column = row->indnkeyatts > 1 && !keys.has_elements &&
							!has_other_index(table, index, column_text(index, 0), false);
	stand_in->statement = make_statement(
		table, index, keys.has_elements || (row->indnkeyatts > 1 && !stand_in->each_column));
	stand_in->gives_up = list_losses(index, &keys, stand_in->each_column);
	return true;
}
