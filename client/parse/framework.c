#include "client/parse/framework.h"

#include "client/base/sort.h"
#include "client/parse/framework_records.h"

#define HOST_TASK_TYPE "HOST_CPU"

DEFINE_SORT(sort_calls, struct framework_call,
            a->start < b->start || (a->start == b->start && a->end > b->end))

/* From times alone, so that lost records and scopes that overlap leave the rest right. */
static void nest_calls(struct framework *framework)
{
    struct framework_call *calls = framework->calls.items;
    struct map latest_of_thread = {0};

    for (uint32_t row = 0; row < framework->calls.count; row++) {
        uint32_t parent = map_put(&latest_of_thread, calls[row].thread, row);

        while (parent != NO_ROW && calls[parent].end < calls[row].end)
            parent = calls[parent].parent;
        calls[row].parent = parent;
        calls[row].depth = parent == NO_ROW ? 0 : calls[parent].depth + 1;
    }
    map_free(&latest_of_thread);
}

static bool used_npu(const struct capture *capture)
{
    array_each (device, &capture->devices)
        if (device->launched || device->tasks.count)
            return true;
    return false;
}

static uint32_t operator_row(struct capture *capture, struct framework_signature *signature)
{
    if (signature->info == NO_ROW) {
        struct operator_info info = operator_unknown;

        info.name = info.type = signature->name;
        info.task_type = pool_add_cstr(&capture->strings, HOST_TASK_TYPE);
        info.inputs = signature->inputs;
        info.outputs = signature->outputs;
        signature->info = (uint32_t)capture->operators.count;
        *array_push(&capture->operators) = info;
    }
    return signature->info;
}

/* Only operators hide operators, so no time is listed twice on a thread. */
static void list_outermost_operators(struct framework *framework, struct capture *capture)
{
    struct map latest_of_thread = {0};

    array_each (call, &framework->calls) {
        struct framework_signature *signature = &framework->signatures.items[call->signature];

        if (signature->role != ROLE_OPERATOR)
            continue;

        uint32_t latest = map_get(&latest_of_thread, call->thread);

        if (latest != NO_ROW && call->end <= capture->host_operators.items[latest].end)
            continue;
        map_put(&latest_of_thread, call->thread, (uint32_t)capture->host_operators.count);
        *array_push(&capture->host_operators) = (struct host_operator){
            .start = call->start,
            .end = call->end,
            .thread = call->thread,
            .info = operator_row(capture, signature),
        };
    }
    map_free(&latest_of_thread);
}

void framework_parse(struct framework *framework, struct capture *capture)
{
    framework_records_read(framework, capture);
    sort_calls(framework->calls.items, framework->calls.count);
    nest_calls(framework);
    /* After a kill there is no end_info, and these may be the only records. */
    array_each (call, &framework->calls)
        capture->host.end = MAX_OF(capture->host.end, call->end);
    if (!used_npu(capture))
        list_outermost_operators(framework, capture);
}

void framework_free(struct framework *framework)
{
    array_free(&framework->signatures);
    array_free(&framework->calls);
}
