# `make` builds into $(BUILD) in the installed layout. Each folder's build.mk adds its own products.
# SANITIZE=address or SANITIZE=thread makes an instrumented tree; give it a BUILD of its own.

VERSION := 0.1.0
BUILD ?= build
DEMO := $(BUILD)/demo
SANITIZE ?=
PYTHON ?= /usr/bin/python3
CFLAGS ?= -O2 -g
JOBS := $(shell nproc)

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	$(if $(WERROR),-Werror)
# aarch64 would fuse multiplies and adds, and so print other digits than x86-64.
BASE_FLAGS := -std=gnu11 -D_GNU_SOURCE -DMSPROF_VERSION='"$(VERSION)"' -I. -I$(BUILD)/gen -pthread \
	-ffp-contract=off

# Programs take every sanitizer. Libraries are loaded into applications that have no
# AddressSanitizer run time, so in that tree they take UBSan alone.
UBSAN := -fsanitize=undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
PROGRAM_SANITIZE_address := -fsanitize=address $(UBSAN)
LIBRARY_SANITIZE_address := $(UBSAN)
PROGRAM_SANITIZE_thread := -fsanitize=thread
LIBRARY_SANITIZE_thread := -fsanitize=thread

# Instrumented trees go without: the sanitizers cannot see into fortified calls.
ifeq ($(SANITIZE),)
MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
BRANCH_PROTECTION_x86_64 := -fcf-protection
BRANCH_PROTECTION_aarch64 := -mbranch-protection=standard
HARDENING := -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -fstack-protector-strong \
	-fstack-clash-protection $(BRANCH_PROTECTION_$(MACHINE))
endif
LINK_HARDENING := -Wl,-z,relro,-z,now,-z,noexecstack

COMPILE_FLAGS = $(BASE_FLAGS) $(WARNINGS) $(HARDENING) $(CPPFLAGS) $(CFLAGS)
PROGRAM_FLAGS = $(COMPILE_FLAGS) $(PROGRAM_SANITIZE_$(SANITIZE)) -fPIE
LIBRARY_FLAGS = $(COMPILE_FLAGS) $(LIBRARY_SANITIZE_$(SANITIZE)) -fPIC -fvisibility=hidden

sources = $(sort $(shell find $(1) -name '*.c' 2>/dev/null))
program_objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
library_objects = $(patsubst %.c,$(BUILD)/pic/%.o,$(1))

# Recipes for the folders' rules; $(1) is further linker arguments.
link_program = mkdir -p $(@D) && $(CC) $(PROGRAM_FLAGS) $(LINK_HARDENING) $(LDFLAGS) -pie \
	-o $@ $(filter %.o %.a,$^) $(1)
link_library = mkdir -p $(@D) && $(CC) $(LIBRARY_FLAGS) $(LINK_HARDENING) $(LDFLAGS) -shared \
	-Wl,-z,defs -Wl,-soname,$(@F) -Wl,--exclude-libs,ALL -o $@ $(filter %.o %.a,$^) $(1)
archive = mkdir -p $(@D) && rm -f $@ && $(AR) rcs $@ $^
copy = install -D -m 644 $< $@

# Folders append to these.
PRODUCTS :=
TEST_PRODUCTS :=
GENERATED_HEADERS :=

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-builtin-rules --no-print-directory

# In dependency order: a rule's prerequisites are expanded as it is read.
include common/build.mk proto/build.mk hal/build.mk hal/sim/build.mk daemon/build.mk \
	client/build.mk client/report/build.mk client/probe/build.mk client/probe/*/build.mk \
	client/mspti/build.mk docs/*/build.mk tests/build.mk tests/*/*.mk etc/*.mk etc/*/build.mk

$(BUILD)/obj/%.o: %.c Makefile | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(PROGRAM_FLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/pic/%.o: %.c Makefile | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(LIBRARY_FLAGS) -MMD -MP -c -o $@ $<

-include $(shell find $(BUILD)/obj $(BUILD)/pic -name '*.d' 2>/dev/null)

.PHONY: all demo check clean
all: $(PRODUCTS)

demo:
	@etc/install-packages build
	@$(MAKE) -s -j$(JOBS) all
	@rm -rf $(DEMO)/PROF_*
	$(BUILD)/bin/msprof --sim --output=$(DEMO) $(BUILD)/examples/model
	$(BUILD)/bin/msprof report $(DEMO)

check:
	@etc/install-packages build check
	@$(MAKE) -s -j$(JOBS) test-products
	@$(MAKE) -s check-unit check-e2e

clean:
	rm -rf $(BUILD)
