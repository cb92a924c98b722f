# The workload with further steps, linked with the probe as a program that profiles itself is.
TEST_PRODUCTS += $(BUILD)/tests/self_profiling $(BUILD)/tests/libdump_mock.so

$(BUILD)/tests/self_profiling: $(call program_objects,tests/e2e/programs/workload.c \
		tests/embedded/steps.c) $(EXAMPLE_OBJECTS) $(SIM_ACL) $(PROBE)
	$(call link_program,$(PROBE) $(SIM_PROGRAM_LINK) $(OUR_LIBRARIES_RUN_PATH))

$(BUILD)/tests/libdump_mock.so: $(call library_objects,tests/embedded/dump_mock.c)
	$(call link_library)
