# `make aarch64` cross-compiles the whole tree; `make check-aarch64` runs it under qemu-user.
AARCH64 := $(BUILD)/aarch64
AARCH64_ROOT := $(abspath $(AARCH64))/sysroot/root

$(AARCH64)/sysroot/done: etc/packages.txt etc/arm64-sysroot.sh
	etc/arm64-sysroot.sh $(@D) check $$(awk '$$1 == "build" && $$2 ~ /-dev$$/ { print $$2 }' $<)
	touch $@

.PHONY: aarch64 check-aarch64
aarch64:
	@etc/install-packages build aarch64
	@$(MAKE) -s $(AARCH64)/sysroot/done
	@PKG_CONFIG_SYSROOT_DIR=$(AARCH64_ROOT) \
		PKG_CONFIG_LIBDIR=$(AARCH64_ROOT)/usr/lib/aarch64-linux-gnu/pkgconfig \
		$(MAKE) -s -j$(JOBS) BUILD=$(AARCH64) WERROR=1 AR=aarch64-linux-gnu-ar \
		CC='aarch64-linux-gnu-gcc --sysroot=$(AARCH64_ROOT)' test-products

check-aarch64: aarch64
	QEMU_LD_PREFIX=$(AARCH64_ROOT) tests/emulated.sh $(abspath $(AARCH64))
