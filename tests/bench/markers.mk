BENCHES += bench-markers

$(BUILD)/bench/marker: $(BUILD)/obj/tests/bench/marker.o
	$(call link_program,-ldl)

.PHONY: bench-markers
bench-markers: $(BUILD)/bench/marker
	$(RUN_BENCH) tests/bench/markers.py
