/*
 * This file knows what an operator class means. A class that names a support function has its keys
 * hashed by that. Any other relies on the built-in hashes (keys/index_hash.c), which are right only
 * for a type's own equality.
 */
#include "postgres.h"

#include "index/classes.h"

#include "access/amapi.h"
#include "access/amvalidate.h"
#include "access/htup_details.h"
#include "catalog/pg_amop.h"
#include "catalog/pg_amproc.h"
#include "catalog/pg_opclass.h"
#include "catalog/pg_opfamily.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/catcache.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/regproc.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

bool
blt_serves_strategy(BltColumnKind kind, StrategyNumber strategy)
{
	return strategy == BLT_STRATEGY_EQUAL || kind == BLT_COLUMN_ARRAY ||
		   (kind == BLT_COLUMN_JSONB && strategy == BLT_STRATEGY_CONTAINS);
}

static Oid
support_function(Oid family, Oid type)
{
	return get_opfamily_proc(family, type, type, BLT_HASH_PROCEDURE);
}

/* Returns the kind of a column of this base type, in a class that has no support function. */
static BltColumnKind
built_in_kind(Oid type)
{
	if (type == ANYARRAYOID || type_is_array(type))
		return BLT_COLUMN_ARRAY;
	return type == JSONBOID ? BLT_COLUMN_JSONB : BLT_COLUMN_SCALAR;
}

bool
blt_has_lasting_hash(Oid declared)
{
	Oid type = getBaseType(declared);

	if (type_is_array(type))
		return blt_has_lasting_hash(get_element_type(type));
	if (type_is_multirange(type))
		return blt_has_lasting_hash(get_multirange_range(type));
	if (type_is_range(type))
		return blt_has_lasting_hash(get_range_subtype(type));
	return !type_is_rowtype(type) &&
		   OidIsValid(lookup_type_cache(type, TYPECACHE_HASH_EXTENDED_PROC)->hash_extended_proc);
}

/* The type cache keeps its entries for good, so the result stays valid. */
static FmgrInfo *
default_hash_function(Oid type)
{
	return &lookup_type_cache(type, TYPECACHE_HASH_EXTENDED_PROC_FINFO)->hash_extended_proc_finfo;
}

/*
 * Sets the hasher up for a type that has a built-in hash, or else returns false. Under a
 * nondeterministic collation equal strings can differ in their bytes, so PostgreSQL's function for
 * text hashes those. Its function for name ignores the collation, and in some releases that for
 * char(n) counts trailing spaces, though neither type's equality does so.
 */
static bool
use_built_in(BltIndexHasher *hasher, Oid type)
{
	hasher->built_in = blt_index_hash_of_type(type);
	if (hasher->built_in == NULL)
		return false;
	if ((type == TEXTOID || type == NAMEOID || type == BPCHAROID) &&
		OidIsValid(hasher->collation) && !get_collation_isdeterministic(hasher->collation))
	{
		hasher->built_in = NULL;
		hasher->as_text = type;
		hasher->function = default_hash_function(TEXTOID);
	}
	return true;
}

const char *
blt_name_in_hint(const FormData_pg_index *index, int column)
{
	AttrNumber attribute = index->indkey.values[column];

	if (attribute == InvalidAttrNumber)
		return "x";
	return quote_identifier(get_attname(index->indrelid, attribute, false));
}

/* Raises the error for a column whose type has no hash, and suggests what to do instead. */
static void
refuse_type(Oid declared, const char *name)
{
	Oid type = getBaseType(declared);
	const char *hint;

	if (type_is_array(type))
		hint = "Index an immutable function that turns the array into one of text, and use the "
			   "same expression in queries.";
	else if (type_is_range(type) || type_is_multirange(type))
		hint =
			psprintf("Index the expressions (lower(%s)) and (upper(%s)), and use them in queries.",
					 name, name);
	else
		hint = psprintf("Use an operator class that names the type's hash function; the extension "
						"bloomtype_citext has citext's. Or index an expression, such as "
						"(lower(%s::text)), and use the same expression in queries.",
						name);
	ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg("a bloomtype index cannot have a key of type %s", format_type_be(declared)),
			errhint("%s", hint));
}

