#include "client/probe/replay/measure.h"

#include "client/probe/replay/fusion.h"
#include "client/probe/replay/pass.h"
#include "client/probe/replay/primer.h"
#include "client/probe/replay/runtime.h"
#include "client/probe/replay/timeline.h"
#include "common/ascend/op_dump.h"
#include "common/ascend/profapi_abi.h"

#define L2_SET_BYTES ((size_t)OP_L2_WAYS * OP_L2_LINE_BYTES)
#define L2_BYTES_OF_310P (16 * MIB)
#define WARM_UP_COPY_BYTES MIB

enum {
    CACHE_PREFETCH = 0,
    PROBE_BLOCKS = 1,
    PROBE_MOVES = 2,
    MAX_STEPS = OP_MAX_PASSES + 2,
};

/* In application replay, each run of the application takes one. */
struct step {
    bool (*take)(struct measurement *measurement, const struct step *step, struct error *error);
    struct pass pass;
};

static enum ticket_fusion fusion_of(const struct measurement *measurement)
{
    return measurement->tickets[0].fusion;
}

static size_t l2_bytes(const struct device *device)
{
    return device->soc.l2_sets ? device->soc.l2_sets * L2_SET_BYTES : L2_BYTES_OF_310P;
}

/* Puts memory back as it was before the first run. */
static bool measure_rewind(struct measurement *measurement, struct error *error)
{
    if (measurement->runs == 0 || snapshot_restore(&measurement->snapshot, error))
        return true;
    measurement->status = RUNTIME_INTERNAL_ERROR; /* the application must not trust its memory */
    return false;
}

static bool measure_run(struct measurement *measurement, struct error *error)
{
    const struct launch *launch = measurement->launch;
    const struct launch *server = measurement->server;
    int32_t status = server && measurement->runs > 0 ? fusion_launch_server(server, launch) : 0;

    measurement->runs++;
    if (status == 0)
        status = launch->call(launch->parameters);
    if (status == 0)
        status = runtime_await(launch->stream);
    if (status == 0 && server)
        status = runtime_await(server->stream);
    measurement->status = status;
    return runtime_check(status, "run the kernel", error);
}

/* Twice the cache's size is read, since what it drops first is not always the oldest. */
static bool flush_l2(struct measurement *measurement, struct error *error)
{
    void *stream = measurement->launch->stream;
    size_t size = l2_bytes(measurement->device);
    char *sweep = measurement->sweep;
    bool prefetched = measurement->device->soc.family == OP_FAMILY_A2;

    if (!sweep)
        return true;
    for (size_t half = 0; prefetched && half < 2; half++)
        prefetched = RUNTIME_CALL(aclrtCmoAsync, (void *, size_t, int, void *), sweep + half * size,
                                  size, CACHE_PREFETCH, stream) == 0;
    int32_t status = prefetched ? 0 : runtime_copy_on(stream, sweep, sweep + size, size);
    return runtime_check(status ? status : runtime_await(stream), "empty the L2 cache", error);
}

static void put_basic_info(struct measurement *measurement, uint32_t megahertz)
{
    for (size_t i = 0; i < measurement->ticket_count; i++) {
        if (measurement->tickets[i].id)
            ticket_put_basic_info(measurement->device, &measurement->tickets[i], megahertz);
    }
}

/* Memory is put back first, since that fills the cache with the kernel's own data. */
static bool take_pass(struct measurement *measurement, const struct step *step, struct error *error)
{
    struct pass pass = step->pass;
    struct error stop_error;

    /* If the channels then refuse, the kernel still has to leave its results. */
    if (!measure_rewind(measurement, error))
        return false;
    if (measurement->snapshot.items)
        measurement->runs = 0;
    if (!flush_l2(measurement, error) || !pass_start(&pass, measurement->device, error))
        return false;
    pass.primed =
        !pass.events && measurement->ticket_count == 1 && primer_run(measurement->launch->stream);
    bool ran = measure_run(measurement, error);
    uint32_t megahertz = pass.timed ? hal_current_mhz(&measurement->device->facts) : 0;
    bool stopped = pass_stop(&pass, &stop_error);

    if (ran && !stopped)
        *error = stop_error;
    if (ran && stopped)
        pass_hand_over(&pass, measurement->tickets, measurement->ticket_count,
                       measurement->launch->stream);
    if (megahertz)
        put_basic_info(measurement, megahertz);
    pass_free(&pass);
    return ran && stopped;
}

