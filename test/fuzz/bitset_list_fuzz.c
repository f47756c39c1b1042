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
#define LIST "^(" RANGE "|" SPACE "\\{(" SPACE "|" ITEM "(," ITEM ")*)\\}" SPACE ")$"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static bool
fits_grammar(const char *text)
{
	static regex_t grammar;
	static bool compiled = false;

	if (!compiled)
		CHECK(regcomp(&grammar, LIST, REG_EXTENDED | REG_ICASE | REG_NOSUB) == 0);
	compiled = true;
	return regexec(&grammar, text, 0, NULL, 0) == 0;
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

	CHECK((fault.sentence == NULL) == (fits_grammar(text) && read_with_strtoll(text, &expected)));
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
