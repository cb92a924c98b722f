TEST_PRODUCTS += $(addprefix $(BUILD)/tests/,launch_forms launch_forms.o quick_minutes.so)

$(BUILD)/tests/launch_forms: $(BUILD)/obj/tests/simulator/launch_forms.o $(SIM_ACL) \
		$(COMMON_FOR_PROGRAMS)
	$(call link_program,$(SIM_PROGRAM_LINK))

$(BUILD)/tests/launch_forms.o: tests/simulator/kernels.c tests/simulator/kernels.h \
		hal/sim/include/sim/kernel.h
	$(link_kernel_object)

$(BUILD)/tests/quick_minutes.so: $(call library_objects,tests/simulator/quick_minutes.c)
	$(call link_library)
