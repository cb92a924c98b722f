CLIENT_SOURCES := $(filter-out client/probe/% client/cli/main.c,$(call sources,client))
CLIENT_ARCHIVE := $(BUILD)/obj/libclient.a
CLIENT_LIBS := -lprotobuf-c -lsqlite3 -lcjson -lz -lm -ldl
PRODUCTS += $(BUILD)/bin/msprof

$(CLIENT_ARCHIVE): $(call program_objects,$(CLIENT_SOURCES))
	$(archive)

$(BUILD)/bin/msprof: $(BUILD)/obj/client/cli/main.o $(CLIENT_ARCHIVE) $(HAL_FOR_PROGRAMS) \
		$(PROTO_FOR_PROGRAMS) $(COMMON_FOR_PROGRAMS)
	$(call link_program,$(CLIENT_LIBS))
