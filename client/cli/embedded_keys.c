#include "client/cli/embedded_keys.h"

#include "client/cli/job_settings.h"
#include "client/collect/storage_limit.h"
#include "common/text.h"

#include <acl/acl_prof.h>

#define KIND(name) name, #name

enum {
    BOTH = KEY_IN_ACL_JSON | KEY_IN_OPTIONS
};

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

static const struct key keys[] = {
    {"switch", KEY_WORD, KEY_IN_ACL_JSON},
    {"output", KEY_TEXT, BOTH, "output"},
    {"storage_limit", KEY_TEXT, BOTH, "storage-limit", NULL, KIND(ACL_PROF_STORAGE_LIMIT)},
    {"task_time", KEY_WORD, BOTH, "task-time"},
    {"task_trace", KEY_WORD, KEY_IN_OPTIONS, "task-time"},
    {"training_trace", KEY_WORD, KEY_IN_OPTIONS},
    /* These two are for the graph engine; the vendor's collector does not read them either. */
    {"fp_point", KEY_TEXT, KEY_IN_OPTIONS},
    {"bp_point", KEY_TEXT, KEY_IN_OPTIONS},
    {"aic_metrics", KEY_TEXT, BOTH, "aic-metrics"},
    {"ascendcl", KEY_WORD, KEY_IN_ACL_JSON, "ascendcl"},
    {"runtime_api", KEY_WORD, BOTH, "runtime-api"},
    {"ge_api", KEY_WORD, BOTH, "ge-api"},
    {"aicpu", KEY_WORD, BOTH, "aicpu"},
    {"l2", KEY_WORD, BOTH, "l2"},
    {"hccl", KEY_WORD, BOTH, "hccl"},
    {"msproftx", KEY_WORD, BOTH, "msproftx"},
    {"task_memory", KEY_WORD, BOTH, "task-memory"},
    {"task_tsfw", KEY_WORD, BOTH, "task-tsfw"},
    {"task_block", KEY_WORD, KEY_IN_OPTIONS, "task-block"},
    {"instr_profiling", KEY_WORD, BOTH, "instr-profiling"},
    {"instr_profiling_freq", KEY_NUMBER, BOTH, "instr-profiling-freq"},
    {"optype", KEY_TEXT, BOTH, "optype", NULL, KIND(ACL_PROF_OPTYPE)},
    {"nts_metrics", KEY_TEXT, 0, "nts-metrics", NULL, KIND(ACL_PROF_NTS_METRICS)},
    {"sys_hardware_mem_freq", KEY_NUMBER, BOTH, "sys-hardware-mem-freq", "sys-hardware-mem",
     KIND(ACL_PROF_SYS_HARDWARE_MEM_FREQ)},
    {"llc_profiling", KEY_TEXT, BOTH, "llc-profiling", NULL, KIND(ACL_PROF_LLC_MODE)},
    {"sys_mem_serviceflow", KEY_TEXT, BOTH, "sys-mem-serviceflow", NULL,
     KIND(ACL_PROF_SYS_MEM_SERVICEFLOW)},
    {"sys_io_sampling_freq", KEY_NUMBER, BOTH, "sys-io-sampling-freq", "sys-io-profiling",
     KIND(ACL_PROF_SYS_IO_FREQ)},
    {"sys_interconnection_freq", KEY_NUMBER, BOTH, "sys-interconnection-freq",
     "sys-interconnection-profiling", KIND(ACL_PROF_SYS_INTERCONNECTION_FREQ)},
    {"sys_cpu_freq", KEY_NUMBER, BOTH, "sys-cpu-freq", "sys-cpu-profiling",
     KIND(ACL_PROF_SYS_CPU_FREQ)},
    {"dvpp_freq", KEY_NUMBER, BOTH, "dvpp-freq", "dvpp-profiling", KIND(ACL_PROF_DVPP_FREQ)},
    {"sys_lp_freq", KEY_NUMBER, BOTH, "sys-lp-freq", "sys-lp", KIND(ACL_PROF_LOW_POWER_FREQ)},
    {"host_sys", KEY_TEXT, BOTH, "host-sys", NULL, KIND(ACL_PROF_HOST_SYS)},
    {"host_sys_usage", KEY_TEXT, BOTH, "host-sys-usage", NULL, KIND(ACL_PROF_HOST_SYS_USAGE)},
    {"host_sys_usage_freq", KEY_NUMBER, BOTH, "host-sys-usage-freq", NULL,
     KIND(ACL_PROF_HOST_SYS_USAGE_FREQ)},
};

const struct key *embedded_key_named(const char *name, enum key_place place)
{
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if ((keys[i].places & place) && text_equal(keys[i].name, name))
            return &keys[i];
    }
    return NULL;
}

const struct key *embedded_key_of_kind(unsigned kind)
{
    for (size_t i = 0; i < COUNT_OF(keys) && kind != 0; i++) {
        if (keys[i].kind == kind)
            return &keys[i];
    }
    return NULL;
}

/* The option table keeps these as text; checking them now puts the blame on the right key. */
static bool check_texts(const struct options *options, struct error *error)
{
    struct storage_limit limit = {0};

    return (!options->aic_metrics || job_settings_check_metrics(options->aic_metrics, error)) &&
           (!options->storage_limit || storage_limit_parse(options->storage_limit, &limit, error));
}

static void drop_option_name(struct error *error)
{
    const char *rest = strstr(error->text, ": ");

    if (rest && text_starts_with(error->text, "Argument --"))
        error_format(error, error->code, "%s", rest + strlen(": "));
}

bool embedded_key_apply(const struct key *key, const char *value, struct options *options,
                        struct error *error)
{
    if (!key->option || (key->type == KEY_TEXT && *value == '\0'))
        return true;
    if (*value == '\0')
        return error_set(error, ERROR_INVALID, "it is empty. Give it a value, or remove it.");
    if (options_set(options, key->option, value, error) && check_texts(options, error) &&
        (!key->sampler || options_set(options, key->sampler, "on", error)))
        return true;
    drop_option_name(error);
    return false;
}
