PROBE := $(BUILD)/lib/libmsprof_probe.so
PROBE_OBJECTS := $(call library_objects,$(call sources,client/probe))
PROBE_ARCHIVES := $(HAL_FOR_LIBRARIES) $(PROTO_FOR_LIBRARIES) $(COMMON_FOR_LIBRARIES)
PRODUCTS += $(PROBE)

# It cannot be unloaded, since CANN and PyTorch keep pointers into it.
PROBE_LIBS := -Wl,-z,nodelete -l:libprotobuf-c.a -ldl

$(PROBE): $(PROBE_OBJECTS) $(PROBE_ARCHIVES)
	$(call link_library,$(PROBE_LIBS))
