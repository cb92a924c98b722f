# Man pages and bash completion. The commands and options in them come from msprof's own tables.
CC_FOR_BUILD ?= cc
FILL := $(BUILD)/obj/fill
COMPLETIONS := $(BUILD)/share/bash-completion/completions
MAN_PAGES := $(addprefix $(BUILD)/share/man/,man1/msprof.1 man1/msprof-op.1 man1/msopprof.1 \
	man5/profd.json.5 man8/profd.8)
PRODUCTS += $(MAN_PAGES) $(COMPLETIONS)/msprof $(COMPLETIONS)/msopprof

$(FILL): docs/man/fill.c client/cli/command_table.c $(wildcard client/cli/*option_table.c) \
		$(wildcard client/cli/*option*.h) client/cli/command_table.h
	mkdir -p $(@D) && $(CC_FOR_BUILD) $(BASE_FLAGS) -o $@ $(filter %.c,$^)

.SECONDEXPANSION:
$(MAN_PAGES): docs/man/$$(@F) $(FILL)
	mkdir -p $(@D) && $(FILL) <$< >$@ && sed -i 's/@VERSION@/$(VERSION)/' $@

$(COMPLETIONS)/msprof: docs/man/completion.sh $(FILL)
	mkdir -p $(@D) && $(FILL) <$< >$@

$(COMPLETIONS)/msopprof: | $(COMPLETIONS)/msprof
	ln -sf msprof $@
