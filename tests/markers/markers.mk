# The workload with further steps. It links the probe, as a program that makes aclprof calls does.
TEST_PRODUCTS += $(BUILD)/tests/marking

$(BUILD)/tests/marking: $(call program_objects,tests/e2e/programs/workload.c tests/markers/marking.c) \
		$(EXAMPLE_OBJECTS) $(SIM_ACL) $(PROBE)
	$(call link_program,$(PROBE) $(SIM_PROGRAM_LINK) $(OUR_LIBRARIES_RUN_PATH))
