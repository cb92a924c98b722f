#include "client/probe/replay/markers.h"

#include "client/probe/markers/offer.h"
#include "client/probe/replay/hook.h"
#include "client/probe/replay/messages.h"
#include "client/probe/replay/range.h"

#include <stdlib.h>
#include <string.h>

/* Any thread may end a range, but it covers only the launches of the one that started it. */
struct open_range {
    uint64_t id;
    pthread_t thread;
    struct open_range *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct open_range *open_ranges;
static uint64_t last_id;
static const char *wanted; /* NULL without --mstx=on */

static void unlock_in_child(void)
{
    pthread_mutex_init(&lock, NULL);
}

static void read_environment(void)
{
    const char *list = getenv(REPLAY_RANGES_VARIABLE);

    wanted = list ? strdup(list) : NULL;
    pthread_atfork(NULL, NULL, unlock_in_child);
}

__attribute__((constructor)) static void read_environment_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, read_environment);
}

bool markers_in_range(void)
{
    read_environment_once();
    bool inside = !wanted;

    pthread_mutex_lock(&lock);
    for (const struct open_range *range = open_ranges; range && !inside; range = range->next)
        inside = pthread_equal(range->thread, pthread_self());
    pthread_mutex_unlock(&lock);
    return inside;
}

static bool is_wanted(const char *message)
{
    for (const char *at = wanted; message && *at;) {
        size_t length = strcspn(at, "|");

        if (strncmp(at, message, length) == 0 && message[length] == '\0')
            return true;
        at += length + (at[length] == '|');
    }
    return !*wanted;
}

static uint64_t range_start(const char *message, void *stream UNUSED)
{
    struct open_range *range = is_wanted(message) ? malloc(sizeof(*range)) : NULL;

    pthread_mutex_lock(&lock);
    uint64_t id = ++last_id;
    if (range) {
        *range = (struct open_range){id, pthread_self(), open_ranges};
        open_ranges = range;
    }
    pthread_mutex_unlock(&lock);
    return id;
}

static void range_end(uint64_t id)
{
    struct open_range **link = &open_ranges;

    pthread_mutex_lock(&lock);
    while (*link && (*link)->id != id)
        link = &(*link)->next;
    struct open_range *ended = *link;
    if (ended)
        *link = ended->next;
    pthread_mutex_unlock(&lock);
    free(ended);

    if (!markers_in_range() && !hook_is_inside) {
        hook_is_inside = true;
        range_close();
        hook_is_inside = false;
    }
}

/* Domains make no difference here, so they are all one. */
static void *domain_create(const char *name UNUSED)
{
    return &open_ranges;
}

static uint64_t domain_range_start(void *domain UNUSED, const char *message, void *stream)
{
    return range_start(message, stream);
}

static void domain_range_end(void *domain UNUSED, uint64_t id)
{
    range_end(id);
}

static void get_tool_id(uint64_t *id)
{
    if (id)
        *id = MSTX_TOOL_MSOPPROF_ID;
}

EXPORTED int InitInjectionMstx(mstxGetModuleFuncTableFunc get_table);

int InitInjectionMstx(mstxGetModuleFuncTableFunc get_table)
{
    static const struct mstx_offer offers[] = {
        {MSTX_API_MODULE_CORE, MSTX_API_CORE_RANGE_START_A, range_start},
        {MSTX_API_MODULE_CORE, MSTX_API_CORE_RANGE_END, range_end},
        {MSTX_API_MODULE_CORE, MSTX_API_CORE_GET_TOOL_ID, get_tool_id},
        {MSTX_API_MODULE_CORE_DOMAIN, MSTX_API_CORE2_DOMAIN_CREATE_A, domain_create},
        {MSTX_API_MODULE_CORE_DOMAIN, MSTX_API_CORE2_DOMAIN_RANGE_START_A, domain_range_start},
        {MSTX_API_MODULE_CORE_DOMAIN, MSTX_API_CORE2_DOMAIN_RANGE_END, domain_range_end},
    };

    read_environment_once();
    return wanted ? mstx_offer(get_table, offers, COUNT_OF(offers)) : MSTX_FAIL;
}
