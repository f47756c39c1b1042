/* Any bytes as a date or time, against the same grammar as a regular expression. */
#include <regex.h>
#include <stdlib.h>

#include "core/iso8601.h"
#include "test/unit/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#define SPACE "[ \t\r\n]"
#define DATE "([0-9]{4,}-[0-9]{1,2}-[0-9]{1,2}|[0-9]{8})"
#define FRACTION "(\\.[0-9]+)?"
#define TIME "([0-9]{1,2}:[0-9]{2}(:[0-9]{2}" FRACTION ")?|[0-9]{4}|[0-9]{6}" FRACTION ")"
#define DATE_AND_TIME DATE "(t" SPACE "*|" SPACE "+)" TIME
#define ZONE "(z|[+-]([0-9]{1,2}(:[0-9]{2}){0,2}|[0-9]{4}))"
#define BEFORE_ZONE "(" DATE_AND_TIME "|" DATE SPACE ")" SPACE "*"
#define WHOLE(forms) "^" SPACE "*(" forms ")" SPACE "*$"

static bool
matches(const regex_t *pattern, const char *text, size_t length)
{
	return strlen(text) == length && regexec(pattern, text, 0, NULL, 0) == 0;
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	static regex_t local;
	static regex_t absolute;
	static bool compiled = false;
	BltIsoForm form = blt_iso8601_form((const char *) bytes, size);
	char *text = memcpy(calloc(size + 1, 1), bytes, size);

	if (!compiled)
	{
		const int flags = REG_EXTENDED | REG_ICASE | REG_NOSUB;

		CHECK(regcomp(&local, WHOLE(DATE "|" BEFORE_ZONE "(bc)?"), flags) == 0);
		CHECK(regcomp(&absolute, WHOLE("-?infinity|" BEFORE_ZONE ZONE SPACE "*(bc)?"), flags) == 0);
		compiled = true;
	}
	CHECK((form.valid && !form.absolute) == matches(&local, text, size));
	CHECK((form.valid && form.absolute) == matches(&absolute, text, size));
	CHECK(!form.valid || form.zulu_at == strcspn(text, "Zz") % size);
	free(text);
	return 0;
}
