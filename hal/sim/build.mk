# The software device: stand-ins for CANN's libraries and headers, in a root of CANN's shape.
SIM_ROOT := $(BUILD)/lib/msprof/sim
SIM_HAL := $(SIM_ROOT)/lib64/libascend_hal.so
SIM_PROFAPI := $(SIM_ROOT)/lib64/libprofapi.so
SIM_ACL := $(SIM_ROOT)/lib64/libruntime.so
# CANN spreads these calls over several libraries, which programs link or open by name.
SIM_ALIASES := $(patsubst %,$(SIM_ROOT)/lib64/lib%.so,ascendcl acl_rt hccl hcomm nnopbase opapi)
SIM_SECUREC := $(SIM_ROOT)/lib64/libc_sec.so
SIM_HEADERS := $(patsubst hal/sim/%,$(SIM_ROOT)/%,$(wildcard hal/sim/include/*.h hal/sim/include/*/*.h))
# One library plays every chip's simulator: it takes the chip from its folder's name.
sim_simulator = $(patsubst %,$(SIM_ROOT)/tools/simulator/Ascend%/lib/libruntime_camodel.so,$(1))
SIM_CAMODEL := $(call sim_simulator,910B4)
SIM_CAMODEL_ALIASES := $(call sim_simulator,910B1 910B2 910B2C 910B3 910B4-1 910_9391 310P1 310P3)
PRODUCTS += $(SIM_CAMODEL) $(SIM_CAMODEL_ALIASES) \
	$(SIM_HAL) $(SIM_PROFAPI) $(SIM_ACL) $(SIM_ALIASES) $(SIM_ROOT)/bin/simctl \
	$(SIM_SECUREC) $(SIM_HEADERS)

# Whatever is written for the software device includes its headers as it would CANN's.
BASE_FLAGS += -Ihal/sim/include

# The libraries find each other wherever the root is moved. They run threads, so they never unload.
SIM_LINK := -Wl,--enable-new-dtags,-rpath,'$$ORIGIN' -Wl,-z,nodelete
SIM_OWN_CALLS_STAY := -Wl,-Bsymbolic
SIM_CAMODEL_EXPORTS := -Wl,--version-script=hal/sim/camodel/exports.map

# For a program in a folder directly under $(BUILD).
SIM_PROGRAM_LINK := -L$(SIM_ROOT)/lib64 -lruntime \
	-Wl,--enable-new-dtags,-rpath,'$$ORIGIN/../lib/msprof/sim/lib64'

# An instruction's source line is that of its call, so calls must be neither merged nor jumps.
link_kernel_object = mkdir -p $(@D) && $(CC) $(BASE_FLAGS) $(WARNINGS) $(HARDENING) \
	$(LINK_HARDENING) -Og -g -shared -fPIC -o $@ $(filter %.c,$^)

$(SIM_HAL): $(call library_objects,$(call sources,hal/sim/driver hal/sim/machine)) \
		$(COMMON_FOR_LIBRARIES)
	$(call link_library,$(SIM_LINK) $(SIM_OWN_CALLS_STAY))

$(SIM_PROFAPI): $(call library_objects,$(call sources,hal/sim/profapi))
	$(call link_library,$(SIM_LINK) $(SIM_OWN_CALLS_STAY))

SIM_RUNTIME_OBJECTS := $(call library_objects,$(call sources,hal/sim/runtime hal/sim/core) \
	$(addprefix hal/sim/machine/,chip.c complaint.c device_list.c))

$(SIM_ACL): $(SIM_RUNTIME_OBJECTS) $(COMMON_FOR_LIBRARIES) $(SIM_HAL) $(SIM_PROFAPI)
	rm -f $@ && $(call link_library,$(SIM_LINK) $(filter %.so,$^) -lcjson)

# It needs none of the other libraries, since a link to it may lie anywhere.
$(SIM_CAMODEL): $(SIM_RUNTIME_OBJECTS) $(call library_objects,$(call sources,hal/sim/camodel \
		hal/sim/profapi)) $(COMMON_FOR_LIBRARIES) hal/sim/camodel/exports.map
	$(call link_library,$(SIM_LINK) $(SIM_CAMODEL_EXPORTS) -lcjson)

$(SIM_CAMODEL_ALIASES): | $(SIM_CAMODEL)
	mkdir -p $(@D) && ln -sfr $(SIM_CAMODEL) $@

$(SIM_SECUREC): $(call library_objects,hal/sim/securec/securec.c)
	$(call link_library)

$(SIM_ROOT)/bin/simctl: $(call program_objects,hal/sim/simctl/main.c hal/sim/machine/machine.c \
		hal/sim/machine/chip.c) $(COMMON_FOR_PROGRAMS)
	$(call link_program)

$(SIM_ALIASES): $(SIM_ACL)
	ln -sf $(notdir $(SIM_ACL)) $@

$(SIM_ROOT)/include/%: hal/sim/include/%
	$(copy)