/* Sets the hasher up for a scalar or an array's elements, or returns false if they have no hash. */
static bool
choose_hash(BltIndexColumn *column, Oid type)
{
	if (column->kind == BLT_COLUMN_ARRAY)
		type = getBaseType(get_element_type(type));

	/* A type hashes as the one whose equality it uses: varchar as text, but citext not. */
	if (use_built_in(&column->hasher,
					 lookup_type_cache(type, TYPECACHE_BTREE_OPFAMILY)->btree_opintype))
		return true;

	/* Arrays compare their elements by the default equality, which the default hash must suit. */
	if (column->kind != BLT_COLUMN_ARRAY || !blt_has_lasting_hash(type))
		return false;
	column->hasher.function = default_hash_function(type);
	return true;
}

BltIndexColumn
blt_resolve_column(const FormData_pg_index *index, int column, Oid declared, Oid collation,
				   Oid family, Oid class_type)
{
	Oid type = getBaseType(declared);
	Oid function = support_function(family, class_type);
	BltIndexColumn resolved = {.has_support_function = OidIsValid(function),
							   .hasher = {.collation = collation, .column = column}};

	if (resolved.has_support_function)
	{
		/* These take any range, and would fail only at the first row of one that has no hash. */
		if ((function == F_HASH_RANGE_EXTENDED || function == F_HASH_MULTIRANGE_EXTENDED) &&
			!blt_has_lasting_hash(type))
			refuse_type(declared, blt_name_in_hint(index, column));
		return resolved;
	}
	resolved.kind = built_in_kind(type);
	if (resolved.kind != BLT_COLUMN_JSONB && !choose_hash(&resolved, type))
		refuse_type(declared, blt_name_in_hint(index, column));
	if (!op_in_opfamily(lookup_type_cache(type, TYPECACHE_EQ_OPR)->eq_opr, family))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("the operator class of index column %d does not serve type %s", column + 1,
					   format_type_be(declared)),
				errhint("Leave the operator class out, or run ALTER EXTENSION bloomtype UPDATE."));
	return resolved;
}

void
blt_hash_as_type(BltIndexColumn *column, Oid family, Oid type)
{
	Oid function = column->has_support_function ? support_function(family, type) : InvalidOid;

	Assert(column->kind == BLT_COLUMN_SCALAR);
	if (OidIsValid(function))
	{
		column->hasher.function = palloc(sizeof(FmgrInfo));
		fmgr_info(function, column->hasher.function);
	}

	/* The argument of a polymorphic operator has the column's own type. */
	else if (!IsPolymorphicType(type) &&
			 (column->has_support_function || !use_built_in(&column->hasher, type)))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("a bloomtype index cannot look up a key of type %s", format_type_be(type)),
				errhint("Give its operator family a support function for that type."));
}

static bool
has_equality(Oid family, Oid type)
{
	return OidIsValid(get_opfamily_member(family, type, type, BLT_STRATEGY_EQUAL));
}

bool
blt_family_has_equality(Oid family)
{
	HeapTuple tuple = SearchSysCache1(OPFAMILYOID, ObjectIdGetDatum(family));
	CatCList *classes;
	bool complete = true;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for operator family %u", family);
	classes = SearchSysCacheList1(
		CLAAMNAMENSP, ObjectIdGetDatum(((Form_pg_opfamily) GETSTRUCT(tuple))->opfmethod));
	for (int i = 0; i < classes->n_members; i++)
	{
		Form_pg_opclass class = (Form_pg_opclass) GETSTRUCT(&classes->members[i]->tuple);

		if (class->opcfamily == family)
			complete &= has_equality(family, class->opcintype);
	}
	ReleaseCatCacheList(classes);
	ReleaseSysCache(tuple);
	return complete;
}

/* A function may take another type of the same layout, as timestamp_hash_extended does. */
static bool
is_extended_hash(Oid function, Oid left, Oid right)
{
	Oid *arguments;
	int count;

	return get_func_signature(function, &arguments, &count) == INT8OID && count == 2 &&
		   !get_func_retset(function) && arguments[1] == INT8OID && left == right &&
		   (IsBinaryCoercible(left, arguments[0]) ||
			(get_typlen(left) == get_typlen(arguments[0]) &&
			 get_typbyval(left) == get_typbyval(arguments[0])));
}

