# Builds the unit tests (NAME_test) and fuzz targets (NAME_fuzz) of core/ in the current folder.
# scripts/test and scripts/test-cross choose the folder, CC and EXTRA_FLAGS.

root := $(dir $(firstword $(MAKEFILE_LIST)))..
vpath %.c $(root) $(root)/test/unit $(root)/test/fuzz

CPPFLAGS = -I$(root) -DBLT_ASSERT_CHECKING -MMD -MP
CFLAGS = -std=gnu11 -O2 -g -ffp-contract=off -Wall -Wextra -Wno-unused-parameter $(EXTRA_FLAGS) $(COPT)

# core/, and whatever lies beside the tests without being one.
shared := $(filter-out %_test.c %_fuzz.c,$(wildcard $(addprefix $(root)/,core/*.c core/*/*.c test/unit/*.c)))
objects = $(patsubst $(root)/%.c,%.o,$(1))

%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE.c) $< -o $@

%_test: %_test.o $(call objects,$(shared))
	$(CC) $(CFLAGS) $^ -lm -o $@

%_fuzz: %_fuzz.o $(call objects,$(shared) $(filter-out %_fuzz.c,$(wildcard $(root)/test/fuzz/*.c)))
	$(CC) $(CFLAGS) -fsanitize=fuzzer $^ -lm -o $@

.SECONDARY:
-include $(wildcard *.d */*.d */*/*.d)
