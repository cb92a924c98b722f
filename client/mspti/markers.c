#include "client/mspti/markers.h"

#include "client/mspti/buffers.h"
#include "client/mspti/epoch.h"
#include "client/mspti/host.h"
#include "client/mspti/points.h"
#include "client/mspti/texts.h"
#include "client/probe/keyed.h"
#include "client/probe/markers/registry.h"
#include "client/probe/recorder.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    DOMAIN_NAME_LIMIT = 255,
    MOST_OPEN_RANGES = 1 << 20,
};

struct range {
    struct keyed_item item;
    void *stream;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct keyed open_ranges;
static _Atomic uint64_t last_id;

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

static struct registry disabled_domains = {.compare = compare_names};

static bool is_wanted(const char *domain)
{
    return activity_wants(KIND_BIT(MARKER)) &&
           (disabled_domains.count == 0 || !registry_find(&disabled_domains, domain));
}

/* Returns whether the stream, if there is one, took its point. */
static bool place(enum point point, uint64_t id, const char *name, const char *domain, void *stream)
{
    msptiActivityMarker record = {
        .kind = MSPTI_ACTIVITY_KIND_MARKER,
        .sourceKind = MSPTI_ACTIVITY_SOURCE_KIND_HOST,
        .timestamp = epoch_from_raw(epoch_raw_now()),
        .id = id,
        .objectId.pt = {host_process_id(), recorder_thread_id()},
        .name = name,
        .domain = domain,
    };
    bool on_stream = stream && points_mark(point, id, stream);

    record.flag = points_flag(point, on_stream);
    buffers_put(&record, sizeof(record));
    return on_stream;
}

void markers_mark(const char *domain, const char *message, void *stream)
{
    if (!is_wanted(domain))
        return;
    const char *name = texts_keep(message ? message : "");

    if (name)
        place(POINT_MARK, ++last_id, name, domain, stream);
    else
        activity_drop(DROP_NO_MEMORY, 1);
}

uint64_t markers_start_range(const char *domain, const char *message, void *stream)
{
    if (!is_wanted(domain))
        return 0;
    const char *name = texts_keep(message ? message : "");
    struct range *range = name ? malloc(sizeof(*range)) : NULL;

    if (!range) {
        activity_drop(DROP_NO_MEMORY, 2);
        return 0;
    }
    uint64_t id = ++last_id;
    bool on_stream = place(POINT_RANGE_START, id, name, domain, stream);

    *range = (struct range){{.key = id}, on_stream ? stream : NULL};
    pthread_mutex_lock(&lock);
    bool kept = open_ranges.count < MOST_OPEN_RANGES && keyed_add(&open_ranges, &range->item);
    pthread_mutex_unlock(&lock);
    if (!kept) {
        free(range);
        activity_drop(DROP_NO_MEMORY, 1);
    }
    return id;
}

void markers_end_range(uint64_t id)
{
    pthread_mutex_lock(&lock);
    struct range *range = keyed_take(&open_ranges, id);
    pthread_mutex_unlock(&lock);
    if (range && activity_wants(KIND_BIT(MARKER)))
        place(POINT_RANGE_END, id, "", "", range->stream);
    free(range);
}

void markers_give_up(void)
{
    pthread_mutex_lock(&lock);
    keyed_clear(&open_ranges);
    pthread_mutex_unlock(&lock);
}

void markers_forget(void)
{
    pthread_mutex_init(&lock, NULL);
    open_ranges = (struct keyed){0};
}

static bool is_domain_name(const char *name)
{
    return name && strnlen(name, DOMAIN_NAME_LIMIT) < DOMAIN_NAME_LIMIT;
}

msptiResult msptiActivityEnableMarkerDomain(const char *name)
{
    if (!is_domain_name(name))
        return MSPTI_ERROR_INVALID_PARAMETER;
    registry_take(&disabled_domains, name);
    return MSPTI_SUCCESS;
}

msptiResult msptiActivityDisableMarkerDomain(const char *name)
{
    if (!is_domain_name(name))
        return MSPTI_ERROR_INVALID_PARAMETER;
    const char *kept = texts_keep(name);

    return kept && registry_add(&disabled_domains, (void *)kept) ? MSPTI_SUCCESS
                                                                 : MSPTI_ERROR_INNER;
}
