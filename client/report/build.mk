# The viewer is bundled into one file, which page.c embeds.
REPORT_VIEWER := $(BUILD)/gen/report.html
BASE_FLAGS += -DREPORT_VIEWER='"$(REPORT_VIEWER)"'

$(REPORT_VIEWER): client/report/bundle.sh client/report/web $(wildcard client/report/web/*)
	@mkdir -p $(@D)
	client/report/bundle.sh client/report/web >$@

$(BUILD)/obj/client/report/page.o: $(REPORT_VIEWER)
