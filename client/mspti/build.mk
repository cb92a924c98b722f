# The soname has no version, as the vendor's has none: a program linked with either runs with both.
MSPTI := $(BUILD)/lib/libmspti.so
MSPTI_SOURCES := $(wildcard client/mspti/*.c)
MSPTI_HEADERS := $(patsubst client/mspti/%,%,$(wildcard client/mspti/include/mspti/*.h))
MSPTI_TOOLS := $(BUILD)/tools/mspti
MSPTI_TOOL_FILES := $(patsubst client/mspti/%,$(MSPTI_TOOLS)/%,$(shell find client/mspti/samples \
	client/mspti/python -type f -not -name '*.pyc' -not -path '*/python/*.c'))
MSPTI_LINKS := $(addprefix $(SIM_ROOT)/lib64/,libmspti.so libmsprofiler.so libmsprof_probe.so) \
	$(MSPTI_TOOLS)/python/mspti/lib64/libmspti.so
MSPTI_PYTHON_BUFFERS := $(MSPTI_TOOLS)/python/mspti/lib64/libmspti_buffers.so
PRODUCTS += $(MSPTI) $(addprefix $(BUILD)/,$(MSPTI_HEADERS)) \
	$(addprefix $(SIM_ROOT)/,$(MSPTI_HEADERS)) $(MSPTI_TOOL_FILES) $(MSPTI_LINKS) \
	$(MSPTI_TOOLS)/python/VERSION $(MSPTI_PYTHON_BUFFERS) $(BUILD)/set_env.sh
BASE_FLAGS += -Iclient/mspti/include

# An archive, so that the library takes only the collection code and exports none of it.
$(BUILD)/pic/libprobe.a: $(PROBE_OBJECTS)
	$(archive)

$(MSPTI): $(call library_objects,$(MSPTI_SOURCES)) $(BUILD)/pic/libprobe.a $(PROBE_ARCHIVES)
	$(call link_library,$(PROBE_LIBS))

$(MSPTI_PYTHON_BUFFERS): $(call library_objects,client/mspti/python/buffers.c)
	$(call link_library)

$(BUILD)/include/%: client/mspti/include/%
	$(copy)

$(SIM_ROOT)/include/%: client/mspti/include/%
	$(copy)

$(MSPTI_TOOLS)/%: client/mspti/%
	install -D -m $(if $(filter %_run.sh,$@),755,644) $< $@

$(BUILD)/set_env.sh: client/mspti/set_env.sh
	$(copy)

$(MSPTI_TOOLS)/python/VERSION: Makefile
	mkdir -p $(@D) && echo '$(VERSION)' >$@

# Programs link these by their path in CANN's root. There libmsprofiler has the aclprof calls.
$(filter %/libmspti.so,$(MSPTI_LINKS)): | $(MSPTI)
	mkdir -p $(@D) && ln -sfr $(MSPTI) $@

$(filter-out %/libmspti.so,$(MSPTI_LINKS)): | $(PROBE)
	mkdir -p $(@D) && ln -sfr $(PROBE) $@