/* Only the software device's runtime has an instrumenter that we can call. */
static void *find_instrumenter(void)
{
    static void *_Atomic cache;

    return symbols_find_cached(&cache, "simInstrumentNextLaunch");
}

static uint32_t probes_of(uint32_t metrics)
{
    return (op_metrics_have(metrics, OP_METRIC_SOURCE) ? PROBE_BLOCKS : 0) |
           (op_metrics_have(metrics, OP_METRIC_MEMORY_DETAIL) ? PROBE_MOVES : 0);
}

static bool take_instrumented(struct measurement *measurement, const struct step *step UNUSED,
                              struct error *error)
{
    int32_t (*instrument)(uint32_t probes, const char *directory) = find_instrumenter();

    return runtime_check(instrument(probes_of(measurement->device->terms.metrics),
                                    measurement->tickets->dump),
                         "instrument the kernel", error) &&
           measure_rewind(measurement, error) && measure_run(measurement, error);
}

static bool can_instrument(struct measurement *measurement)
{
    if (!probes_of(measurement->device->terms.metrics))
        return false;
    if (!find_instrumenter())
        device_warn(measurement->device,
                    "Source and MemoryDetail need a kernel that the vendor's closed instrumenter, "
                    "bisheng-tune, has rewritten, which msprof cannot do on a real card. The code "
                    "hot spots, the cache map and the active bandwidths of MTE1 and MTE2 are "
                    "missing; the rest is measured. msprof op simulator also gives hot spots.");
    else if (fusion_of(measurement) != TICKET_ALONE)
        device_warn(measurement->device,
                    "Source and MemoryDetail are left out for kernels that communicate.");
    return find_instrumenter() && fusion_of(measurement) == TICKET_ALONE;
}

/* A2 and A3 count the L2 cache in a run of its own, as the vendor's tool does. */
static uint32_t plan_steps(struct measurement *measurement, const struct op_plan *plan,
                           struct step steps[MAX_STEPS])
{
    const uint16_t *l2_events = plan->l2_events[0] ? plan->l2_events : NULL;
    bool l2_apart = measurement->device->soc.family == OP_FAMILY_A2;
    uint32_t count = 0;

    if (l2_events && l2_apart)
        steps[count++] =
            (struct step){take_pass, {.l2_events = l2_events, .fusion = fusion_of(measurement)}};
    for (uint32_t i = 0; i < plan->count; i++)
        steps[count++] = (struct step){take_pass,
                                       {.number = i + 1,
                                        .events = &plan->passes[i],
                                        .l2_events = i == 0 && !l2_apart ? l2_events : NULL,
                                        .timed = i + 1 == plan->count,
                                        .fusion = fusion_of(measurement)}};
    if (can_instrument(measurement))
        steps[count++] = (struct step){.take = take_instrumented};
    return count;
}

static void put_collection(struct measurement *measurement, struct op_collection *collection)
{
    struct device *device = measurement->device;
    char text[OP_COLLECTION_TEXT_SIZE];

    *collection = (struct op_collection){.simulated = device->facts.simulated,
                                         .metrics = device->terms.metrics,
                                         .tick_khz = device->facts.counter_khz,
                                         .megahertz = device->facts.core_mhz,
                                         .cube_cores = device->facts.cube_cores,
                                         .memory_maker = device->memory_maker};
    op_plan_passes(device->soc.family, collection->metrics, &collection->plan);
    size_t length = op_collection_format(collection, text);
    for (size_t i = 0; i < measurement->ticket_count; i++) {
        if (measurement->tickets[i].id)
            device_put_file(device, measurement->tickets[i].id, OP_DUMP_COLLECTION, text, length,
                            false);
    }
}

