# docs/performance.md describes the benches and these variables.
EXPORT_PEER_TASKS ?= 100000
TORCH_PYTHON ?= $(PYTHON)

BENCHES := $(addprefix bench-,transport load export markers mspti pytorch report simulator stats)
RUN_BENCH = MSPROF_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/e2e $(PYTHON) -B

.PHONY: bench $(BENCHES)
$(BENCHES): all

# One at a time, so that no bench disturbs another.
bench:
	@etc/install-packages build check bench
	@$(MAKE) -s -j$(JOBS) all
	@$(MAKE) -s -j1 $(BENCHES)

bench-transport: $(addprefix $(BUILD)/bench/,producer socket_copy lttng_producer)
	$(RUN_BENCH) tests/bench/transport.py

bench-load: $(BUILD)/tests/workload
	$(RUN_BENCH) tests/bench/load.py

bench-export:
	$(RUN_BENCH) tests/bench/export.py --peer="$(EXPORT_PEER)" --peer-tasks=$(EXPORT_PEER_TASKS) \
		--inputs="$(EXPORT_INPUTS)"

bench-markers: $(BUILD)/bench/marker
	$(RUN_BENCH) tests/bench/markers.py

bench-mspti: $(BUILD)/bench/mspti_calls
	$(RUN_BENCH) tests/bench/mspti_cost.py

bench-pytorch:
	$(TORCH_PYTHON) -B tests/bench/pytorch_cost.py $(BUILD)/bin/msprof

bench-report bench-stats: bench-%:
	$(RUN_BENCH) tests/bench/$*.py --inputs="$(EXPORT_INPUTS)"

bench-simulator:
	$(RUN_BENCH) tests/bench/simulator.py

$(BUILD)/bench/producer: $(BUILD)/pic/tests/bench/producer.o $(PROBE_OBJECTS) $(PROBE_ARCHIVES)
	$(call link_program,$(PROBE_LIBS))

$(BUILD)/bench/socket_copy: $(BUILD)/obj/tests/bench/socket_copy.o $(COMMON_FOR_PROGRAMS)
	$(call link_program)

$(BUILD)/bench/lttng_producer: $(BUILD)/obj/tests/bench/lttng_producer.o
	$(call link_program,-llttng-ust -ldl)

$(BUILD)/bench/marker: $(BUILD)/obj/tests/bench/marker.o
	$(call link_program,-ldl)

$(BUILD)/bench/mspti_calls: $(BUILD)/obj/tests/bench/mspti_calls.o $(EXAMPLE_OBJECTS) $(SIM_ACL)
	$(call link_program,$(SIM_PROGRAM_LINK) -ldl)
