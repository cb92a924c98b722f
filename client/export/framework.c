#include "client/export/framework.h"

/* Up to `type`, the columns of torch_npu's table, which MindStudio Insight reads. */
#define CALL_COLUMNS                                                                               \
    "startNs INTEGER, endNs INTEGER, globalTid INTEGER, connectionId INTEGER, name INTEGER, "      \
    "sequenceNumber INTEGER, fwdThreadId INTEGER, inputDtypes INTEGER, inputShapes INTEGER, "      \
    "callchainId INTEGER, type INTEGER, depth INTEGER, outputDtypes INTEGER, "                     \
    "outputShapes INTEGER, role INTEGER, callId INTEGER, parentId INTEGER"

enum {
    API_TYPE_OPERATOR = 50001
};

static const char *const role_names[ROLE_COUNT] = {
    [ROLE_OPERATOR] = "operator", [ROLE_PARALLEL] = "parallel", [ROLE_BACKWARD] = "backward",
    [ROLE_WRAPPER] = "wrapper",   [ROLE_SCOPE] = "scope",
};

TIMELINE_INLINE void add_text(struct timeline *timeline, const struct capture *capture,
                              const char *key, string_id id)
{
    if (id != STRING_NA)
        timeline_arg_string(timeline, key, capture, id);
}

void draw_framework(const struct export *export, struct timeline *timeline)
{
    const struct framework *framework = export->framework;
    const struct capture *capture = export->capture;

    if (!framework->calls.count)
        return;

    uint32_t pid = timeline_process(timeline, LAYER_FRAMEWORK, HOST_DEVICE, "Python");

    array_each (call, &framework->calls) {
        const struct framework_signature *signature = framework_signature(framework, call);
        struct string name = capture_string(capture, signature->name);

        if (!interval_touches(export->parsed->kept, call->start, call->end))
            continue;
        timeline_numbered_thread(timeline, pid, call->thread, "Thread");
        /* The categories are torch.profiler's, which trace tools filter by. */
        timeline_span(timeline, (struct timeline_track){pid, call->thread}, call->start, call->end,
                      "", name.text, name.length,
                      signature->role == ROLE_SCOPE ? "user_annotation" : "cpu_op");
        if (call->sequence >= 0)
            timeline_arg_int(timeline, "Sequence number", call->sequence);
        add_text(timeline, capture, "Input Shapes", signature->inputs.shapes);
        add_text(timeline, capture, "Input Data Types", signature->inputs.types);
        add_text(timeline, capture, "Output Shapes", signature->outputs.shapes);
        add_text(timeline, capture, "Output Data Types", signature->outputs.types);
        timeline_end(timeline);
    }
}

static inline void put_optional(struct db_table *table, bool present, int64_t value)
{
    if (present)
        db_int(table, value);
    else
        db_null(table);
}

static inline void put_tensors(struct db_table *table, struct tensor_list tensors)
{
    put_optional(table, tensors.types != STRING_NA, tensors.types);
    put_optional(table, tensors.shapes != STRING_NA, tensors.shapes);
}

void store_framework(const struct export *export, struct database *db)
{
    const struct framework *framework = export->framework;

    if (!framework->calls.count)
        return;

    struct db_table *table = db_table_open(db, "PYTORCH_API", CALL_COLUMNS);
    int64_t roles[ROLE_COUNT];

    for (size_t role = 0; role < ROLE_COUNT; role++)
        roles[role] = db_cstring(db, role_names[role]);
    array_each (call, &framework->calls) {
        const struct framework_signature *signature = framework_signature(framework, call);

        if (!interval_touches(export->parsed->kept, call->start, call->end))
            continue;
        db_int(table, call->start);
        db_int(table, call->end);
        db_int(table, global_tid(export->capture, call->thread));
        db_null(table);
        db_int(table, signature->name);
        put_optional(table, call->sequence >= 0, call->sequence);
        db_null(table);
        put_tensors(table, signature->inputs);
        db_null(table);
        db_int(table, API_TYPE_OPERATOR);
        db_int(table, call->depth);
        put_tensors(table, signature->outputs);
        db_int(table, roles[signature->role]);
        db_int(table, call - framework->calls.items);
        put_optional(table, call->parent != NO_ROW, call->parent);
        db_end_row(table);
    }
    db_table_close(table);
}
