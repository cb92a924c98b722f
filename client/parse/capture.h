/*
 * A PROF directory, parsed into flat tables.
 *
 *     struct capture *capture = capture_open(path, &error);   metadata only, and cheap
 *     capture_parse(capture);                                 fills the tables
 *     ... decoders of other streams ...
 *     capture_finish(capture);                                reports missing names, unread streams
 *
 * Damage never fails a parse: what is sound is kept and the rest is counted in `findings`. Any
 * number of threads may read a capture that nobody changes.
 */
#pragma once

#include "client/parse/dictionary.h"
#include "client/parse/directory.h"
#include "client/parse/tables.h"

enum pmu_mode {
    PMU_OFF,
    PMU_PER_TASK,
    PMU_SAMPLED,
};

struct device {
    int id;
    struct directory directory;
    uint32_t megahertz[CORE_KIND_COUNT];
    uint32_t cores[CORE_KIND_COUNT];
    enum pmu_mode pmu_mode;
    struct metric_set metrics[CORE_KIND_COUNT];

    struct ARRAY_OF(struct task) tasks; /* by start */
    struct ARRAY_OF(struct pmu_reading) pmu;
    struct ARRAY_OF(struct collective) collectives; /* by start */
    struct ARRAY_OF(struct transfer) transfers;     /* by collective, then start */
    struct ARRAY_OF(struct iteration) iterations;   /* by end */
    struct ARRAY_OF(struct iteration_part) iteration_parts;
    struct ARRAY_OF(struct trace_point) trace_points; /* by time; mstx marks among them */
    struct ARRAY_OF(struct clock_step) clock_steps;   /* lpmFreqConv, by time */
    struct ARRAY_OF(struct core_sample) core_samples; /* by time */
    struct ARRAY_OF(struct core_total) core_totals;   /* by core */
    struct interval_list overlap[OVERLAP_KIND_COUNT];

    uint64_t launched;     /* kernels, copies and transfers that the host handed over */
    uint64_t never_seen;   /* those of them that have no device record */
    uint64_t counter_gaps; /* breaks in the task log's record counter */
};

struct iteration_choice {
    bool active;
    uint32_t model;
    uint32_t number;
    struct interval span;  /* from its earliest start to its latest end on any device */
    int64_t prepared_from; /* its calls are made from the end of the iteration before it */
};

struct capture {
    char *path;
    const char *scratch;     /* where tables go that outgrow memory; NULL for `path` */
    const struct chip *chip; /* never NULL */
    uint32_t pid;
    int64_t driver_version;
    bool windowed;     /* the application ran on outside the collection, as was asked */
    bool level0;       /* times only: operators have no types or shapes */
    bool expanded_ids; /* for device_ids_decode; known once parsed */

    struct directory host;                  /* all zeros if the capture has none */
    struct ARRAY_OF(struct device) devices; /* by id */
    struct findings findings;
    struct pool strings;
    struct dictionary dictionary;

    struct ARRAY_OF(struct api_kind) api_kinds;
    struct ARRAY_OF(struct api) apis; /* by start */
    struct ARRAY_OF(struct operator_info) operators;
    struct ARRAY_OF(struct launch) launches; /* in the host's order */
    struct ARRAY_OF(struct copy) copies;
    struct ARRAY_OF(struct transfer_info) transfer_infos;
    struct ARRAY_OF(struct collective_info) collective_infos;
    struct ARRAY_OF(struct fusion) fusions;
    struct ARRAY_OF(struct host_operator) host_operators; /* by start */
    struct map model_names;                               /* model id to string_id */
    struct map logical_streams;                           /* physical stream to logical */
    struct iteration_choice iteration;
};

/* NULL if the path holds no usable capture, or one of an unknown chip. */
struct capture *capture_open(const char *path, struct error *error);
void capture_parse(struct capture *capture);
void capture_finish(struct capture *capture);
void capture_close(struct capture *capture);

/* Fills only each device's iterations and trace points, in place of capture_parse. */
void capture_parse_iterations(struct capture *capture);

/* Drops the calls, tasks and collectives that lie wholly outside `kept`. */
void capture_restrict(struct capture *capture, struct interval kept);

