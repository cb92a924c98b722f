# Programs for the software device. Their run path leads to it, so they also run alone.
EXAMPLES := $(addprefix $(BUILD)/examples/,add model all_reduce)
EXAMPLE_OBJECTS := $(call program_objects,docs/examples/example.c docs/examples/add_kernel.c)
PRODUCTS += $(EXAMPLES)

$(BUILD)/examples/model: $(call program_objects,docs/examples/model_kernels.c)

$(EXAMPLES): $(BUILD)/examples/%: $(BUILD)/obj/docs/examples/%.o $(EXAMPLE_OBJECTS) $(SIM_ACL)
	$(call link_program,$(SIM_PROGRAM_LINK))
