#include "client/cli/embedded_settings.h"

#include "client/cli/embedded_keys.h"
#include "common/json_read.h"
#include "common/log.h"
#include "common/text.h"

#include <acl/acl_prof.h>
#include <inttypes.h>
#include <stdio.h>

#define BIT(name) name, #name
#define DEFAULT_OPTIONS "{\"aicpu\": \"on\", \"aic_metrics\": \"\"}"

/* Later rows overrule earlier ones, so levels ascend. The first two are nothing without times. */
static const struct {
    uint64_t bit;
    const char *name;
    const char *option; /* NULL if it is not built */
    const char *value;
} bits[] = {
    {BIT(ACL_PROF_TRAINING_TRACE), "task-time", "l0"},
    {BIT(ACL_PROF_AICORE_METRICS), "task-time", "l0"},
    {BIT(ACL_PROF_TASK_TIME_L0), "task-time", "l0"},
    {BIT(ACL_PROF_TASK_TIME), "task-time", "l1"},
    {BIT(ACL_PROF_TASK_TIME_L2), "task-time", "l2"},
    {BIT(ACL_PROF_OP_ATTR), "task-time", "l2"},
    {BIT(ACL_PROF_TASK_TIME_L3), "task-time", "l3"},
    {BIT(ACL_PROF_GE_API_L0), "ge-api", "l0"},
    {BIT(ACL_PROF_GE_API_L1), "ge-api", "l1"},
    {BIT(ACL_PROF_ACL_API), "ascendcl", "on"},
    {BIT(ACL_PROF_AICPU), "aicpu", "on"},
    {BIT(ACL_PROF_L2CACHE), "l2", "on"},
    {BIT(ACL_PROF_HCCL_TRACE), "hccl", "on"},
    {BIT(ACL_PROF_MSPROFTX), "msproftx", "on"},
    {BIT(ACL_PROF_RUNTIME_API), "runtime-api", "on"},
    {BIT(ACL_PROF_TASK_MEMORY), "task-memory", "on"},
    {BIT(ACL_PROF_AICORE_SHAPE), "aicore-shape", "on"},
    {BIT(ACL_PROF_API_STATS), NULL, NULL},
};

static const char *const metric_groups[] = {
    [ACL_AICORE_ARITHMETIC_UTILIZATION] = "ArithmeticUtilization",
    [ACL_AICORE_PIPE_UTILIZATION] = "PipeUtilization",
    [ACL_AICORE_MEMORY_BANDWIDTH] = "Memory",
    [ACL_AICORE_L0B_AND_WIDTH] = "MemoryL0",
    [ACL_AICORE_RESOURCE_CONFLICT_RATIO] = "ResourceConflictRatio",
    [ACL_AICORE_MEMORY_UB] = "MemoryUB",
    [ACL_AICORE_L2_CACHE] = "L2Cache",
    [ACL_AICORE_PIPE_EXECUTE_UTILIZATION] = "PipelineExecuteUtilization",
    [ACL_AICORE_MEMORY_ACCESS] = "MemoryAccess",
};

static bool read_bits(struct embedded_settings *settings, uint64_t rest, struct error *error)
{
    struct options *options = &settings->options;

    options->task_time = OPTION_TASK_TIME_OFF;
    options->sources.acl_api = false;
    for (size_t i = 0; i < COUNT_OF(bits); i++) {
        if (!(rest & bits[i].bit))
            continue;
        if (!bits[i].option || !options_set(options, bits[i].option, bits[i].value, error))
            return error_set(error, ERROR_INVALID,
                             "This msprof does not collect %s. Leave that bit out.", bits[i].name);
        rest &= ~bits[i].bit;
    }
    return !rest ||
           error_set(error, ERROR_INVALID,
                     "The bits 0x%" PRIx64 " are no ACL_PROF_ data type. Leave them out.", rest);
}

static bool read_metrics(struct options *options, const Profd__OwnJob *job, struct error *error)
{
    options->ai_core = (job->bits & ACL_PROF_AICORE_METRICS) && job->metrics != ACL_AICORE_NONE;
    if (!options->ai_core || job->default_metrics)
        return true;
    if (job->metrics >= COUNT_OF(metric_groups))
        return error_set(error, ERROR_INVALID,
                         "%u is no aclprofAicoreMetrics value. Use one of ACL_AICORE_*.",
                         job->metrics);
    options->aic_metrics = metric_groups[job->metrics];
    return true;
}

static bool read_calls(struct embedded_settings *settings, const Profd__OwnJob *job,
                       struct error *error)
{
    struct options *options = &settings->options;

    settings->wanted = true;
    settings->unbuilt_bit = !read_bits(settings, job->bits, error);
    if (settings->unbuilt_bit || !read_metrics(options, job, error))
        return false;
    options->output = job->output;
    options->devices = job->devices;
    for (unsigned kind = 0; kind < job->n_values; kind++) {
        const struct key *key = embedded_key_of_kind(kind);

        if (*job->values[kind] == '\0')
            continue;
        if (!key)
            return error_set(error, ERROR_INVALID, "%u is no aclprofConfigType.", kind);
        if (!embedded_key_apply(key, job->values[kind], options, error))
            return error_set(error, error->code, "%s: %s", key->kind_name, error->text);
    }
    return true;
}

