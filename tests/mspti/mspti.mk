TEST_PRODUCTS += $(addprefix $(BUILD)/tests/,mspti_flood libmspti_tool.so libmspti_mock.so)

$(BUILD)/tests/unit: $(call program_objects,\
	$(addprefix client/probe/,keyed.c quick_clock.c symbols.c) \
	$(addprefix client/mspti/,activity.c backlog.c brief_lock.c epoch.c launches.c tasks.c walk.c))

# libmspti comes first, so that the program's calls pass through it without LD_PRELOAD.
$(BUILD)/tests/mspti_flood: $(call program_objects,tests/mspti/flood.c) $(EXAMPLE_OBJECTS) \
		$(SIM_ACL) $(MSPTI)
	$(call link_program,$(MSPTI) $(SIM_PROGRAM_LINK) $(OUR_LIBRARIES_RUN_PATH))

$(BUILD)/tests/libmspti_tool.so: $(call library_objects,tests/mspti/tool.c \
		client/mspti/samples/common/buffers.c client/mspti/samples/common/print.c) $(MSPTI)
	$(call link_library,$(MSPTI))

$(BUILD)/tests/libmspti_mock.so: $(call library_objects,tests/mspti/mock.c)
	$(call link_library)

.PHONY: check-races-mspti
check-races: check-races-mspti
check-races-mspti:
	@$(MAKE) -s -j$(JOBS) SANITIZE=thread BUILD=$(BUILD)/thread CFLAGS='-O1 -g1' \
		$(BUILD)/thread/tests/mspti_flood
	env -u PROFD_SOCKET setarch -R $(BUILD)/thread/tests/mspti_flood --kernels=16000 --meddle
