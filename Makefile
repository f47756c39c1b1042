EXTENSION = bloomtype bloomtype_citext
RELEASES = 0.1.0 0.2.0 0.3.0
EXTVERSION = $(lastword $(RELEASES))

# Wildcards are relative to this file, so that "make -f" builds in another folder.
here := $(dir $(firstword $(MAKEFILE_LIST)))
sources = $(sort $(patsubst $(here)%,%,$(wildcard $(addprefix $(here),$(1)))))

FOLDERS = functions planner planner/* executor executor/* sliced index filter storage keys compat core core/*
code = $(call sources,*.$(1) $(FOLDERS:%=%/*.$(1)))

MODULE_big = bloomtype
OBJS = $(patsubst %.c,%.o,$(call code,c))
FRAGMENTS = prelude bloom cuckoo counting_bloom bitset parquet
install_script = $(MODULE_big)--$(EXTVERSION).sql
later_releases = $(wordlist 2,$(words $(RELEASES)),$(RELEASES))
upgrades = $(join $(filter-out $(EXTVERSION),$(RELEASES)),$(later_releases:%=--%))
upgrade_scripts = $(upgrades:%=$(MODULE_big)--%.sql)
DATA = extension/bloomtype_citext--0.3.0.sql
DATA_built = $(install_script) $(upgrade_scripts)
REGRESS = $(basename $(notdir $(call sources,sql/*.sql)))
# test/clean-first reports skipped tests on descriptor 9.
REGRESS_OPTS = --launcher=$(here)test/clean-first --encoding=UTF8 --no-locale 9>&1

# core/ includes no PostgreSQL header, so it must be told that the server has assertions.
assertions = $(findstring --enable-cassert,$(shell $(PG_CONFIG) --configure))
PG_CPPFLAGS = -I$(here) $(if $(assertions),-DBLT_ASSERT_CHECKING)
# Growth compares rates, and must decide alike on CPUs with and without fused multiply-add.
PG_CFLAGS = -ffp-contract=off
SHLIB_LINK = -lm

# The kernels are reached through function pointers, so JIT bitcode would have nothing to inline.
override with_llvm = no

# The compiler lists each object's headers beside it. PGXS's own tracking is off in most servers, and
# confuses files of the same name in different folders.
override autodepend = no
PG_CPPFLAGS += -MMD -MP
header_lists = $(OBJS:.o=.d)
EXTRA_CLEAN = $(header_lists)

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

# Before 16, PGXS exports every function, and each session and worker that loads the library would
# look the library's own up in all of the server's libraries.
ifeq ($(PORTNAME),linux)
SHLIB_LINK += -Wl,-Bsymbolic-functions
endif

# A build in another folder must not pick up what a build in this one left behind.
VPATH =
$(foreach pattern,%.c %.h %.control extension/%,$(eval vpath $(pattern) $(here)))

$(OBJS): $(here)Makefile | object-folders
-include $(header_lists)

.PHONY: object-folders
object-folders:
	@mkdir -p $(sort $(dir $(OBJS)))

# The library has xxHash compiled in, whose notice must go wherever it goes.
license = $(DESTDIR)$(datadir)/extension/$(MODULE_big).LICENSE
install: install-license
uninstall: uninstall-license

.PHONY: install-license uninstall-license
install-license: installdirs
	$(INSTALL_DATA) $(here)LICENSE '$(license)'
uninstall-license:
	rm -f '$(license)'

# PGXS's own recipe only prints a notice; this silences it, and runs the tests.
check: SHELL = true
check: run-tests

.PHONY: run-tests dist
run-tests: SHELL = /bin/sh
run-tests:
	PG_CONFIG='$(PG_CONFIG)' $(here)scripts/test

# The source archive of the last commit.
dist:
	git -C $(here) archive --prefix=$(MODULE_big)-$(EXTVERSION)/ \
	  --output='$(CURDIR)/$(MODULE_big)-$(EXTVERSION).tar.gz' HEAD

# The scripts are made of the fragments in extension/. The install script has the first release's, and
# then each later release's folder in turn. An upgrade script ends with the folder of its new release.
additions = $(foreach release,$(1),$(call sources,extension/$(release)/*.sql))
expand = awk -v folder='$(here)extension' -f $(here)extension/expand.awk $(addprefix $(here),$(1)) > $@

# A folder is a prerequisite too, since it changes when a fragment is deleted.
$(DATA_built): $(call sources,extension/* extension/*/*.sql) $(here)Makefile

$(install_script):
	$(call expand,$(FRAGMENTS:%=extension/%.sql) $(call additions,$(later_releases)))

$(upgrade_scripts): $(MODULE_big)--%.sql:
	$(call expand,extension/$@ $(call additions,$(lastword $(subst --, ,$*))))
