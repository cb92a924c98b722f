/* The aclprof calls that start and stop profiling. Each pair of start and stop is one job. */
#include "client/probe/aclprof_codes.h"
#include "client/probe/cann/devices.h"
#include "client/probe/embedded/config.h"
#include "client/probe/embedded/job.h"
#include "client/probe/embedded/owner.h"
#include "client/probe/invocation.h"
#include "common/log.h"
#include "common/path.h"
#include "common/text.h"

#define API PROFD__ORIGIN__ORIGIN_API

enum {
    MAX_VALUE = 256
};

static const aclError codes[] = {
    [PROFD__FAULT__FAULT_NONE] = ACLPROF_OK,
    [PROFD__FAULT__FAULT_SETTINGS] = ACLPROF_INVALID_CONFIG,
    [PROFD__FAULT__FAULT_UNBUILT_BIT] = ACLPROF_MODULES_UNSUPPORTED,
    [PROFD__FAULT__FAULT_OUTPUT] = ACLPROF_INVALID_FILE,
    [PROFD__FAULT__FAULT_BUSY] = ACLPROF_ALREADY_RUNNING,
    [PROFD__FAULT__FAULT_OTHER] = ACLPROF_PROFILING_FAILED,
};

/* What a start without a configuration means. */
static const struct aclprofConfig defaults = {
    UINT64_MAX, ACL_PROF_ACL_API | ACL_PROF_TASK_TIME | ACL_PROF_AICORE_METRICS, 0};

static char output[PATH_MAX] = ".";
static char values[ACL_PROF_ARGS_MAX][MAX_VALUE + 1];
static struct aclprofConfig current;

static aclError code_of(Profd__Fault fault)
{
    return (size_t)fault < COUNT_OF(codes) ? codes[fault] : ACLPROF_PROFILING_FAILED;
}

static aclError refuse(aclError code, const char *call, const char *why)
{
    log_error("%s: %s", call, why);
    return code;
}

static bool is_text(const char *text, size_t length, size_t limit)
{
    return text && length <= limit && strnlen(text, limit + 1) == length;
}

static bool set_output(const char *path)
{
    char absolute[PATH_MAX];
    struct error error;

    if (path_absolute(path, absolute, &error))
        return text_copy(output, sizeof(output), absolute);
    log_error("%s", error.text);
    return false;
}

static void propose(const struct aclprofConfig *config, struct proposal *proposal)
{
    Profd__OwnJob settings = PROFD__OWN_JOB__INIT;
    char *texts[COUNT_OF(values)];

    for (size_t kind = 0; kind < COUNT_OF(values); kind++)
        texts[kind] = values[kind];
    settings.origin = API;
    settings.bits = config->bits;
    settings.metrics = config->metrics;
    settings.default_metrics = config == &defaults;
    settings.devices = config == &defaults ? 0 : config->devices;
    settings.output = output;
    settings.values = texts;
    settings.n_values = COUNT_OF(texts);
    job_propose(&settings, proposal);
}

static aclError initialise(const char *path)
{
    if (!owner_allows(API))
        return invocation_mode() == INVOCATION_DYNAMIC ? ACLPROF_UNSUPPORTED
                                                       : ACLPROF_ALREADY_RUNNING;
    if (owner_get() == API)
        return refuse(ACLPROF_REPEATED_INIT, "aclprofInit", "Call aclprofFinalize first.");
    if (!set_output(path))
        return ACLPROF_INVALID_FILE;
    owner_take(API);
    return ACLPROF_OK;
}

aclError aclprofInit(const char *path, size_t length)
{
    if (length == 0 || !is_text(path, length, PATH_MAX - 1))
        return refuse(ACLPROF_INVALID_PARAM, __func__,
                      "It takes a path of 1 to 4095 bytes, and its strlen.");
    owner_lock();
    aclError result = initialise(path);
    owner_unlock();
    return result;
}

