# Archives, so that a library inside an application takes only the modules that it calls.
COMMON_SOURCES := $(call sources,common)
COMMON_FOR_PROGRAMS := $(BUILD)/obj/libcommon.a
COMMON_FOR_LIBRARIES := $(BUILD)/pic/libcommon.a

$(COMMON_FOR_PROGRAMS): $(call program_objects,$(COMMON_SOURCES))
	$(archive)

$(COMMON_FOR_LIBRARIES): $(call library_objects,$(COMMON_SOURCES))
	$(archive)