/* Keeps one iteration of a model, or with NO_MODEL one step. Fails if there is no such one. */
bool capture_select_iteration(struct capture *capture, uint32_t model, uint32_t number,
                              struct error *error);

/* The host's directory, else the first device's: for what all of them say alike. */
const struct directory *capture_main_directory(const struct capture *capture);

/* Whether flips divide task ids into batches; if not, launches and tasks are matched in turn. */
bool capture_has_batches(const struct capture *capture);

/* Whether it was narrowed to an iteration of a model, as opposed to a step or the whole run. */
static inline bool capture_is_one_graph(const struct capture *capture)
{
    return capture->iteration.active && capture->iteration.model != NO_MODEL;
}

bool collective_is_point_to_point(const struct capture *capture,
                                  const struct collective *collective);

/* How many tasks after a run of RDMA payloads still belong to the transfer. */
size_t collective_acknowledgements(const struct capture *capture,
                                   const struct collective *collective);

/* An operator of which nothing is known yet. */
extern const struct operator_info operator_unknown;

static inline struct string capture_string(const struct capture *capture, string_id id)
{
    return pool_get(&capture->strings, id);
}

static inline const char *capture_cstr(const struct capture *capture, string_id id)
{
    return capture_string(capture, id).text;
}

static inline string_id capture_model_name(const struct capture *capture, uint32_t model)
{
    string_id name = map_get(&capture->model_names, model);

    return name == NO_ROW ? STRING_NA : name;
}

static inline const struct api_kind *api_kind(const struct capture *capture, const struct api *api)
{
    return &capture->api_kinds.items[api->kind];
}

static inline string_id api_name(const struct capture *capture, const struct api *api)
{
    string_id name = api_kind(capture, api)->name;

    return name == NO_ROW ? api->item : name;
}

/* NULL for a task of which the host has no record. */
static inline const struct launch *task_launch(const struct capture *capture,
                                               const struct task *task)
{
    return task->launch == NO_ROW ? NULL : &capture->launches.items[task->launch];
}

/* For such a task, a launch that has no call, model, operator or flags. */
static inline const struct launch *task_launch_or_none(const struct capture *capture,
                                                       const struct task *task)
{
    static const struct launch none = {
        .model = NO_MODEL, .op = NO_ROW, .copy = NO_ROW, .transfer = NO_ROW};

    return task->launch == NO_ROW ? &none : &capture->launches.items[task->launch];
}

/* That of its first task; NULL if it has none. */
static inline const struct launch *collective_launch(const struct capture *capture,
                                                     const struct device *device,
                                                     const struct collective *collective)
{
    return collective->transfer_count
               ? &capture->launches
                      .items[device->transfers.items[collective->first_transfer].launch]
               : NULL;
}

/* NULL if no call lies behind it, or the call is outside what was kept. */
static inline const struct api *launch_call(const struct capture *capture,
                                            const struct launch *launch)
{
    size_t row = array_partition(api, &capture->apis, api->connection < launch->connection);

    return row < capture->apis.count && capture->apis.items[row].connection == launch->connection
               ? &capture->apis.items[row]
               : NULL;
}

/* As the outputs give it: -1 for a launch that no call lies behind. */
static inline int64_t launch_connection_id(const struct launch *launch)
{
    return launch->connection == NO_CONNECTION ? -1 : (int64_t)launch->connection;
}

/* NULL for a task that is not an operator. */
static inline const struct operator_info *task_operator(const struct capture *capture,
                                                        const struct task *task)
{
    const struct launch *launch = task_launch(capture, task);

    return !launch || launch->op == NO_ROW ? NULL : &capture->operators.items[launch->op];
}

/* The runtime's name for the kind of task, else the device's. */
static inline string_id task_runtime_type(const struct capture *capture, const struct task *task)
{
    const struct launch *launch = task_launch(capture, task);

    return !launch || launch->flags & LAUNCH_DEVICE_TYPED ? task->device_type : launch->type;
}

/* The operator's task type where it is known, else the runtime's. */
static inline string_id task_type(const struct capture *capture, const struct task *task)
{
    const struct operator_info *op = task_operator(capture, task);

    return op && op->task_type != STRING_NA ? op->task_type : task_runtime_type(capture, task);
}
