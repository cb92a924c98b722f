# The C files here are part of the probe library; see ../build.mk. This is the application's side.
MSTX_LIBRARY := $(BUILD)/lib/libms_tools_ext.so
MSTX_PACKAGE := $(BUILD)/lib/msprof/site-packages/mstx
PRODUCTS += $(MSTX_LIBRARY) $(MSTX_PACKAGE)/__init__.py $(MSTX_PACKAGE)/py.typed

# The header's functions as a library, for programs that define MSTX_NO_IMPL.
$(MSTX_LIBRARY): $(wildcard client/probe/include/mstx/*.h) Makefile
	$(call link_library,-D'MSTX_DECLSPEC=__attribute__((visibility("default")))' \
		-x c client/probe/include/mstx/ms_tools_ext.h -ldl)

$(MSTX_PACKAGE)/%: client/probe/markers/python/mstx/%
	$(copy)
