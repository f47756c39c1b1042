EXTENSION = bloomtype
EXTVERSION = 0.1.0

# Wildcards are relative to this file, so that "make -f" builds in another folder.
here := $(dir $(firstword $(MAKEFILE_LIST)))
sources = $(sort $(patsubst $(here)%,%,$(wildcard $(addprefix $(here),$(1)))))

FOLDERS = functions planner executor index filter storage keys pg core core/*
code = $(call sources,*.$(1) $(FOLDERS:%=%/*.$(1)))

MODULE_big = bloomtype
OBJS = $(patsubst %.c,%.o,$(call code,c))
DATA = $(call sources,extension/$(EXTENSION)--*--*.sql)
DATA_built = $(EXTENSION)--$(EXTVERSION).sql
REGRESS = $(basename $(notdir $(call sources,sql/*.sql)))
REGRESS_OPTS = --launcher=$(here)test/clean-first --encoding=UTF8 --no-locale

PG_CPPFLAGS = -I$(here)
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

# The install script: what the types share, once for each type, then each type's own fragment.
FILTER_TYPES = bloom cuckoo counting_bloom
template = sed -e 's/@T@/$(2)/g' -e 's/@KEY@/$(3)/g' -e 's/@F@/$(4)/g' -e 's/@K@/$(5)/g' \
  $(here)extension/$(1).sql.in

$(DATA_built): $(call sources,extension/*.sql extension/*.sql.in)
	{ cat $(here)extension/prelude.sql && \
	  $(foreach type,$(FILTER_TYPES),$(call template,value,$(type),anycompatible,f,key) &&) \
	  $(call template,value,bitset,bigint,s,n) && \
	  $(call template,filter,bloom) | sed 's/@LAYOUT@/, layout text DEFAULT NULL/' && \
	  $(foreach type,cuckoo counting_bloom,$(call template,filter,$(type)) | sed 's/@LAYOUT@//' && \
	    $(call template,copies,$(type)) &&) \
	  $(foreach type,bloom counting_bloom,$(call template,union,$(type)) &&) \
	  cat $(patsubst %,$(here)extension/%.sql,$(FILTER_TYPES) bitset parquet); } > $@
