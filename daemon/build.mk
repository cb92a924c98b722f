DAEMON_ARCHIVE := $(BUILD)/obj/libdaemon.a
DAEMON_LIBS := -levent_core -lprotobuf-c -lsqlite3 -lcjson -lsystemd -lcap -ldl -lm
PRODUCTS += $(BUILD)/bin/profd

$(DAEMON_ARCHIVE): $(call program_objects,$(filter-out daemon/main.c,$(call sources,daemon)))
	$(archive)

$(BUILD)/bin/profd: $(BUILD)/obj/daemon/main.o $(DAEMON_ARCHIVE) $(HAL_FOR_PROGRAMS) \
		$(PROTO_FOR_PROGRAMS) $(COMMON_FOR_PROGRAMS)
	$(call link_program,$(DAEMON_LIBS))