/* The value is kept only if an msprof takes it. */
static aclError set_value(aclprofConfigType kind, const char *value)
{
    char earlier[sizeof(values[0])];
    struct proposal proposal;

    /* As with the vendor, this call succeeds even where the others would lose. */
    if (!owner_allows(API))
        return ACLPROF_OK;
    if (kind == ACL_PROF_PATH)
        return !*value || set_output(value) ? ACLPROF_OK : ACLPROF_INVALID_CONFIG;
    text_copy(earlier, sizeof(earlier), values[kind]);
    text_copy(values[kind], sizeof(earlier), value);
    propose(&defaults, &proposal);
    job_withdraw(&proposal);
    if (!proposal.fault)
        return ACLPROF_OK;
    text_copy(values[kind], sizeof(earlier), earlier);
    return refuse(kind == ACL_PROF_NTS_METRICS ? ACLPROF_INVALID_PARAM : code_of(proposal.fault),
                  "aclprofSetConfig", proposal.why.text);
}

aclError aclprofSetConfig(aclprofConfigType kind, const char *value, size_t length)
{
    if (kind <= ACL_PROF_ARGS_MIN || kind >= ACL_PROF_ARGS_MAX ||
        !is_text(value, length, MAX_VALUE))
        return refuse(ACLPROF_INVALID_PARAM, __func__,
                      "It takes an aclprofConfigType, a text of up to 256 bytes, and its strlen.");
    owner_lock();
    aclError result = set_value(kind, value);
    owner_unlock();
    return result;
}

/* A further start with the same data adds its devices to the job. */
static aclError widen(const struct aclprofConfig *config)
{
    if (config->bits != current.bits ||
        ((config->bits & ACL_PROF_AICORE_METRICS) && config->metrics != current.metrics))
        return refuse(ACLPROF_INVALID_CONFIG, "aclprofStart",
                      "Profiling runs with another configuration. Call aclprofStop first.");
    current.devices |= config->devices;
    devices_choose(current.devices);
    devices_enter_job();
    return devices_are_armed() ? ACLPROF_OK : ACLPROF_PROFILING_FAILED;
}

static aclError start(const struct aclprofConfig *config)
{
    struct proposal proposal;

    if (!owner_allows(API))
        return ACLPROF_ALREADY_RUNNING;
    if (config->bits == 0)
        return refuse(ACLPROF_INVALID_PARAM, "aclprofStart", "Ask for some ACL_PROF_ data type.");
    if (job_is_running())
        return widen(config);
    owner_take(API);
    propose(config, &proposal);

    Profd__Fault fault = job_start(&proposal, config->devices);
    if (!fault && !devices_are_armed()) {
        fault = job_stop();
        return fault ? code_of(fault) : ACLPROF_PROFILING_FAILED;
    }
    current = *config;
    owner_check_dump();
    return code_of(fault);
}

aclError aclprofStart(const aclprofConfig *config)
{
    owner_lock();
    aclError result = start(config ? config : &defaults);
    owner_unlock();
    return result;
}

static aclError stop(const struct aclprofConfig *config)
{
    if (!owner_allows(API))
        return ACLPROF_ALREADY_RUNNING;
    if (config && job_is_running() && config->bits != current.bits)
        return refuse(ACLPROF_INVALID_CONFIG, "aclprofStop",
                      "Pass the configuration that aclprofStart was given.");
    return job_stop() ? ACLPROF_PROFILING_FAILED : ACLPROF_OK;
}

aclError aclprofStop(const aclprofConfig *config)
{
    owner_lock();
    aclError result = stop(config);
    owner_unlock();
    return result;
}

aclError aclprofFinalize(void)
{
    owner_lock();
    aclError result = !owner_allows(API) ? ACLPROF_ALREADY_RUNNING
                      : owner_release()  ? ACLPROF_PROFILING_FAILED
                                         : ACLPROF_OK;
    owner_unlock();
    return result;
}
