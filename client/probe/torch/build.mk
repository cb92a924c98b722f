# The C files here are part of the probe library; see ../build.mk.
PYTHON_HOOK := $(addprefix $(BUILD)/lib/msprof/python/,sitecustomize.py msprof_torch_hook.py)
PRODUCTS += $(PYTHON_HOOK)

$(BUILD)/lib/msprof/python/%.py: client/probe/torch/python/%.py
	$(copy)

$(BUILD)/tests/unit: $(call program_objects,$(addprefix client/probe/torch/,\
	calibrate.c peek.c shapes.c))
