/*
 * The conditions are only ever deparsed, and the other server parses them anew. So they need be
 * right only as SQL, and such that postgres_fdw will send them.
 */
#include "postgres.h"

#include "planner/foreign/conditions.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/stratnum.h"
#include "access/table.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_extension.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "parser/parse_coerce.h"
#include "parser/parse_collate.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "planner/runtime/equalities.h"

/* The types whose equality, and whose text as we write it, are the same on every server. */
static const struct
{
	Oid type;
	bool has_range; /* so is their order */
	bool has_bloom; /* every release of bloomtype takes them as keys */
} sent_types[] = {
	{INT2OID, true, true},		{INT4OID, true, true},		  {INT8OID, true, true},
	{NUMERICOID, true, true},	{UUIDOID, true, true},		  {DATEOID, true, true},
	{TIMESTAMPOID, true, true}, {TIMESTAMPTZOID, true, true}, {TIMEOID, true, false},
	{TEXTOID, false, true},		{BPCHAROID, false, true},	  {BYTEAOID, false, true},
};

static Oid
schema_of_extension(void)
{
	Relation catalog = table_open(ExtensionRelationId, AccessShareLock);
	Oid schema = InvalidOid;
	ScanKeyData name;
	SysScanDesc scan;
	HeapTuple row;

	ScanKeyInit(&name, Anum_pg_extension_extname, BTEqualStrategyNumber, F_NAMEEQ,
				CStringGetDatum("bloomtype"));
	scan = systable_beginscan(catalog, ExtensionNameIndexId, true, NULL, 1, &name);
	if (HeapTupleIsValid(row = systable_getnext(scan)))
		schema = ((Form_pg_extension) GETSTRUCT(row))->extnamespace;
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return schema;
}

BltBloomObjects
blt_find_bloom_objects(void)
{
	const Datum schema = ObjectIdGetDatum(schema_of_extension());
	BltBloomObjects bloom;
	bool is_varlena;

	bloom.type = GetSysCacheOid2(TYPENAMENSP, Anum_pg_type_oid, CStringGetDatum("bloom"), schema);
	bloom.contains =
		GetSysCacheOid4(OPERNAMENSP, Anum_pg_operator_oid, CStringGetDatum("@>"),
						ObjectIdGetDatum(bloom.type), ObjectIdGetDatum(ANYCOMPATIBLEOID), schema);
	if (!OidIsValid(bloom.contains))
		return (BltBloomObjects){InvalidOid};
	getTypeOutputInfo(bloom.type, &bloom.output, &is_varlena);
	return bloom;
}

static Oid
operator_of(Oid type, StrategyNumber strategy)
{
	return get_opfamily_member(lookup_type_cache(type, TYPECACHE_BTREE_OPFAMILY)->btree_opf, type,
							   type, (int16) strategy);
}

/*
 * Under a deterministic collation only the same text is equal, which any collation over there finds
 * equal too. A Bloom filter hashes text as UTF-8, and the other server is sure to arrive at our
 * bytes only if that is what it sends us.
 */
void
blt_find_sent_forms(const BltKey *key, const BltBloomObjects *bloom, BltSending *sending)
{
	const Oid declared = getBaseType(linitial_node(Var, key->expressions)->vartype);
	const Oid type = declared == VARCHAROID ? TEXTOID : declared;
	const Oid collation = linitial_oid(key->collations);

	if (OidIsValid(collation) && !get_collation_isdeterministic(collation))
		return;
	for (size_t i = 0; i < lengthof(sent_types); i++)
	{
		if (sent_types[i].type != type ||
			blt_operator_for_values(key, 0) != operator_of(type, BTEqualStrategyNumber))
			continue;
		sending->type = type;
		sending->has_range = sent_types[i].has_range;
		if (sent_types[i].has_bloom &&
			(!type_is_collatable(type) || GetDatabaseEncoding() == PG_UTF8))
			sending->bloom_output = bloom->output;
	}
}

/* A numeric's type modifier has the scale in its last 11 bits, with a sign. */
static int32
scale_of_numeric(int32 modifier)
{
	return (((modifier - VARHDRSZ) & 0x7ff) ^ 1024) - 1024;
}