/* Tells whether the built-in hashes are right for an operator: it is one of PostgreSQL's own. */
static bool
suits_built_in_hashes(Form_pg_amop member)
{
	BltColumnKind kind = built_in_kind(member->amoplefttype);

	if (kind != BLT_COLUMN_SCALAR)
		return member->amoprighttype == member->amoplefttype &&
			   blt_serves_strategy(kind, member->amopstrategy);
	return member->amopstrategy == BLT_STRATEGY_EQUAL &&
		   blt_index_hash_of_type(member->amoplefttype) != NULL &&
		   blt_index_hash_of_type(member->amoprighttype) != NULL &&
		   get_op_opfamily_strategy(
			   member->amopopr,
			   lookup_type_cache(member->amoplefttype, TYPECACHE_BTREE_OPFAMILY)->btree_opf) ==
			   BTEqualStrategyNumber;
}

/* Returns what is wrong with an operator of a family, or NULL. */
static const char *
fault_of_operator(Form_pg_amop member)
{
	bool left = OidIsValid(support_function(member->amopfamily, member->amoplefttype));
	bool right = OidIsValid(support_function(member->amopfamily, member->amoprighttype));

	if (member->amoppurpose != AMOP_SEARCH ||
		!check_amop_signature(member->amopopr, BOOLOID, member->amoplefttype,
							  member->amoprighttype))
		return "The index serves only operators that search, and return boolean.";
	if (left != right)
		return "Only one of its two types has a support function.";
	if (left && member->amopstrategy != BLT_STRATEGY_EQUAL)
		return "A type that has a support function has only strategy 1, equality.";
	if (!left && !suits_built_in_hashes(member))
		return "The built-in hashes do not suit it, and its types have no support function.";
	return NULL;
}

static bool
validate_operators(Oid family)
{
	CatCList *members = SearchSysCacheList1(AMOPSTRATEGY, ObjectIdGetDatum(family));
	bool valid = true;

	for (int i = 0; i < members->n_members; i++)
	{
		Form_pg_amop member = (Form_pg_amop) GETSTRUCT(&members->members[i]->tuple);
		const char *fault = fault_of_operator(member);

		if (fault == NULL)
			continue;
		ereport(INFO, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("a bloomtype index cannot serve operator %s as strategy %d",
					   format_operator(member->amopopr), member->amopstrategy),
				errdetail("%s", fault));
		valid = false;
	}
	ReleaseCatCacheList(members);
	return valid;
}

/* Returns whether a support function is sound, after reporting at this level if it is not. */
static bool
validate_function(int level, Oid function, Oid left, Oid right)
{
	if (is_extended_hash(function, left, right) && func_volatile(function) == PROVOLATILE_IMMUTABLE)
		return true;
	ereport(level, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
			errmsg("function %s cannot hash type %s for a bloomtype index",
				   format_procedure(function), format_type_be(left)),
			errdetail("A support function is immutable, takes one type's value and a bigint seed, "
					  "and returns bigint."));
	return false;
}

bool
blt_validate_class(Oid class)
{
	Oid family = get_opclass_family(class);
	Oid type = get_opclass_input_type(class);
	CatCList *functions = SearchSysCacheList1(AMPROCNUM, ObjectIdGetDatum(family));
	bool valid = validate_operators(family);

	for (int i = 0; i < functions->n_members; i++)
	{
		Form_pg_amproc member = (Form_pg_amproc) GETSTRUCT(&functions->members[i]->tuple);

		valid &= validate_function(INFO, member->amproc, member->amproclefttype,
								   member->amprocrighttype);
	}
	ReleaseCatCacheList(functions);
	if (has_equality(family, type))
		return valid;
	ereport(INFO, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
			errmsg("the operator class has no operator of strategy 1 for its type %s",
				   format_type_be(type)));
	return false;
}

/*
 * A function of the wrong signature would crash the server, so it is refused at once. So is one
 * that would replace the built-in hash of a class, whose indexes would then miss their rows.
 */
void
blt_check_new_members(Oid family, Oid class, List *operators, List *functions)
{
	ListCell *cell;

	foreach (cell, functions)
	{
		const OpFamilyMember *member = lfirst(cell);
		Oid type = member->lefttype;

		validate_function(ERROR, member->object, type, member->righttype);
		if (has_equality(family, type) &&
			(built_in_kind(type) != BLT_COLUMN_SCALAR || blt_index_hash_of_type(type) != NULL))
			ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
					errmsg("the operator family uses the built-in hash for type %s",
						   format_type_be(type)),
					errhint("Create a new operator class that names the function."));
	}
}
