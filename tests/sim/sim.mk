# Test programs for the software device.
TEST_PRODUCTS += $(BUILD)/tests/workload

$(BUILD)/tests/workload: $(call program_objects,tests/e2e/programs/workload.c) $(EXAMPLE_OBJECTS) \
		$(SIM_ACL)
	$(call link_program,$(SIM_PROGRAM_LINK))

TEST_KERNELS := $(BUILD)/tests/test_kernels.o
TEST_PRODUCTS += $(TEST_KERNELS)

$(TEST_KERNELS): tests/e2e/programs/test_kernels.c docs/examples/kernels/kernels.h \
		hal/sim/include/sim/kernel.h
	$(link_kernel_object)

# The stand-ins define the vendor's symbols, so their unit tests are a program of their own. The
# wrapped symbols stand for the preloaded ones by which a profiler gets handlers and settings.
TEST_PRODUCTS += $(BUILD)/tests/sim-unit
SIM_WRAP := -Wl,--wrap=MsprofRegisterCallback,--wrap=MsprofInit

$(BUILD)/tests/sim-unit: $(call program_objects,tests/unit/main.c $(call sources,tests/sim) \
		$(filter-out hal/sim/simctl/% hal/sim/camodel/%,$(call sources,hal/sim))) $(EXAMPLE_OBJECTS) \
		$(COMMON_FOR_PROGRAMS) | $(TEST_KERNELS)
	$(call link_program,$(SIM_WRAP) -rdynamic -lm -lcjson $$(pkg-config --libs check))

.PHONY: check-sim-unit
check-unit: check-sim-unit
check-sim-unit: $(BUILD)/tests/sim-unit
	$<
