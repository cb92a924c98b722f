/* The host's description of collectives and of their tasks. */
#include "client/parse/host.h"

uint32_t host_add_collective(struct host_parser *parser, const struct launch *launch,
                             struct note_range notes, const struct api *node)
{
    struct capture *capture = parser->capture;
    struct collective_info info = {.data_type = HCCL_NOT_REPORTED};
    string_id type = STRING_NA;

    for (const struct note *note = notes.first; note != notes.end; note++) {
        if (note->kind == NOTE_COLLECTIVE)
            info = host_fact(parser, note->value, struct collective_info);
        else if (note->kind == NOTE_BASICS && type == STRING_NA)
            type = host_fact(parser, note->value, struct operator_basics).type;
    }
    info.name = node->item;
    info.type = type;
    info.connection = launch->connection;
    info.model = launch->model;
    *array_push(&capture->collective_infos) = info;
    return (uint32_t)capture->collective_infos.count - 1;
}

struct transfer_maker {
    struct capture *capture;
    const struct launch *model;
    size_t first_own; /* launches that the same record already made, as a kernel's */
    size_t own_count;
    uint32_t collective;
    bool master;
};

static uint32_t add_undescribed(struct capture *capture)
{
    *array_push(&capture->transfer_infos) = (struct transfer_info){
        .local_rank = UINT32_MAX,
        .remote_rank = UINT32_MAX,
        .data_type = HCCL_NOT_REPORTED,
        .link = HCCL_NOT_REPORTED,
        .transport = HCCL_NOT_REPORTED,
        .rdma_type = HCCL_NOT_REPORTED,
        .notify = UINT64_MAX,
    };
    return (uint32_t)capture->transfer_infos.count - 1;
}

static struct launch *launch_for(const struct transfer_maker *maker, uint32_t context)
{
    struct capture *capture = maker->capture;

    for (size_t i = 0; i < maker->own_count; i++)
        if (capture->launches.items[maker->first_own + i].key.context == context)
            return &capture->launches.items[maker->first_own + i];
    struct launch *launch = array_push(&capture->launches);
    *launch = *maker->model;
    launch->key.context = context;
    return launch;
}

static void add_transfer(const struct transfer_maker *maker, uint32_t context, uint32_t row)
{
    struct capture *capture = maker->capture;
    struct collective_info *collective = &capture->collective_infos.items[maker->collective];

    if (row == NO_ROW)
        row = add_undescribed(capture);
    struct transfer_info *info = &capture->transfer_infos.items[row];
    info->collective = maker->collective;
    info->master = maker->master;
    if (info->described)
        collective->rank_size = info->rank_size;
    if (collective->group == STRING_NA) {
        collective->group = info->group;
        collective->group_hash = info->group_hash;
    }
    if (info->group == STRING_NA)
        info->group = collective->group;
    launch_for(maker, context)->transfer = row;
}

/* The notes are in order of context. */
static void add_range(const struct transfer_maker *maker, struct note_range notes, uint32_t first,
                      uint32_t last)
{
    const struct note *note = notes.first;

    for (uint32_t context = first; context <= last; context++) {
        while (note != notes.end && note->subject < context)
            note++;
        add_transfer(maker, context,
                     note != notes.end && note->subject == context ? note->value : NO_ROW);
    }
}

void host_add_transfers(struct host_parser *parser, const struct launch *model, size_t first_own,
                        struct note_range notes, const struct api *call, uint32_t collective)
{
    struct capture *capture = parser->capture;
    const struct transfer_maker maker = {
        capture,    model,
        first_own,  capture->launches.count - first_own,
        collective, api_kind(capture, call)->master,
    };
    bool ranged = false;

    for (const struct note *note = notes.first; note != notes.end; note++) {
        if (note->kind != NOTE_CONTEXT_RANGE)
            continue;
        const char *bounds = pool_get(&parser->facts, note->value).text;
        add_range(&maker, notes, load_u32(bounds, 0), load_u32(bounds, sizeof(uint32_t)));
        ranged = true;
    }
    if (ranged)
        launch_for(&maker, NO_CONTEXT);
    else if (notes.first == notes.end)
        add_transfer(&maker, NO_CONTEXT, NO_ROW);
    for (const struct note *note = notes.first; !ranged && note != notes.end; note++)
        add_transfer(&maker, note->subject, note->value);
}
