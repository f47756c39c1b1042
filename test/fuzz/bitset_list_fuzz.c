/* Any text as a list of ids. What the parser makes of it is checked against the C library. */
#include <errno.h>
#include <regex.h>
#include <stdlib.h>

#include "core/bitset/list.h"
#include "test/unit/bitset_model.h"
#include "test/unit/support.h"

#define SPACE "[ \t-\r]*"
#define INTEGER SPACE "[-+]?[0-9]+" SPACE
#define RANGE INTEGER "(\\.\\." INTEGER ")?"
#define ITEM "(" RANGE "|" SPACE "(\"" RANGE "\"|'" RANGE "'|null)" SPACE ")"
#define BOUNDS SPACE "\\[(" INTEGER ":)?" INTEGER "]" SPACE "="
#define BRACES SPACE "\\{(" SPACE "|" ITEM "(," ITEM ")*)\\}" SPACE

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

typedef enum Pattern
{
	LIST,
	THOUSANDS,
	PADDED,
	PATTERNS
} Pattern;

static bool
matches(Pattern pattern, const char *text)
{
	static const char *const sources[] = {
		[LIST] = "^(" RANGE "|(" BOUNDS ")?" BRACES ")$",
		[THOUSANDS] = ",0[0-9][0-9]([^0-9]|$)",
		[PADDED] = "^[^0-9]*0[0-9]",
	};
	static regex_t compiled[PATTERNS];
	static bool is_compiled[PATTERNS];

	if (!is_compiled[pattern])
		CHECK(!regcomp(&compiled[pattern], sources[pattern], REG_EXTENDED | REG_ICASE | REG_NOSUB));
	is_compiled[pattern] = true;
	return regexec(&compiled[pattern], text, 0, NULL, 0) == 0;
}

/* For text that fits the grammar, and has bounds. */
static bool
bounds_match(const char *text, const char *braces)
{
	const char *colon = strchr(text, ':');
	const char *first = strchr(text, '[') + 1;
	__int128 elements = strpbrk(braces, "0123456789nN") != NULL;
	__int128 span;

	for (; *braces != '\0'; braces++)
		elements += *braces == ',';
	errno = 0;
	span = colon == NULL ? strtoll(first, NULL, 10)
						 : (__int128) strtoll(colon + 1, NULL, 10) - strtoll(first, NULL, 10) + 1;
	return errno == 0 && elements > 0 && span == elements;
}

/* For text that fits the grammar. Returns false at a number too large or a range reversed. */
static bool
read_with_strtoll(char *text, Model *model)
{
	errno = 0;
	while ((text = strpbrk(text, "+-0123456789")) != NULL)
	{
		int64_t low = strtoll(text, &text, 10);
		int64_t high;

		text += strspn(text, " \t\n\v\f\r");
		high = *text == '.' ? strtoll(text + 2, &text, 10) : low;
		if (errno != 0 || high < low)
			return false;
		model_add(model, low, high);
	}
	return true;
}

static bool
read_as_specified(char *text, Model *model)
{
	char *equals = strchr(text, '=');
	char *members = equals != NULL ? equals + 1 : text;

	return matches(LIST, text) && (equals == NULL || bounds_match(text, members)) &&
		   (!matches(THOUSANDS, members) || matches(PADDED, members)) &&
		   read_with_strtoll(members, model);
}

static void
record(void *model, int64_t low, int64_t high)
{
	model_add(model, low, high);
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	char *text = strndup((const char *) bytes, size);
	Model parsed = {0};
	Model expected = {0};
	BltListFault fault = blt_parse_list(text, record, &parsed);

	CHECK((fault.sentence == NULL) == read_as_specified(text, &expected));
	CHECK(fault.offset <= strlen(text));
	for (size_t i = 0; i < fault.offset; i++)
		CHECK((text[i] & 0x80) == 0);
	if (fault.sentence == NULL)
	{
		CHECK(parsed.count == expected.count);
		CHECK(parsed.count == 0 ||
			  memcmp(parsed.ranges, expected.ranges, parsed.count * sizeof(ModelRange)) == 0);
	}
	free(text);
	free(parsed.ranges);
	free(expected.ranges);
	return 0;
}
