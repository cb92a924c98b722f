LAUNCHER_SOURCES := client/op/run/launcher_main.c client/op/run/restored_launch.c
CLIENT_SOURCES := $(filter-out client/probe/% client/mspti/% client/cli/main.c $(LAUNCHER_SOURCES),\
	$(call sources,client))
CLIENT_ARCHIVE := $(BUILD)/obj/libclient.a
CLIENT_LIBS := -lprotobuf-c -lsqlite3 -lcjson -ldw -lelf -lz -lm -ldl
PRODUCTS += $(BUILD)/bin/msprof $(BUILD)/bin/msopprof $(BUILD)/lib/msprof/kernel-launcher

$(CLIENT_ARCHIVE): $(call program_objects,$(CLIENT_SOURCES))
	$(archive)

$(BUILD)/bin/msprof: $(BUILD)/obj/client/cli/main.o $(CLIENT_ARCHIVE) $(HAL_FOR_PROGRAMS) \
		$(PROTO_FOR_PROGRAMS) $(COMMON_FOR_PROGRAMS)
	$(call link_program,$(CLIENT_LIBS))

$(BUILD)/bin/msopprof: | $(BUILD)/bin/msprof
	ln -sf msprof $@

$(BUILD)/lib/msprof/kernel-launcher: $(call program_objects,$(LAUNCHER_SOURCES) \
		client/probe/replay/runtime.c client/probe/symbols.c) $(CLIENT_ARCHIVE) $(COMMON_FOR_PROGRAMS)
	$(call link_program,-lcjson -ldl)

# The names of the system calls, from the headers of the machine that is built for.
GENERATED_HEADERS += $(BUILD)/gen/syscall_list.h

$(BUILD)/gen/syscall_list.h:
	@mkdir -p $(@D)
	$(CC) -E -dM -include sys/syscall.h -x c /dev/null | \
		sed -n 's/^#define SYS_\([a-z0-9_]*\) .*/SYSCALL(\1)/p' >$@
