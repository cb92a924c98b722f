PROTO_GENERATED := $(BUILD)/gen/proto/profd.pb-c
PROTO_FOR_PROGRAMS := $(BUILD)/obj/libproto.a
PROTO_FOR_LIBRARIES := $(BUILD)/pic/libproto.a
PROTO_SOURCES := $(call sources,proto) $(PROTO_GENERATED).c
GENERATED_HEADERS += $(PROTO_GENERATED).h

$(PROTO_GENERATED).c $(PROTO_GENERATED).h &: proto/profd.proto
	@mkdir -p $(BUILD)/gen
	protoc-c --c_out=$(BUILD)/gen $<

$(PROTO_FOR_PROGRAMS): $(call program_objects,$(PROTO_SOURCES))
	$(archive)

$(PROTO_FOR_LIBRARIES): $(call library_objects,$(PROTO_SOURCES))
	$(archive)
