/* The stamp calls of acl/acl_prof.h. They check in the vendor's order and return its codes. */
#include "acl/acl_prof.h"

#include "client/probe/aclprof_codes.h"
#include "client/probe/markers/domain.h"
#include "client/probe/markers/marker.h"
#include "client/probe/markers/registry.h"

#include <stdlib.h>
#include <string.h>

enum {
    STAMP_MESSAGE_SIZE = 128
};

/* A handle is a number that is never reused, so a stale one is an error and not a crash. */
struct stamp {
    uint64_t handle;
    uint32_t category;
    int32_t payload_type;
    char message[STAMP_MESSAGE_SIZE];
};

/* A push or range that has not ended. */
struct span {
    uint64_t key;
    uint64_t id;
    uint64_t outer_push;
};

static struct registry stamps = {.compare = registry_compare_ids};
static struct registry pushes = {.compare = registry_compare_ids};
static struct registry ranges = {.compare = registry_compare_ids};
static _Thread_local uint64_t latest_push;

static struct stamp *find(const void *handle)
{
    return registry_find(&stamps, &(uint64_t){(uintptr_t)handle});
}

void *aclprofCreateStamp(void)
{
    static _Atomic uint64_t last_handle;
    struct stamp *stamp = marker_generation() ? calloc(1, sizeof(*stamp)) : NULL;

    if (!stamp)
        return NULL;
    stamp->handle = ++last_handle;
    if (registry_add(&stamps, stamp))
        return (void *)(uintptr_t)stamp->handle;
    free(stamp);
    return NULL;
}

void aclprofDestroyStamp(void *stamp)
{
    free(registry_take(&stamps, &(uint64_t){(uintptr_t)stamp}));
}

aclError aclprofSetStampTraceMessage(void *stamp, const char *message, uint32_t length)
{
    struct stamp *found = find(stamp);

    if (!found || !message || length >= STAMP_MESSAGE_SIZE)
        return ACLPROF_FAILED;
    *(char *)mempcpy(found->message, message, strnlen(message, length)) = '\0';
    return ACLPROF_OK;
}

aclError aclprofSetStampCategory(void *stamp, uint32_t category)
{
    struct stamp *found = find(stamp);

    if (!found)
        return ACLPROF_FAILED;
    found->category = category;
    return ACLPROF_OK;
}

/*
 * The vendor exports these two without declaring them, and keeps neither the value nor the name.
 * They are here so that its versions never meet one of our stamps.
 */
EXPORTED aclError aclprofSetStampPayload(void *stamp, int32_t type, void *value);
EXPORTED aclError aclprofSetCategoryName(uint32_t category, const char *name);

aclError aclprofSetStampPayload(void *stamp, int32_t type, void *value)
{
    struct stamp *found = find(stamp);

    if (!found || !value)
        return ACLPROF_FAILED;
    found->payload_type = type;
    return ACLPROF_OK;
}

aclError aclprofSetCategoryName(uint32_t category UNUSED, const char *name)
{
    return name && marker_generation() ? ACLPROF_OK : ACLPROF_FAILED;
}

static void place(const struct stamp *stamp, enum mark_event event, uint64_t id)
{
    marker_place(event == MARK_EVENT_MARKER ? MARKER_INSTANT : MARKER_START, id,
                 &(struct marker){event, domain_id(NULL), stamp->message, .is_stamp = true,
                                  .category = stamp->category,
                                  .payload_type = stamp->payload_type});
}

aclError aclprofMark(void *stamp)
{
    const struct stamp *found = find(stamp);

    if (!found || !marker_generation())
        return ACLPROF_FAILED;
    place(found, MARK_EVENT_MARKER, marker_new_id());
    return ACLPROF_OK;
}

aclError aclprofMarkEx(const char *message, size_t length, aclrtStream stream)
{
    if (!message || !stream || length == 0 || length >= MARK_MESSAGE_SIZE ||
        strnlen(message, MARK_MESSAGE_SIZE) != length || !marker_generation())
        return ACLPROF_FAILED;

    struct marker marker = {MARK_EVENT_MARKER_EX, domain_id(NULL), message, .stream = stream};
    return marker_place(MARKER_INSTANT, marker_new_id(), &marker) ? ACLPROF_OK : ACLPROF_FAILED;
}

static aclError open_span(struct registry *open, struct span span, const void *handle,
                          enum mark_event event)
{
    const struct stamp *stamp = find(handle);
    struct span *kept = stamp && marker_generation() ? malloc(sizeof(*kept)) : NULL;

    if (!kept)
        return ACLPROF_FAILED;
    *kept = span;
    if (registry_add(open, kept) != kept) {
        free(kept);
        return ACLPROF_FAILED;
    }
    place(stamp, event, span.id);
    return ACLPROF_OK;
}

/* Takes `span`, which may be NULL. */
static aclError close_span(struct span *span)
{
    bool recorded = span && marker_generation();

    if (recorded)
        marker_place(MARKER_END, span->id, &(struct marker){0});
    free(span);
    return recorded ? ACLPROF_OK : ACLPROF_FAILED;
}

aclError aclprofPush(void *stamp)
{
    if (!stamp)
        return ACLPROF_INVALID_PARAM;

    uint64_t id = marker_new_id();
    aclError result =
        open_span(&pushes, (struct span){id, id, latest_push}, stamp, MARK_EVENT_PUSH_POP);
    if (result == ACLPROF_OK)
        latest_push = id;
    return result;
}

aclError aclprofPop(void)
{
    struct span *push = registry_take(&pushes, &latest_push);

    if (push)
        latest_push = push->outer_push;
    return close_span(push);
}

aclError aclprofRangeStart(void *stamp, uint32_t *range)
{
    if (!stamp || !range)
        return ACLPROF_INVALID_PARAM;

    uint64_t id = marker_new_id();
    aclError result =
        open_span(&ranges, (struct span){(uint32_t)id, id, 0}, stamp, MARK_EVENT_START_END);
    if (result == ACLPROF_OK)
        *range = (uint32_t)id;
    return result;
}

aclError aclprofRangeStop(uint32_t range)
{
    return close_span(registry_take(&ranges, &(uint64_t){range}));
}