struct section {
    const cJSON *object;
    enum key_place place;
    const char *name;
};

static const char *word_of(const struct section *section, const char *name)
{
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(section->object, name));
}

static bool blame(const struct section *section, const char *key, const char *problem,
                  struct error *error)
{
    return error_set(error, ERROR_INVALID, "%s, key \"%s\": %s", section->name, key, problem);
}

/* NULL if the member has a known name and the right type. */
static const char *fault_of(const struct section *section, const cJSON *member)
{
    const struct key *key = embedded_key_named(member->string, section->place);

    if (!key)
        return "there is no such key. Remove it; docs/embedded.md lists the keys.";
    if (cJSON_GetObjectItemCaseSensitive(section->object, member->string) != member)
        return "it is given twice. Keep one.";
    if (key->type == KEY_NUMBER)
        return cJSON_IsNumber(member) ? NULL : "a number is expected. Write it without quotes.";
    if (!cJSON_IsString(member))
        return key->type == KEY_WORD ? "a text is expected, such as \"off\"."
                                     : "a text is expected. Write it in quotes.";
    if (key->type == KEY_WORD && !key->option && !text_equal(member->valuestring, "on") &&
        !text_equal(member->valuestring, "off"))
        return "it must be \"on\" or \"off\".";
    return NULL;
}

static bool check_members(const struct section *section, struct error *error)
{
    if (!cJSON_IsObject(section->object))
        return error_set(error, ERROR_INVALID, "%s must be a JSON object: {\"key\": \"value\"}.",
                         section->name);
    for (const cJSON *member = section->object->child; member; member = member->next) {
        const char *fault = fault_of(section, member);

        if (fault)
            return blame(section, member->string, fault, error);
    }
    return true;
}

static bool apply_members(const struct section *section, struct options *options,
                          struct error *error)
{
    for (const cJSON *member = section->object->child; member; member = member->next) {
        const struct key *key = embedded_key_named(member->string, section->place);
        char number[sizeof("-1.23456789012345e+308")];

        snprintf(number, sizeof(number), "%.15g", member->valuedouble);
        if (!embedded_key_apply(key, key->type == KEY_NUMBER ? number : member->valuestring,
                                options, error))
            return blame(section, key->name, error->text, error);
    }
    return true;
}

static bool read_acl_json(struct embedded_settings *settings, const struct section *section,
                          struct error *error)
{
    const char *word = word_of(section, "switch");

    if (!word && section->object->child)
        log_warning("%s starts nothing without \"switch\": \"on\".", section->name);
    settings->wanted = word && text_equal(word, "on");
    settings->options.sources.runtime_api = true;
    return !settings->wanted || apply_members(section, &settings->options, error);
}

static bool read_options(struct embedded_settings *settings, const struct section *section,
                         struct error *error)
{
    struct options *options = &settings->options;
    const char *level = word_of(section, "task_time");
    const char *iterations = word_of(section, "training_trace");

    settings->wanted = true;
    options->ai_core = word_of(section, "aic_metrics") != NULL;
    /* Again at the end, because it overrules its older name, task_trace. */
    if (!apply_members(section, options, error) ||
        (level && !options_set(options, "task-time", level, error)))
        return false;
    if (iterations && text_equal(iterations, "on") && options->task_time == OPTION_TASK_TIME_OFF)
        return blame(section, "training_trace",
                     "iteration traces come with task times. Turn task_time on.", error);
    if (iterations && text_equal(iterations, "off") && options->task_time != OPTION_TASK_TIME_OFF)
        log_warning("%s, key \"training_trace\": iteration traces come with task times, so they "
                    "stay on.",
                    section->name);
    return true;
}

static bool read_json(struct embedded_settings *settings, const Profd__OwnJob *job,
                      struct error *error)
{
    bool acl_json = job->origin == PROFD__ORIGIN__ORIGIN_ACL_JSON;
    const char *text = *job->json || acl_json ? job->json : DEFAULT_OPTIONS;
    struct section section = {.place = acl_json ? KEY_IN_ACL_JSON : KEY_IN_OPTIONS,
                              .name = job->origin_name};

    section.object = settings->document = json_read_text(text, strlen(text), section.name, error);
    return section.object && check_members(&section, error) &&
           (acl_json ? read_acl_json : read_options)(settings, &section, error);
}

bool embedded_settings_read(struct embedded_settings *settings, const Profd__OwnJob *job,
                            struct error *error)
{
    struct options *options = &settings->options;

    *settings = (struct embedded_settings){0};
    options_init(options);
    options->mode = MODE_RUN;
    options->framework = OPTION_FRAMEWORK_OFF;
    if (!(job->origin == PROFD__ORIGIN__ORIGIN_API ? read_calls : read_json)(settings, job, error))
        return false;
    /* From l1 on those details are there anyway, and the option would only draw its warning. */
    options->sources.hccl &=
        options->task_time == OPTION_TASK_TIME_OFF || options->task_time == OPTION_TASK_TIME_L0;
    return true;
}

void embedded_settings_free(struct embedded_settings *settings)
{
    cJSON_Delete(settings->document);
}
