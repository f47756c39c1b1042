/* Which spellings of dates and times are safe from the server's settings. */
#include "core/iso8601.h"
#include "test/unit/filter_support.h"

/* clang-format off */
static const char *const local[] = {
	"2024-02-29", "20240229", "2024-2-9", "0001-01-01", "294276-12-31", " \t2024-02-29\r\n",
	"0044-03-15 BC", "2024-02-29 13:05", "2024-02-29T13:05:59", "2024-02-29t3:05:59.123456",
	"20240229T1305", "20240229T130559.5", "0044-03-15 13:05:00 bc",
};

static const char *const with_offset[] = {
	"2024-02-29 13:05+01", "2024-02-29T13:05:59-0330", "2024-02-29 13:05:59.5 +5:45",
	"1800-01-01 00:00:00-04:56:02", "0044-03-15 13:05:00+00 BC", "20240229T1305-08",
	"2024-02-29 +01", "infinity", "-infinity", " Infinity ",
};

static const char *const refused[] = {
	/* The order of the fields would follow DateStyle. */
	"02-03-2024", "02/03/2024", "24-02-03", "024-02-03", "2024/02/03", "2024.02.03", "240203",
	"Feb 3 2024", "2024-Feb-03", "2024-034", "2024034", "J2460344",
	/* The meaning would follow the clock, or the zone's definitions. */
	"now", "today", "tomorrow", "epoch", "2024-02-29 allballs", "2024-02-29 13:05 EST",
	"2024-02-29 13:05 UTC", "2024-02-29 13:05 Europe/Paris", "2024-02-29 13:05 zulu",
	"2024-02-29 13:05+01 DST", "2024-02-29 1:05 PM",
	/* Incomplete, or with something left over. */
	"", " ", "-", "2024", "2024-02", "2024-02-", "2024-002-29", "2024-02-290", "-2024-02-29",
	"2024-02-29T", "2024-02-29 13", "2024-02-29 13:", "2024-02-29 13:5", "2024-02-29 13:05:",
	"2024-02-29 13:05.5", "2024-02-29 13:05:59.", "2024-02-29 13055", "2024-02-29 13:05+",
	"2024-02-29 13:05+013", "2024-02-29 13:05+01:", "2024-02-29 13:05Z+01", "2024-02-29-05",
	"2024-02-29 B", "13:05", "infinit", "infinity BC", "+infinity", "--infinity",
};
/* clang-format on */

/* From an exact allocation with no terminator, so that ASan sees a read past the end. */
static BltIsoForm
form_of(const char *text, size_t length)
{
	char *exact = memcpy(malloc(length + (length == 0)), text, length);
	BltIsoForm form = blt_iso8601_form(exact, length);

	free(exact);
	return form;
}

static void
check_forms(const char *const *texts, size_t count, bool valid, bool absolute)
{
	for (size_t i = 0; i < count; i++)
	{
		BltIsoForm form = form_of(texts[i], strlen(texts[i]));

		CHECK(form.valid == valid);
		CHECK(!valid || (form.absolute == absolute && form.zulu_at == 0));
	}
}

static void
iso_forms_are_taken(void)
{
	check_forms(local, LENGTH(local), true, false);
	check_forms(with_offset, LENGTH(with_offset), true, true);
}

static void
other_forms_are_refused(void)
{
	check_forms(refused, LENGTH(refused), false, false);
	CHECK(!form_of("2024-02-29\0", 11).valid);
}

static void
a_z_is_found(void)
{
	const char *const texts[] = {"2024-02-29T13:05Z", " 20240229 130559.5 z ", "0044-03-15 Z BC"};

	for (size_t i = 0; i < LENGTH(texts); i++)
	{
		BltIsoForm form = form_of(texts[i], strlen(texts[i]));

		CHECK(form.valid && form.absolute && form.zulu_at == strcspn(texts[i], "Zz"));
	}
}

static void
only_the_given_length_is_read(void)
{
	const char *text = "2024-02-29T13:05:59.5+01:30 BC";
	const char *valid_at = "........yy.....y..y.y.yy..yy.y";

	for (size_t length = 1; length <= strlen(text); length++)
		CHECK(form_of(text, length).valid == (valid_at[length - 1] == 'y'));
}

int
main(void)
{
	RUN(iso_forms_are_taken);
	RUN(other_forms_are_refused);
	RUN(a_z_is_found);
	RUN(only_the_given_length_is_read);
	return finish_tests();
}
