# make install, make uninstall and make deb. docs/install.md describes the layouts.
PREFIX ?= /usr/local
DESTDIR ?=
DEB_DIRECTORY ?= $(BUILD)

# The package is built apart, so that its examples name the sources that it brings, not the checkout's.
DEB_BUILD ?= $(BUILD)/deb
BASE_FLAGS += $(if $(SOURCES_AT),-ffile-prefix-map="$$PWD"=$(SOURCES_AT))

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
	@$(MAKE) -s -j$(JOBS) BUILD=$(DEB_BUILD) SOURCES_AT=/usr/share/doc/msprof all
	@etc/package/deb/build.sh $(VERSION) '$(DEB_DIRECTORY)' $(DEB_BUILD) $(PRODUCTS:$(BUILD)/%=%)
