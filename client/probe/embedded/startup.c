/*
 * Profiling that settings ask for, from CANN's initialisation to its end. AscendCL passes
 * acl.json's "profiler" section to MsprofInit, and the graph engine its options; both end with
 * MsprofFinalize.
 */
#include "client/probe/aclprof_codes.h"
#include "client/probe/embedded/job.h"
#include "client/probe/embedded/owner.h"
#include "client/probe/invocation.h"
#include "client/probe/symbols.h"
#include "common/ascend/profapi_abi.h"
#include "common/log.h"
#include "common/text.h"

#include <stdlib.h>

#define RUNS_ON "The application runs on, unprofiled."

static uint64_t running_settings; /* a hash of their text */

static bool adopt(Profd__Origin origin, struct proposal *proposal)
{
    bool valid = proposal->fault != PROFD__FAULT__FAULT_SETTINGS;

    if (valid)
        owner_take(origin);
    if (job_start(proposal, UINT64_MAX) && valid) {
        owner_release();
        log_warning(RUNS_ON);
    }
    owner_check_dump();
    return valid;
}

/* False only for settings that are wrong: a busy or missing profd does not stop the application. */
static bool configure(Profd__Origin origin, const char *json)
{
    Profd__OwnJob settings = PROFD__OWN_JOB__INIT;
    uint64_t hash = profapi_hash(json, strlen(json));
    struct proposal proposal;

    if (owner_get() == origin) {
        if (hash != running_settings)
            log_warning("Profiling goes on as it began, without the change to %s.",
                        owner_name(origin));
        return true;
    }
    settings.origin = origin;
    settings.origin_name = (char *)owner_name(origin);
    settings.json = (char *)json;
    job_propose(&settings, &proposal);
    if (!proposal.wanted || !owner_allows(origin)) {
        job_withdraw(&proposal);
        return true;
    }
    running_settings = hash;
    return adopt(origin, &proposal);
}

/* NULL unless PROFILING_MODE asks for profiling. */
static const char *environment_options(void)
{
    static bool told;
    enum invocation_mode mode = invocation_mode();

    if (mode == INVOCATION_UNKNOWN && !told) {
        log_warning(INVOCATION_MODE_VARIABLE
                    "=%s starts nothing. Set it to true, false or dynamic.",
                    getenv(INVOCATION_MODE_VARIABLE));
        told = true;
    }
    return mode == INVOCATION_ON ? invocation_options() : NULL;
}

static bool configure_from(Profd__Origin origin, const char *data, size_t size)
{
    const char *inherited = environment_options();
    char *json = strndup(data, size);

    /* The graph engine passes on what it found in the environment. */
    if (json && inherited && origin == PROFD__ORIGIN__ORIGIN_GRAPH_OPTIONS &&
        text_equal(json, inherited))
        origin = PROFD__ORIGIN__ORIGIN_ENVIRONMENT;

    bool valid = json && configure(origin, json);
    free(json);
    return valid;
}

static bool configure_all(uint32_t source, const void *settings, uint32_t length)
{
    const struct profapi_graph_options *graph = settings;
    const char *inherited = environment_options();
    bool valid = true;

    if (source == PROFAPI_INIT_ACL_JSON)
        valid = settings && configure_from(PROFD__ORIGIN__ORIGIN_ACL_JSON, settings, length);
    else if (source == PROFAPI_INIT_GRAPH_OPTIONS)
        valid = settings && length == sizeof(*graph) &&
                configure_from(PROFD__ORIGIN__ORIGIN_GRAPH_OPTIONS, graph->options,
                               sizeof(graph->options));
    /* The caller passed none of this, so it is not the one to fail. */
    if (valid && inherited && !configure(PROFD__ORIGIN__ORIGIN_ENVIRONMENT, inherited))
        log_warning(RUNS_ON);
    return valid;
}

/* The original would load the vendor's collector beside us. */
int32_t MsprofInit(uint32_t source, void *settings, uint32_t length)
{
    if (owner_is_vendor() ||
        (source > PROFAPI_INIT_GRAPH_OPTIONS && source != PROFAPI_INIT_NO_SETTINGS)) {
        __typeof__(MsprofInit) *original = symbols_find_profapi(__func__);

        return original ? original(source, settings, length) : ACLPROF_FAILED;
    }
    owner_lock();
    bool valid = configure_all(source, settings, length);
    owner_unlock();
    return valid ? ACLPROF_OK : ACLPROF_FAILED;
}

int32_t MsprofFinalize(void)
{
    __typeof__(MsprofFinalize) *original = symbols_find_profapi(__func__);

    owner_lock();
    if (owner_get() > PROFD__ORIGIN__ORIGIN_API)
        owner_release();
    owner_unlock();
    return original ? original() : ACLPROF_OK;
}
