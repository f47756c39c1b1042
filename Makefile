EXTENSION = bloomtype
EXTVERSION = 0.2.0

# Wildcards are relative to this file, so that "make -f" builds in another folder.
here := $(dir $(firstword $(MAKEFILE_LIST)))
sources = $(sort $(patsubst $(here)%,%,$(wildcard $(addprefix $(here),$(1)))))

FOLDERS = functions planner executor index filter storage keys compat core core/*
code = $(call sources,*.$(1) $(FOLDERS:%=%/*.$(1)))

MODULE_big = bloomtype
OBJS = $(patsubst %.c,%.o,$(call code,c))
FRAGMENTS = prelude bloom cuckoo counting_bloom bitset parquet
install_script = $(EXTENSION)--$(EXTVERSION).sql
upgrade_script = $(EXTENSION)--0.1.0--$(EXTVERSION).sql
DATA_built = $(install_script) $(upgrade_script)
REGRESS = $(basename $(notdir $(call sources,sql/*.sql)))
REGRESS_OPTS = --launcher=$(here)test/clean-first --encoding=UTF8 --no-locale

# core/ includes no PostgreSQL header, so it must be told that the server has assertions.
assertions = $(findstring --enable-cassert,$(shell $(PG_CONFIG) --configure))
PG_CPPFLAGS = -I$(here) $(if $(assertions),-DBLT_ASSERT_CHECKING)
# Growth compares rates, and must decide alike on CPUs with and without fused multiply-add.
PG_CFLAGS = -ffp-contract=off
SHLIB_LINK = -lm

# The kernels are reached through function pointers, so JIT bitcode would have nothing to inline.
override with_llvm = no

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

# A build in another folder must not pick up what a build in this one left behind.
VPATH =
$(foreach pattern,%.c %.h %.control extension/%,$(eval vpath $(pattern) $(here)))

# PGXS tracks no header dependencies.
$(OBJS): $(call code,h) | object-folders

.PHONY: object-folders
object-folders:
	@mkdir -p $(sort $(dir $(OBJS)))

# The library has xxHash compiled in, whose notice must go wherever it goes.
license = $(DESTDIR)$(datadir)/extension/$(EXTENSION).LICENSE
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
	git -C $(here) archive --prefix=$(EXTENSION)-$(EXTVERSION)/ \
	  --output='$(CURDIR)/$(EXTENSION)-$(EXTVERSION).tar.gz' HEAD

# The scripts are made of the fragments in extension/. What this release adds goes into both.
additions = $(call sources,extension/$(EXTVERSION)/*.sql)
expand = awk -v folder='$(here)extension' -f $(here)extension/expand.awk

$(DATA_built): $(call sources,extension/*.* extension/*/*.sql) $(here)Makefile

$(install_script):
	$(expand) $(addprefix $(here),$(FRAGMENTS:%=extension/%.sql) $(additions)) > $@

$(upgrade_script):
	$(expand) $(addprefix $(here),extension/$@ $(additions)) > $@
