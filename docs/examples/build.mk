# Programs for the software device. Their run path leads to it, so they also run alone.
EXAMPLES := $(addprefix $(BUILD)/examples/,add model all_reduce tuning matmul_all_reduce)
EXAMPLE_OBJECTS := $(call program_objects,$(addprefix docs/examples/,example.c add_kernel.c \
	kernel_object.c))
EXAMPLE_KERNELS := $(BUILD)/examples/kernels.o
EXAMPLE_CONFIGS := $(addprefix $(BUILD)/examples/config/,add_onboard.json add_simulator.json ones.bin)
PRODUCTS += $(EXAMPLES) $(EXAMPLE_KERNELS) $(EXAMPLE_CONFIGS)

$(BUILD)/examples/model: $(call program_objects,docs/examples/model_kernels.c)

$(EXAMPLES): $(BUILD)/examples/%: $(BUILD)/obj/docs/examples/%.o $(EXAMPLE_OBJECTS) $(SIM_ACL)
	$(call link_program,$(SIM_PROGRAM_LINK))

$(EXAMPLE_KERNELS): $(wildcard docs/examples/kernels/*) hal/sim/include/sim/kernel.h
	$(link_kernel_object)

$(BUILD)/obj/docs/examples/kernel_object.o: $(EXAMPLE_KERNELS)
$(BUILD)/obj/docs/examples/kernel_object.o: private PROGRAM_FLAGS += -Wa,-I$(BUILD)/examples

$(BUILD)/examples/config/add_onboard.json: docs/examples/config/add_onboard.json
	$(copy)

$(BUILD)/examples/config/add_simulator.json: docs/examples/config/add_onboard.json
	mkdir -p $(@D) && sed 's/"onboard"/"ca"/' $< >$@

# 8 by 2048 times the float32 1.0.
$(BUILD)/examples/config/ones.bin:
	mkdir -p $(@D) && printf '\000\000\200\077%.0s' $$(seq 16384) >$@
