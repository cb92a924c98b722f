# The library that `msprof op` preloads. It is not a part of the probe, but finds CANN as that does.
REPLAY := $(BUILD)/lib/libmsprof_replay.so
PRODUCTS += $(REPLAY)

$(REPLAY): $(call library_objects,$(call sources,client/probe/replay) client/probe/symbols.c) \
		$(PROBE_ARCHIVES)
	$(call link_library,$(PROBE_LIBS))
