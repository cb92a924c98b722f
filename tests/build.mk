# PYTEST_ARGS='-k name' picks end-to-end tests; `CK_RUN_SUITE=name build/tests/unit` runs one suite.
PYTEST_ARGS ?= -n $(JOBS)
TEST_PRODUCTS += $(BUILD)/tests/unit
OUR_LIBRARIES_RUN_PATH := -Wl,-rpath,'$$ORIGIN/../lib'
ALL_ARCHIVES := $(CLIENT_ARCHIVE) $(DAEMON_ARCHIVE) $(HAL_FOR_PROGRAMS) $(PROTO_FOR_PROGRAMS) \
	$(COMMON_FOR_PROGRAMS)

$(BUILD)/tests/unit: $(call program_objects,$(call sources,tests/unit)) $(ALL_ARCHIVES)
	$(call link_program,$(CLIENT_LIBS) $(DAEMON_LIBS) $$(pkg-config --libs check))

.PHONY: test-products check-unit check-e2e
.SECONDEXPANSION:
test-products: $$(PRODUCTS) $$(TEST_PRODUCTS)

check-unit: $(BUILD)/tests/unit
	MSPROF_BUILD=$(abspath $(BUILD)) $<

check-e2e: test-products
	MSPROF_BUILD=$(abspath $(BUILD)) MSPROF_SANITIZE=$(SANITIZE) \
		$(PYTHON) -B -m pytest -q -rs -p no:cacheprovider tests/e2e $(PYTEST_ARGS)

# A program of its own, so that ThreadSanitizer does not need the whole tree built again.
$(BUILD)/tests/ring: $(call program_objects,tests/unit/main.c tests/unit/ring_test.c common/ring.c \
		common/error.c common/io.c)
	$(call link_program,$$(pkg-config --libs check))

.PHONY: check-races
check-races:
	@$(MAKE) -s -j$(JOBS) SANITIZE=thread BUILD=$(BUILD)/thread $(BUILD)/thread/tests/ring
	setarch -R $(BUILD)/thread/tests/ring

# Tests that only make more of the same work are left to the plain build.
.PHONY: check-sanitized
check-sanitized:
	@$(MAKE) -s check SANITIZE=address BUILD=$(BUILD)/address CFLAGS='-Og -g1' \
		PYTEST_ARGS="$(PYTEST_ARGS) -k 'not seventy and not pytorch'"
