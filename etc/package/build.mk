# make install, make uninstall and make deb. docs/install.md describes the layouts.
PREFIX ?= /usr/local
DESTDIR ?=
DEB_DIRECTORY ?= $(BUILD)

# The scripts take these from the environment, so that any character in them is safe.
install uninstall: export INSTALL_PREFIX = $(PREFIX)
install uninstall: export INSTALL_DESTDIR = $(DESTDIR)

PRODUCTS += $(patsubst etc/package/%,$(BUILD)/lib/pkgconfig/%,$(wildcard etc/package/*.pc))

$(BUILD)/lib/pkgconfig/%.pc: etc/package/%.pc Makefile
	mkdir -p $(@D) && sed 's/@VERSION@/$(VERSION)/' $< >$@

.PHONY: install uninstall deb
install: all
	@etc/package/install.sh $(BUILD) $(PRODUCTS:$(BUILD)/%=%)

uninstall:
	@etc/package/uninstall.sh

deb:
	@etc/install-packages build deb
	@$(MAKE) -s -j$(JOBS) all
	@etc/package/deb/build.sh $(VERSION) '$(DEB_DIRECTORY)' $(BUILD) $(PRODUCTS:$(BUILD)/%=%)
