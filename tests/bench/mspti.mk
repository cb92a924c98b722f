BENCHES += bench-mspti

$(BUILD)/bench/mspti_calls: $(call program_objects,tests/bench/mspti_calls.c) $(EXAMPLE_OBJECTS) \
		$(SIM_ACL)
	$(call link_program,$(SIM_PROGRAM_LINK) -ldl)

.PHONY: bench-mspti
bench-mspti: $(BUILD)/bench/mspti_calls $(MSPTI)
	$(RUN_BENCH) tests/bench/mspti_cost.py
