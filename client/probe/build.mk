PROBE := $(BUILD)/lib/libmsprof_probe.so
PROBE_OBJECTS := $(call library_objects,$(filter-out client/probe/replay/%,\
	$(call sources,client/probe)))
PROBE_ARCHIVES := $(HAL_FOR_LIBRARIES) $(PROTO_FOR_LIBRARIES) $(COMMON_FOR_LIBRARIES)
PRODUCTS += $(PROBE)

# It cannot be unloaded, since CANN and PyTorch keep pointers into it.
PROBE_LIBS := -Wl,-z,nodelete -l:libprotobuf-c.a -ldl

$(PROBE): $(PROBE_OBJECTS) $(PROBE_ARCHIVES)
	$(call link_library,$(PROBE_LIBS))

# The headers for applications. The software device's root has them too, as CANN's has.
PROBE_HEADERS := $(patsubst client/probe/%,%,$(wildcard client/probe/include/*/*.h))
PRODUCTS += $(addprefix $(BUILD)/,$(PROBE_HEADERS)) $(addprefix $(SIM_ROOT)/,$(PROBE_HEADERS))
BASE_FLAGS += -Iclient/probe/include

$(BUILD)/include/%: client/probe/include/%
	$(copy)

$(SIM_ROOT)/include/%: client/probe/include/%
	$(copy)
