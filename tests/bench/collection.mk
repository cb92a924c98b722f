BENCHES += bench-transport bench-load

$(BUILD)/bench/producer: $(BUILD)/pic/tests/bench/producer.o $(PROBE_OBJECTS) $(PROBE_ARCHIVES)
	$(call link_program,$(PROBE_LIBS))

$(BUILD)/bench/socket_copy: $(BUILD)/obj/tests/bench/socket_copy.o $(COMMON_FOR_PROGRAMS)
	$(call link_program)

$(BUILD)/bench/lttng_producer: $(BUILD)/obj/tests/bench/lttng_producer.o
	$(call link_program,-llttng-ust -ldl)

RUN_BENCH = MSPROF_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/e2e $(PYTHON) -B

.PHONY: bench-transport bench-load
bench-transport: $(addprefix $(BUILD)/bench/,producer socket_copy lttng_producer)
	$(RUN_BENCH) tests/bench/transport.py

bench-load: $(BUILD)/tests/workload
	$(RUN_BENCH) tests/bench/load.py
