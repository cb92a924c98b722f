# `make lint` checks the whole tree; `make lint-c FILES="a.c b.h"` checks some C files.

tree_files = $(sort $(shell find common proto hal daemon client tests docs etc -type f $(1) 2>/dev/null))
FILES ?= $(call tree_files,-name '*.[ch]')
PYTHON_FILES = $(call tree_files,-name '*.py')
SHELL_FILES = .ci/run etc/install-packages $(wildcard etc/package/deb/p*) \
	$(call tree_files,-name '*.sh')
# Debian's eslint finds its modules there also when Node.js is not Debian's.
ESLINT = NODE_PATH=/usr/share/nodejs eslint --format=unix
# The analyser's own default, 225000 states a function, takes twenty times as long.
ANALYZER_NODES ?= 10000
TIDY_FLAGS = $(BASE_FLAGS) -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_NODES)
TIDY_STAMPS = $(patsubst %.c,$(BUILD)/lint/%.ok,$(filter %.c,$(FILES)))

.PHONY: lint lint-c lint-format lint-layers lint-scripts lint-web
lint:
	@etc/install-packages build check lint
	@$(MAKE) -s -k -j$(JOBS) lint-layers lint-scripts lint-web lint-c

lint-c: lint-format $(TIDY_STAMPS)

lint-format:
	clang-format --dry-run -Werror $(FILES)

lint-layers:
	$(PYTHON) -B etc/check_layers.py .

lint-scripts:
	shellcheck $(SHELL_FILES)
	$(PYTHON) -m flake8 $(PYTHON_FILES)
	$(PYTHON) -m mypy --strict --cache-dir=$(BUILD)/mypy $(filter-out tests/%,$(PYTHON_FILES))

lint-web:
	$(ESLINT) client/report/web
	tsc --project client/report/jsconfig.json

# The compiler's pass makes warnings errors and notes the headers that the stamp depends on.
$(BUILD)/lint/%.ok: %.c .clang-tidy | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	@$(CC) $(BASE_FLAGS) $(WARNINGS) -Werror -fsyntax-only -MMD -MP -MT $@ -MF $@.d $<
	@clang-tidy --quiet $< -- $(TIDY_FLAGS) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@touch $@

-include $(shell find $(BUILD)/lint -name '*.d' 2>/dev/null)
