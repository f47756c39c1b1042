/* Reads a text key as a literal of the filter's family, in a way that no setting can change. */
#include "postgres.h"

#include "keys/literal.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/fmgrprotos.h"

#include "core/iso8601.h"
#include "keys/names.h"

static const struct
{
	Oid type;
	PGFunction input;
	const char *iso_example; /* for the kinds whose other spellings depend on settings */
} literals[BLT_KIND_COUNT] = {
	[BLT_KIND_NUMBER] = {NUMERICOID, numeric_in, NULL},
	[BLT_KIND_INT32] = {NUMERICOID, numeric_in, NULL},
	[BLT_KIND_CHAR] = {BPCHAROID, bpcharin, NULL},
	[BLT_KIND_REAL] = {FLOAT4OID, float4in, NULL},
	[BLT_KIND_DOUBLE] = {FLOAT8OID, float8in, NULL},
	[BLT_KIND_UUID] = {UUIDOID, uuid_in, NULL},
	[BLT_KIND_INET] = {INETOID, inet_in, NULL},
	[BLT_KIND_MACADDR] = {MACADDROID, macaddr_in, NULL},
	[BLT_KIND_BOOLEAN] = {BOOLOID, boolin, NULL},
	[BLT_KIND_DATE] = {DATEOID, date_in, "2024-03-01"},
	[BLT_KIND_TIMESTAMP] = {TIMESTAMPOID, timestamp_in, "2024-03-01 12:30:00"},
	[BLT_KIND_TIMESTAMPTZ] = {TIMESTAMPTZOID, timestamptz_in, "2024-03-01 12:30:00+00"},
	[BLT_KIND_TIME] = {TIMEOID, time_in, "12:30:00"},
	[BLT_KIND_INTERVAL] = {INTERVALOID, interval_in, NULL},
	[BLT_KIND_OID] = {OIDOID, oidin, NULL},
};

static const char *
checked_iso_form(const char *text, BltKind kind)
{
	/* A time of day has the forms that it has after a date. */
	const char *date = kind == BLT_KIND_TIME ? "2000-01-01T" : "";
	const char *whole = kind == BLT_KIND_TIME ? psprintf("%s%s", date, text) : text;
	BltIsoForm form = blt_iso8601_form(whole, strlen(whole));

	if (!form.valid || (kind == BLT_KIND_TIMESTAMPTZ && !form.absolute))
		ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
				form.valid ? errmsg("key \"%s\" has no time zone offset", text)
						   : errmsg("key \"%s\" is not in ISO 8601 form", text),
				errdetail("Its meaning could depend on the session's settings."),
				errhint("Write it like '%s', or cast it to %s.", literals[kind].iso_example,
						blt_kind_name(kind)));

	/* The server looks "Z" up in timezone_abbreviations. */
	if (form.zulu_at > 0)
		return psprintf("%.*s+00%s", (int) (form.zulu_at - strlen(date)), text,
						whole + form.zulu_at + 1);
	return text;
}

static Datum
read_as(const char *text, BltKind kind)
{
	return DirectFunctionCall3(literals[kind].input, CStringGetDatum(text),
							   ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));
}

static Datum
read_interval_in_style(const char *text, int style)
{
	int session_style = IntervalStyle;
	volatile Datum span;

	PG_TRY();
	{
		IntervalStyle = style;
		span = read_as(text, BLT_KIND_INTERVAL);
	}
	PG_FINALLY();
	{
		IntervalStyle = session_style;
	}
	PG_END_TRY();
	return span;
}

/* Under the style sql_standard alone, a leading minus sign can apply to every field. */
static void
check_interval_signs(const char *text)
{
	if (strchr(text, '-') != NULL &&
		!DatumGetBool(DirectFunctionCall2(interval_eq,
										  read_interval_in_style(text, INTSTYLE_POSTGRES),
										  read_interval_in_style(text, INTSTYLE_SQL_STANDARD))))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
			errmsg("key \"%s\" has a minus sign that may or may not apply to every field", text),
			errdetail("Its meaning depends on IntervalStyle."),
			errhint("Give each field a sign, like '-1 day +02:00', or cast it to interval."));
}

typedef struct Conversion
{
	const char *text;
	BltKind kind;
} Conversion;

static void
explain_conversion(void *argument)
{
	const Conversion *conversion = argument;

	errcontext("while reading a text key for a filter of %s keys", blt_kind_name(conversion->kind));

	/* Drivers send an untyped array as one text. */
	if (conversion->text[0] == '{' && geterrcode() == ERRCODE_INVALID_TEXT_REPRESENTATION)
		errhint("If the key is an array, write f @> ALL (array), or ANY for some, or use a "
				"function that takes an array of keys.");
}

Datum
blt_read_literal(const char *text, BltKind kind, Oid *type)
{
	Conversion conversion = {text, kind};
	ErrorContextCallback context = {error_context_stack, explain_conversion, &conversion};
	Datum key;

	Assert(literals[kind].input != NULL);
	error_context_stack = &context;
	if (literals[kind].iso_example != NULL)
		text = checked_iso_form(text, kind);
	else if (kind == BLT_KIND_INTERVAL)
		check_interval_signs(text);
	key = read_as(text, kind);
	error_context_stack = context.previous;
	*type = literals[kind].type;
	return key;
}