/* Ranks wait for each other in every run, so none may stop early. */
static bool may_go_on(struct measurement *measurement)
{
    return fusion_of(measurement) != TICKET_ALONE ||
           device_ask(measurement->device, (struct replay_request){.kind = REPLAY_GO_ON}, NULL).yes;
}

static void warn_of_changes(struct measurement *measurement, const char *reason)
{
    device_warn(measurement->device,
                "%s is replayed without putting memory back. If it overwrites its own inputs, the "
                "application's results change. %s",
                measurement->tickets->name, reason);
}

/*
 * The application's server waits for its kernel, so the device is not idle before the first run.
 * That run therefore is the one that counts: what it leaves is saved, and put back at the end.
 */
static bool run_for_application(struct measurement *measurement, struct error *error)
{
    struct error cause;

    if (!measure_run(measurement, error))
        return false;
    if (!runtime_check(runtime_await_device(), "finish the work beside it", &cause) ||
        !snapshot_take(&measurement->outcome, measurement->device, &cause)) {
        snapshot_free(&measurement->outcome);
        warn_of_changes(measurement, "Its results could not be saved.");
    }
    return true;
}

/* Where the kernel may run only once, copies keep the device busy in its place. */
static bool warm_up(struct measurement *measurement, struct error *error)
{
    const struct replay_terms *terms = &measurement->device->terms;
    void *stream = measurement->launch->stream;
    char *sweep = measurement->sweep;
    bool warm = true;

    if (measurement->server)
        return run_for_application(measurement, error);
    for (uint32_t i = 0; warm && i < terms->warm_up && may_go_on(measurement); i++) {
        if (measurement->snapshot.items)
            warm = measure_rewind(measurement, error) && measure_run(measurement, error);
        else if (sweep)
            warm = runtime_check(
                runtime_copy_on(stream, sweep, sweep + WARM_UP_COPY_BYTES, WARM_UP_COPY_BYTES),
                "warm the device up", error);
    }
    return warm;
}

static bool prepare_memory(struct measurement *measurement, struct error *error)
{
    struct device *device = measurement->device;
    bool fused = fusion_of(measurement) != TICKET_ALONE;
    bool repeats = device->terms.method != REPLAY_APPLICATION;

    if (runtime_allocate(&measurement->sweep, 2 * l2_bytes(device)) != 0) {
        measurement->sweep = NULL;
        device_warn(device,
                    "Device %u has no memory free for emptying its L2 cache, so hit rates "
                    "and times are those of a warm cache.",
                    device->index);
    }
    if (fused && repeats && !measurement->server)
        warn_of_changes(measurement, "Other ranks write to the memory of an LCCL kernel; "
                                     "--replay-mode=application runs it only once.");
    return fused || !repeats || snapshot_take(&measurement->snapshot, device, error);
}

/* After a failure on this rank, the others still make all their runs. */
static void keep_up_with_ranks(struct measurement *measurement, size_t step_count)
{
    size_t due = (measurement->server != NULL) +
                 (measurement->device->terms.method == REPLAY_APPLICATION ? 1 : step_count);

    while (measurement->runs < due && measurement->status == 0)
        measure_run(measurement, &(struct error){0});
}

