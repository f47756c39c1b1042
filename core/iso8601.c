/* Parses the forms of ISO 8601 that PostgreSQL reads alike under every setting. */
#include "core/iso8601.h"

typedef struct Cursor
{
	const char *at;
	const char *end;
} Cursor;

/* Takes one character, if it is one of these. */
static bool
take_one_of(Cursor *cursor, const char *characters)
{
	bool taken =
		cursor->at < cursor->end && *cursor->at != '\0' && strchr(characters, *cursor->at) != NULL;

	cursor->at += taken;
	return taken;
}

static size_t
take_all_of(Cursor *cursor, const char *characters)
{
	size_t count = 0;

	while (take_one_of(cursor, characters))
		count++;
	return count;
}

static size_t
take_digits(Cursor *cursor)
{
	return take_all_of(cursor, "0123456789");
}

static size_t
take_spaces(Cursor *cursor)
{
	return take_all_of(cursor, " \t\r\n");
}

/* Takes a word of lower-case letters, written in either case. */
static bool
take_word(Cursor *cursor, const char *word)
{
	size_t length = strlen(word);

	if ((size_t) (cursor->end - cursor->at) < length)
		return false;
	for (size_t i = 0; i < length; i++)
		if ((cursor->at[i] | 0x20) != word[i])
			return false;
	cursor->at += length;
	return true;
}

static bool
take_short_number(Cursor *cursor)
{
	size_t digits = take_digits(cursor);

	return digits == 1 || digits == 2;
}

/* YYYY-MM-DD or YYYYMMDD. A first field of four digits is a year under every DateStyle. */
static bool
take_date(Cursor *cursor)
{
	size_t digits = take_digits(cursor);

	if (!take_one_of(cursor, "-"))
		return digits == 8;
	return digits >= 4 && take_short_number(cursor) && take_one_of(cursor, "-") &&
		   take_short_number(cursor);
}

/* HH:MM[:SS[.F]], or HHMM[SS[.F]]. */
static bool
take_time(Cursor *cursor)
{
	size_t digits = take_digits(cursor);

	if (digits == 1 || digits == 2)
	{
		if (!take_one_of(cursor, ":") || take_digits(cursor) != 2)
			return false;
		if (!take_one_of(cursor, ":"))
			return true;
		if (take_digits(cursor) != 2)
			return false;
	}
	else if (digits != 6)
		return digits == 4;
	return !take_one_of(cursor, ".") || take_digits(cursor) > 0;
}

/* What follows the sign: HH[:MM[:SS]], or HHMM. */
static bool
take_offset(Cursor *cursor)
{
	size_t digits = take_digits(cursor);

	if (digits != 1 && digits != 2)
		return digits == 4;
	for (int field = 0; field < 2 && take_one_of(cursor, ":"); field++)
		if (take_digits(cursor) != 2)
			return false;
	return true;
}

static bool
take_date_and_time(Cursor *cursor, const char *text, BltIsoForm *form)
{
	Cursor ahead;

	if (!take_date(cursor))
		return false;
	ahead = *cursor;
	if (take_one_of(cursor, "Tt") || (take_spaces(&ahead) > 0 && take_digits(&ahead) > 0))
	{
		take_spaces(cursor);
		if (!take_time(cursor))
			return false;
	}
	else if (take_spaces(cursor) == 0)
		return true;

	take_spaces(cursor);
	if (take_one_of(cursor, "Zz"))
	{
		form->zulu_at = (size_t) (cursor->at - 1 - text);
		form->absolute = true;
	}
	else if (take_one_of(cursor, "+-"))
	{
		form->absolute = true;
		if (!take_offset(cursor))
			return false;
	}
	take_spaces(cursor);
	take_word(cursor, "bc");
	return true;
}

BltIsoForm
blt_iso8601_form(const char *text, size_t length)
{
	Cursor cursor = {text, text + length};
	BltIsoForm form = {false, false, 0};
	bool has_sign;

	take_spaces(&cursor);
	has_sign = take_one_of(&cursor, "-");
	if (take_word(&cursor, "infinity"))
		form.valid = form.absolute = true;
	else
		form.valid = !has_sign && take_date_and_time(&cursor, text, &form);
	take_spaces(&cursor);
	form.valid = form.valid && cursor.at == cursor.end;
	return form;
}
