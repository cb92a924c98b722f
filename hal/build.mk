HAL_SOURCES := $(filter-out hal/sim/%,$(call sources,hal))
HAL_FOR_PROGRAMS := $(BUILD)/obj/libhal.a
HAL_FOR_LIBRARIES := $(BUILD)/pic/libhal.a

$(HAL_FOR_PROGRAMS): $(call program_objects,$(HAL_SOURCES))
	$(archive)

$(HAL_FOR_LIBRARIES): $(call library_objects,$(HAL_SOURCES))
	$(archive)