/*
 * Returns the column as it will be once it has arrived, which is rounded or cut to its type
 * modifier. If the other server's column has that modifier too, its parser drops the cast, and its
 * indexes serve. A cast of a numeric could overflow, though. One of a character(n) would cut only
 * padding.
 */
static Expr *
column_on_arrival(const Var *column, Index table)
{
	int32 modifier = column->vartypmod;
	const Oid type = getBaseTypeAndTypmod(column->vartype, &modifier);
	Node *value =
		(Node *) makeVar((int) table, column->varattno, type, -1, get_typcollation(type), 0);

	if (modifier < 0 || type == BPCHAROID)
		return (Expr *) value;
	if (type != NUMERICOID)
		return (Expr *) coerce_to_target_type(NULL, value, type, type, modifier, COERCION_EXPLICIT,
											  COERCE_EXPLICIT_CAST, -1);
	return (Expr *) makeFuncExpr(
		F_ROUND_NUMERIC_INT4, NUMERICOID,
		list_make2(value, makeConst(INT4OID, -1, InvalidOid, sizeof(int32),
									Int32GetDatum(scale_of_numeric(modifier)), false, true)),
		InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL);
}

/*
 * A probe refuses a nondeterministic collation, which the column may have over there, and
 * postgres_fdw sends no COLLATE. But a name has the collation "C". So with an empty one appended,
 * the text has that collation, or none if the column has its own.
 */
static Expr *
without_collation(Expr *text)
{
	Const *empty = makeConst(NAMEOID, -1, DEFAULT_COLLATION_OID, NAMEDATALEN,
							 DirectFunctionCall1(namein, CStringGetDatum("")), false, false);

	return (Expr *) makeFuncExpr(F_TEXTCAT, TEXTOID, list_make2(text, empty), InvalidOid,
								 InvalidOid, COERCE_EXPLICIT_CALL);
}

static Expr *
make_param(const BltSending *sending, BltSentParam which, Oid type)
{
	return (Expr *) blt_make_key_param((Node *) makeNullConst(type, -1, InvalidOid),
									   sending->first_param + (int) which);
}

/* The other server plans with the parameter's value, so one side of the OR is all that it keeps. */
static Expr *
unless_null(Expr *param, Expr *test)
{
	NullTest *is_null = makeNode(NullTest);
	Expr *condition = make_orclause(list_make2(is_null, test));

	is_null->arg = param;
	is_null->nulltesttype = IS_NULL;
	assign_expr_collations(NULL, (Node *) condition);
	return condition;
}

static Expr *
make_comparison(Oid operator_id, Expr *left, Expr *right)
{
	return make_opclause(operator_id, BOOLOID, false, left, right, InvalidOid, InvalidOid);
}

List *
blt_sent_conditions(const BltKey *key, Index table, const BltSending *sending)
{
	const Oid type = sending->type;
	Expr *column = column_on_arrival(linitial_node(Var, key->expressions), table);
	Expr *param = make_param(sending, BLT_SENT_LIST, get_array_type(type));
	ScalarArrayOpExpr *is_listed = makeNode(ScalarArrayOpExpr);
	List *conditions;

	is_listed->opno = operator_of(type, BTEqualStrategyNumber);
	is_listed->useOr = true;
	is_listed->args = list_make2(column, param);
	conditions = list_make1(unless_null(param, (Expr *) is_listed));
	for (int end = 0; end < 2 && sending->has_range; end++)
	{
		const Oid compare =
			operator_of(type, end ? BTLessEqualStrategyNumber : BTGreaterEqualStrategyNumber);

		param = make_param(sending, end ? BLT_SENT_GREATEST : BLT_SENT_LEAST, type);
		conditions =
			lappend(conditions, unless_null(param, make_comparison(compare, column, param)));
	}
	return conditions;
}

Expr *
blt_sent_probe(const BltKey *key, Index table, const BltBloomObjects *bloom,
			   const BltSending *sending)
{
	Expr *column = column_on_arrival(linitial_node(Var, key->expressions), table);
	Expr *param = make_param(sending, BLT_SENT_BLOOM, bloom->type);

	if (type_is_collatable(sending->type))
		column = without_collation(column);
	return unless_null(param, make_comparison(bloom->contains, param, column));
}
