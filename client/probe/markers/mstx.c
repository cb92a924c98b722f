#include "client/probe/markers/mstx.h"

#include "client/probe/markers/domain.h"
#include "client/probe/markers/marker.h"
#include "client/probe/markers/offer.h"
#include "client/probe/markers/registry.h"
#include "client/probe/tap.h"

#include <stdlib.h>

/* Only a range on a stream is remembered, since its end has to go to the same stream. */
struct stream_range {
    uint64_t id;
    void *stream;
    uint32_t generation;
};

static struct registry stream_ranges = {.compare = registry_compare_ids};

/* Returns the generation of the job that takes the marker, or 0. */
static uint32_t describe(struct marker *marker, struct domain *domain)
{
    uint32_t generation = marker_generation();

    if (!generation || !domain_is_wanted(domain, generation))
        return 0;
    marker->domain = domain_id(domain);
    return generation;
}

static void domain_mark(struct domain *domain, const char *message, void *stream)
{
    struct marker marker = {MARK_EVENT_MARKER, .message = message, .stream = stream};
    const struct tap *tap = tap_get();

    if (tap)
        tap->mark(domain_name(domain), message, stream);
    else if (describe(&marker, domain))
        marker_place(MARKER_INSTANT, marker_new_id(), &marker);
}

static void remember(struct stream_range range)
{
    struct stream_range *kept = malloc(sizeof(*kept));

    if (!kept)
        return;
    *kept = range;
    if (registry_add(&stream_ranges, kept) != kept)
        free(kept);
}

static uint64_t domain_range_start(struct domain *domain, const char *message, void *stream)
{
    struct marker marker = {MARK_EVENT_START_END, .message = message, .stream = stream};
    const struct tap *tap = tap_get();

    if (tap)
        return tap->start_range(domain_name(domain), message, stream);
    uint32_t generation = describe(&marker, domain);
    if (!generation)
        return 0;
    uint64_t id = marker_new_id();
    if (marker_place(MARKER_START, id, &marker) && stream)
        remember((struct stream_range){id, stream, generation});
    return id;
}

static void range_end(uint64_t id)
{
    const struct tap *tap = tap_get();

    if (tap)
        tap->end_range(id);
    if (tap || id == 0)
        return;

    struct stream_range *range = registry_take(&stream_ranges, &id);
    uint32_t generation = marker_generation();
    /* An earlier job, or the parent of a fork, has the other point. */
    void *stream = range && range->generation == generation ? range->stream : NULL;

    free(range);
    if (generation)
        marker_place(MARKER_END, id, &(struct marker){.stream = stream});
}

static void domain_range_end(struct domain *domain UNUSED, uint64_t id)
{
    range_end(id);
}

static void mark(const char *message, void *stream)
{
    domain_mark(NULL, message, stream);
}

static uint64_t range_start(const char *message, void *stream)
{
    return domain_range_start(NULL, message, stream);
}

static void get_tool_id(uint64_t *id)
{
    if (id)
        *id = MSTX_TOOL_MSPROF_ID;
}

/* Slots that are left alone do nothing: destroying a domain, and the memory calls. */
static const struct mstx_offer offers[] = {
    {MSTX_API_MODULE_CORE, MSTX_API_CORE_MARK_A, mark},
    {MSTX_API_MODULE_CORE, MSTX_API_CORE_RANGE_START_A, range_start},
    {MSTX_API_MODULE_CORE, MSTX_API_CORE_RANGE_END, range_end},
    {MSTX_API_MODULE_CORE, MSTX_API_CORE_GET_TOOL_ID, get_tool_id},
    {MSTX_API_MODULE_CORE_DOMAIN, MSTX_API_CORE2_DOMAIN_CREATE_A, domain_create},
    {MSTX_API_MODULE_CORE_DOMAIN, MSTX_API_CORE2_DOMAIN_MARK_A, domain_mark},
    {MSTX_API_MODULE_CORE_DOMAIN, MSTX_API_CORE2_DOMAIN_RANGE_START_A, domain_range_start},
    {MSTX_API_MODULE_CORE_DOMAIN, MSTX_API_CORE2_DOMAIN_RANGE_END, domain_range_end},
};

/* It binds with or without a job, since one may begin later. */
int mstx_bind_tool(mstxGetModuleFuncTableFunc get_table)
{
    return mstx_offer(get_table, offers, COUNT_OF(offers));
}
