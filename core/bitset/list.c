/* Parses a set written as a list, and gives each item to the caller. list.h has the grammar. */
#include "core/bitset/list.h"

#define ONE_DIMENSION "An array's text must have one dimension"

/* Functions that return a bool give false once they have recorded a fault. */
typedef struct Parser
{
	const char *text;
	size_t at;
	uint64_t items;
	bool has_member;
	bool is_padded; /* the first member has a leading zero */
	BltListFault fault;
	BltRangeSink sink;
	void *context;
} Parser;

static bool
fail(Parser *parser, size_t offset, const char *sentence)
{
	parser->fault.sentence = sentence;
	parser->fault.offset = offset;
	return false;
}

static void
advance(Parser *parser)
{
	if (++parser->at % BLT_YIELD_BYTES == 0)
		blt_yield();
}

static char
peek(const Parser *parser)
{
	return parser->text[parser->at];
}

static bool
is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static void
skip_space(Parser *parser)
{
	while (peek(parser) == ' ' || (peek(parser) >= '\t' && peek(parser) <= '\r'))
		advance(parser);
}

/* Takes a lower-case token, in either case, if it comes next. This is no fault if it does not. */
static bool
take(Parser *parser, const char *token)
{
	size_t length = 0;

	skip_space(parser);
	for (; token[length] != '\0'; length++)
	{
		char c = parser->text[parser->at + length];

		if ((c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) != token[length])
			return false;
	}
	while (length-- > 0)
		advance(parser);
	return true;
}

static bool
parse_integer(Parser *parser, int64_t *number, const char *if_missing)
{
	size_t start;
	bool negative;
	uint64_t magnitude = 0;

	skip_space(parser);
	start = parser->at;
	negative = peek(parser) == '-';
	if (negative || peek(parser) == '+')
		advance(parser);
	if (!is_digit(peek(parser)))
		return fail(parser, start, if_missing);

	for (; is_digit(peek(parser)); advance(parser))
	{
		uint64_t digit = peek(parser) - '0';

		if (magnitude > ((uint64_t) INT64_MAX + negative - digit) / 10)
		{
			parser->fault.kind = BLT_LIST_OUT_OF_RANGE;
			return fail(parser, start, "A member must fit in a bigint");
		}
		magnitude = magnitude * 10 + digit;
	}
	if (peek(parser) == '.' && is_digit(parser->text[parser->at + 1]))
		return fail(parser, start, "A member must be an integer, with no decimal point");
	*number = (int64_t) (negative ? -magnitude : magnitude);
	return true;
}

/* Notes how the first member is written. Its text is a sound integer. */
static void
note_first_member(Parser *parser, const char *text)
{
	const char *digits = is_digit(text[0]) ? text : text + 1;

	parser->has_member = true;
	parser->is_padded = digits[0] == '0' && is_digit(digits[1]);
}

/* Fails if a comma comes next, and a group of thousands that would not pass for a member. */
static bool
check_for_thousands(Parser *parser)
{
	const char *next = parser->text + parser->at;

	if (next[0] != ',' || next[1] != '0' || !is_digit(next[2]) || !is_digit(next[3]) ||
		is_digit(next[4]) || !parser->has_member || parser->is_padded)
		return true;
	parser->fault.kind = BLT_LIST_THOUSANDS;
	return fail(parser, parser->at, "A comma separates members, so a number cannot hold one");
}

static bool
parse_range(Parser *parser, const char *if_missing)
{
	size_t start;
	int64_t low = 0;
	int64_t high;

	skip_space(parser);
	start = parser->at;
	if (!parse_integer(parser, &low, if_missing))
		return false;
	if (!parser->has_member)
		note_first_member(parser, parser->text + start);
	high = low;
	if (take(parser, "..") && !parse_integer(parser, &high, "Expected an integer to end the range"))
		return false;
	skip_space(parser);
	/* This comes first, since the end of "1,500..2,000" would seem to lie before its start. */
	if (!check_for_thousands(parser))
		return false;
	if (high < low)
		return fail(parser, start, "A range must not end before it begins");
	parser->sink(parser->context, low, high);
	return true;
}

static bool
parse_item(Parser *parser)
{
	const char *quote = take(parser, "\"") ? "\"" : take(parser, "'") ? "'" : NULL;

	parser->items++;
	if (quote == NULL && peek(parser) == '{')
		return fail(parser, parser->at, ONE_DIMENSION);
	if (quote == NULL && take(parser, "null"))
		return true;
	if (!parse_range(parser, "Expected an integer"))
		return false;
	return quote == NULL || take(parser, quote) ||
		   fail(parser, parser->at, "Expected a closing quote");
}

static bool
parse_items(Parser *parser)
{
	if (take(parser, "}"))
		return true;
	do
	{
		if (!parse_item(parser))
			return false;
		skip_space(parser);
		if (!check_for_thousands(parser))
			return false;
	} while (take(parser, ","));
	return take(parser, "}") || fail(parser, parser->at, "Expected \",\", \"..\" or \"}\"");
}

/* Parses an array's text from after its "[", which stands at "start". */
static bool
parse_with_bounds(Parser *parser, size_t start)
{
	int64_t lower = 1;
	int64_t upper = 0;
	bool has_bounds = parse_integer(parser, &upper, "");

	if (has_bounds && take(parser, ":"))
	{
		lower = upper;
		has_bounds = parse_integer(parser, &upper, "");
	}
	has_bounds = has_bounds && take(parser, "]");
	if (has_bounds && take(parser, "["))
		return fail(parser, start, ONE_DIMENSION);
	if (!has_bounds || !take(parser, "="))
	{
		parser->fault.kind = BLT_LIST_MALFORMED;
		return fail(parser, start, "A list stands in braces, not in brackets");
	}
	if (!take(parser, "{"))
		return fail(parser, parser->at, "Expected \"{\"");
	if (!parse_items(parser))
		return false;
	if (upper < lower || parser->items == 0 ||
		(uint64_t) upper - (uint64_t) lower != parser->items - 1)
		return fail(parser, start, "The array's bounds do not match its number of elements");
	return true;
}

static bool
parse_end(Parser *parser, const char *if_more)
{
	skip_space(parser);
	return peek(parser) == '\0' || fail(parser, parser->at, if_more);
}

static bool
parse_list(Parser *parser)
{
	const char *after_brace = "Expected nothing after \"}\"";

	if (take(parser, "["))
		return parse_with_bounds(parser, parser->at - 1) && parse_end(parser, after_brace);
	if (take(parser, "{"))
		return parse_items(parser) && parse_end(parser, after_brace);
	return parse_range(parser, "Expected \"{\" or an integer") &&
		   parse_end(parser, "Expected nothing more of a list without braces");
}

BltListFault
blt_parse_list(const char *text, BltRangeSink sink, void *context)
{
	Parser parser = {.text = text, .sink = sink, .context = context};

	parse_list(&parser);
	return parser.fault;
}
