/* Parses a set written as a list, and gives each item to the caller. list.h has the grammar. */
#include "core/bitset/list.h"

/* Functions that return a bool give false once they have recorded a fault. */
typedef struct Parser
{
	const char *text;
	size_t at;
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
			parser->fault.out_of_range = true;
			return fail(parser, start, "A member must fit in a bigint");
		}
		magnitude = magnitude * 10 + digit;
	}
	if (peek(parser) == '.' && is_digit(parser->text[parser->at + 1]))
		return fail(parser, start, "A member must be an integer, with no decimal point");
	*number = (int64_t) (negative ? -magnitude : magnitude);
	return true;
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
	high = low;
	if (take(parser, "..") && !parse_integer(parser, &high, "Expected an integer to end the range"))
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
	} while (take(parser, ","));
	return take(parser, "}") || fail(parser, parser->at, "Expected \",\", \"..\" or \"}\"");
}

BltListFault
blt_parse_list(const char *text, BltRangeSink sink, void *context)
{
	Parser parser = {.text = text, .sink = sink, .context = context};
	bool braced = take(&parser, "{");

	if (braced ? parse_items(&parser) : parse_range(&parser, "Expected \"{\" or an integer"))
	{
		skip_space(&parser);
		if (peek(&parser) != '\0')
			fail(&parser, parser.at,
				 braced ? "Expected nothing after \"}\""
						: "Expected nothing more of a list without braces");
	}
	return parser.fault;
}
