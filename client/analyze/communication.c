#include "client/analyze/communication.h"

#include "client/base/sort.h"
#include "common/ascend/enums.h"
#include "common/text.h"

#define NO_RANK UINT32_MAX

enum {
    LARGE_RDMA_BYTES = 500 * 1000,
    LARGE_COPY_BYTES = 32 * 1000 * 1000,
};

struct step {
    const struct transfer *run;
    const struct transfer_info *info;
};

struct walk {
    struct communication *sum;
    const struct capture *capture;
    size_t acknowledgements;
    bool on_master_plane;
    bool has_moved;
};

DEFINE_SORT(sort_steps, struct step, a->info->plane < b->info->plane)

const char *link_name(enum link_kind link)
{
    static const char *const names[LINK_KINDS] = {"RDMA", "HCCS", "PCIE", "SDMA", "SIO", "LOCAL"};

    return names[link];
}

static enum link_kind link_of_copy(const struct transfer_info *info)
{
    switch (info->link) {
    case HCCL_LINK_ON_CHIP:
        return LINK_LOCAL;
    case HCCL_LINK_HCCS:
    case HCCL_LINK_HCCS_SW:
        return LINK_HCCS;
    case HCCL_LINK_PCIE:
        return LINK_PCIE;
    case HCCL_LINK_SIO:
        return LINK_SIO;
    default:
        return LINK_SDMA;
    }
}

static void add_to(struct volume *volume, uint64_t bytes, double time)
{
    *volume =
        (struct volume){volume->bytes + (double)bytes, volume->time + time, volume->count + 1};
}

static void add_to_link(struct communication *sum, enum link_kind link, uint64_t bytes, double time)
{
    struct link_use *use = &sum->links[link];

    add_to(&use->volume, bytes, time);
    add_to(&map_item(&use->size_rows, bytes, &use->sizes, .bytes = bytes)->volume, bytes, time);
    if (link == LINK_HCCS || link == LINK_PCIE || link == LINK_SIO)
        add_to(&sum->links[LINK_SDMA].volume, bytes, time);
    if (link != LINK_SDMA)
        use->large_packets += bytes > (link == LINK_RDMA ? LARGE_RDMA_BYTES : LARGE_COPY_BYTES);
}

static void add_to_pair(struct communication *sum, const struct transfer_info *info,
                        enum link_kind link, uint64_t bytes, double time)
{
    uint32_t source = info->local_rank;
    uint32_t destination = info->remote_rank == NO_RANK ? source : info->remote_rank;

    if (source == NO_RANK)
        return;

    struct rank_pair *pair = map_item(&sum->pair_rows, map_key(source, destination), &sum->pairs,
                                      .source = source, .destination = destination);

    pair->link = link;
    add_to(&pair->volume, bytes, time);
}

static void add_transit(struct walk *walk, const struct step *first, const struct step *last,
                        enum link_kind link, uint64_t bytes)
{
    double time = (double)(last->run->end - first->run->start);

    add_to_link(walk->sum, link, bytes, time);
    add_to_pair(walk->sum, first->info, link, bytes, time);
    if (walk->on_master_plane && link != LINK_LOCAL) {
        walk->sum->transit += time;
        walk->has_moved = true;
    }
}

/* Payloads in a row and their acknowledgements are one transit. Returns the step after them. */
static const struct step *take_payloads(struct walk *walk, const struct step *first,
                                        const struct step *end)
{
    const struct step *next = first;
    uint64_t bytes = 0;

    for (; next < end && next->info->rdma_type == HCCL_RDMA_PAYLOAD; next++)
        bytes += next->info->bytes;
    if ((size_t)(end - next) < walk->acknowledgements)
        return next;
    next += walk->acknowledgements;
    add_transit(walk, first, next - 1, LINK_RDMA, bytes);
    return next;
}

static void take_step(struct walk *walk, const struct step *step)
{
    const char *name = capture_cstr(walk->capture, step->info->name);
    double time = (double)(step->run->end - step->run->start);

    if (step->info->transport == HCCL_TRANSPORT_SDMA &&
        (text_equal(name, "Memcpy") || text_equal(name, "Reduce_Inline"))) {
        add_transit(walk, step, step, link_of_copy(step->info), step->info->bytes);
    } else if (walk->on_master_plane && text_equal(name, "Notify_Wait")) {
        walk->sum->wait += time;
        walk->sum->synchronization += walk->has_moved ? 0 : time;
    }
}

static void walk_plane(struct walk *walk, const struct step *first, const struct step *end)
{
    int64_t last_end = first->run->end;

    for (const struct step *step = first; step < end; step++)
        last_end = MAX_OF(last_end, step->run->end);
    if (walk->on_master_plane)
        walk->sum->elapsed += (double)(last_end - first->run->start);
    for (const struct step *step = first; step < end;) {
        if (step->info->rdma_type == HCCL_RDMA_PAYLOAD)
            step = take_payloads(walk, step, end);
        else
            take_step(walk, step++);
    }
}

static struct step step_at(const struct capture *capture, const struct device *device,
                           const struct collective *collective, uint32_t index)
{
    const struct transfer *run = &device->transfers.items[collective->first_transfer + index];

    return (struct step){run, &capture->transfer_infos.items[run->info]};
}

static const struct transfer_info *first_master(const struct capture *capture,
                                                const struct device *device,
                                                const struct collective *collective)
{
    for (uint32_t i = 0; i < collective->transfer_count; i++) {
        const struct transfer_info *info = step_at(capture, device, collective, i).info;

        if (info->master && info->described)
            return info;
    }
    return NULL;
}

bool communication_is_known(const struct capture *capture, const struct device *device,
                            const struct collective *collective)
{
    return first_master(capture, device, collective) != NULL;
}

void communication_add(struct communication *sum, const struct capture *capture,
                       const struct device *device, const struct collective *collective)
{
    uint32_t master_plane = first_master(capture, device, collective)->plane;
    struct walk walk = {sum, capture,
                        .acknowledgements = collective_acknowledgements(capture, collective)};
    struct ARRAY_OF(struct step) steps = {0};

    for (uint32_t i = 0; i < collective->transfer_count; i++)
        *array_push(&steps) = step_at(capture, device, collective, i);
    sort_steps(steps.items, steps.count);
    for (size_t first = 0, end = 0; first < steps.count; first = end) {
        uint32_t plane = steps.items[first].info->plane;

        while (end < steps.count && steps.items[end].info->plane == plane)
            end++;
        walk.on_master_plane = plane == master_plane;
        walk_plane(&walk, steps.items + first, steps.items + end);
    }
    sum->start = collective->start;
    array_free(&steps);
}

void communication_free(struct communication *sum)
{
    for (int link = 0; link < LINK_KINDS; link++) {
        array_free(&sum->links[link].sizes);
        map_free(&sum->links[link].size_rows);
    }
    array_free(&sum->pairs);
    map_free(&sum->pair_rows);
}