static bool take_steps(struct measurement *measurement, uint32_t *step_count, struct error *error)
{
    struct device *device = measurement->device;
    bool takes_one = device->terms.method == REPLAY_APPLICATION;
    uint64_t switches = device->soc.family == OP_FAMILY_A2
                            ? PROFAPI_L2_CACHE | PROFAPI_KERNEL_STAMPS
                            : PROFAPI_AI_CORE_METRICS | PROFAPI_L2_CACHE;
    struct op_collection collection;
    struct step steps[MAX_STEPS];

    put_collection(measurement, &collection);
    if (!takes_one || device->terms.step == 0)
        put_basic_info(measurement, 0);
    *step_count = plan_steps(measurement, &collection.plan, steps);
    if (!prepare_memory(measurement, error))
        return false;
    timeline_save_launch(measurement);
    if (!warm_up(measurement, error) ||
        !runtime_check(runtime_switch(device->index, switches, true), "switch profiling on", error))
        return false;

    bool taken = true;
    for (uint32_t i = 0; taken && i < *step_count; i++) {
        if ((!takes_one || i == device->terms.step) && may_go_on(measurement))
            taken = steps[i].take(measurement, &steps[i], error);
    }
    runtime_switch(device->index, switches, false);
    return taken;
}

/* An MC2 server is already on the device, and ends only with its kernel. */
static int32_t await_idle(const struct measurement *measurement)
{
    return fusion_of(measurement) == TICKET_ALONE ? runtime_await_device()
                                                  : runtime_await(measurement->launch->stream);
}

static void name_failure(struct measurement *measurement, const struct ticket *chosen,
                         struct error *error)
{
    error_format(error, error->code, "%s on device %u is not measured in full. %s", chosen->name,
                 measurement->device->index, error->text);
    device_fail(measurement->device, error);
}

static bool claim(struct device *device, const struct ticket *chosen)
{
    struct replay_request request = {.kind = REPLAY_CLAIM, .ticket = chosen->id};

    return device_ask(device, request, NULL).yes;
}

/* The first wait comes before the lock, since the device may be waiting for another thread. */
static uint32_t replay(struct measurement *measurement, const struct ticket *chosen)
{
    struct device *device = measurement->device;
    uint32_t step_count = 0;
    struct error error;

    await_idle(measurement);
    pthread_rwlock_wrlock(&device->memory_lock);
    bool whole = runtime_check(await_idle(measurement), "finish the work before it", &error);
    if (whole && device->terms.method == REPLAY_SIMULATE) {
        /* The claim empties the logs, so earlier kernels must have ended by then. */
        whole = !claim(device, chosen) || measure_run(measurement, &error);
    } else if (whole && device_enter_job(device)) {
        whole = take_steps(measurement, &step_count, &error);
        device_leave_job(device);
        if (!whole && fusion_of(measurement) != TICKET_ALONE)
            keep_up_with_ranks(measurement, step_count);
    }
    if (!whole)
        name_failure(measurement, chosen, &error);
    if (measurement->status == 0 && !snapshot_restore(&measurement->outcome, &error)) {
        measurement->status = RUNTIME_INTERNAL_ERROR;
        name_failure(measurement, chosen, &error);
    }
    snapshot_free(&measurement->outcome);
    snapshot_free(&measurement->snapshot);
    if (measurement->sweep)
        runtime_free(measurement->sweep);
    pthread_rwlock_unlock(&device->memory_lock);
    return step_count;
}

int32_t measure(struct measurement *measurement)
{
    const struct launch *launch = measurement->launch;
    const struct ticket *chosen = NULL;
    uint32_t step_count = 0;

    for (size_t i = 0; !chosen && i < measurement->ticket_count; i++)
        chosen = measurement->tickets[i].id ? &measurement->tickets[i] : NULL;
    if (chosen && (measurement->device->terms.method == REPLAY_SIMULATE ||
                   claim(measurement->device, chosen)))
        step_count = replay(measurement, chosen);
    if (measurement->runs == 0)
        measurement->status = launch->call(launch->parameters);
    for (size_t i = 0; i < measurement->ticket_count; i++)
        ticket_finish(measurement->device, &measurement->tickets[i], step_count);
    return measurement->status;
}
