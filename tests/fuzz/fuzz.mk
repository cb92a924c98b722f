# Each tests/fuzz/<name>_fuzz.c is a libFuzzer program; seeds.py may give it seeds.
# `make fuzz` is a brief, seeded pass. For a real search: make fuzz FUZZ_ARGS='--seconds=600 hbm'
FUZZ_CC ?= clang
FUZZ_ARGS ?=
FUZZ_NAMES := $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*_fuzz.c))
PROGRAM_SANITIZE_fuzz := -fsanitize=fuzzer-no-link $(PROGRAM_SANITIZE_address)

$(BUILD)/%_fuzz: $(BUILD)/obj/tests/fuzz/%_fuzz.o $(ALL_ARCHIVES)
	$(call link_program,-fsanitize=fuzzer $(CLIENT_LIBS) $(DAEMON_LIBS))

$(BUILD)/config_fuzz: $(BUILD)/obj/client/probe/replay/object.o

FUZZ_PROGRAMS := $(addprefix $(BUILD)/fuzz/,$(FUZZ_NAMES))

.PHONY: fuzz
fuzz:
	@etc/install-packages build check fuzz
	@$(MAKE) -s -j$(JOBS) BUILD=$(BUILD)/fuzz SANITIZE=fuzz CC=$(FUZZ_CC) \
		CFLAGS=-gline-tables-only $(FUZZ_PROGRAMS)
	PYTHONPATH=tests/e2e $(PYTHON) -B tests/fuzz/run.py $(BUILD)/fuzz $(FUZZ_ARGS)
