PRODUCTS += $(addprefix $(BUILD)/tools/hardware/,check.py workload.py)

$(BUILD)/tools/hardware/%.py: etc/hardware/%.py
	install -D $< $@
