#include "client/cli/options.h"
#include "common/ascend/op_events.h"
#include "common/log.h"
#include "common/text.h"

#include <stdio.h>
#include <stdlib.h>

#define DIGITS "0123456789"

enum {
    DEFAULT_LAUNCH_COUNT = 1,
    DEFAULT_WARM_UP = 5,
    MAX_LIST_LENGTH = 1024,
    MAX_CORE_ID = 49,
};

static bool is_list_of(const char *list, const char *characters)
{
    for (;; list++) {
        size_t length = strspn(list, characters);

        list += length;
        if (length == 0 || *list != '|')
            return length > 0 && *list == '\0';
    }
}

static bool check_names(const char *option, const char *list, bool wildcard, struct error *error)
{
    if (list && strlen(list) > MAX_LIST_LENGTH)
        return error_set(error, ERROR_INVALID, "Argument --%s is longer than %d characters.",
                         option, MAX_LIST_LENGTH);
    if (list && !is_list_of(list, wildcard ? TEXT_NAME_CHARACTERS "*" : TEXT_NAME_CHARACTERS))
        return error_set(error, ERROR_INVALID,
                         "Argument --%s: invalid value: %s. Please input names of A-Z, a-z, 0-9%s, "
                         "joined by |.",
                         option, list, wildcard ? ", _ and *" : " and _");
    return true;
}

static bool read_core_ids(struct op_options *op, struct error *error)
{
    const char *at = op->core_id_text;
    bool valid = !at || is_list_of(at, DIGITS);

    while (valid && at && *at) {
        char *end;
        unsigned long id = strtoul(at, &end, 10);

        valid = id <= MAX_CORE_ID;
        op->core_ids |= valid ? UINT64_C(1) << id : 0;
        at = end + (*end == '|');
    }
    return valid || error_set(error, ERROR_INVALID,
                              "Argument --core-id: invalid value: %s. Please input ids in 0-%d, "
                              "joined by |.",
                              op->core_id_text, MAX_CORE_ID);
}

/* By their names, so that the table's order is free and the metrics' rules have one home. */
static bool read_metrics(struct op_options *op, struct error *error)
{
    const struct option_row *row = op_option_table;
    char list[OP_METRICS_TEXT_SIZE] = "";

    while (row->field != offsetof(struct options, op.metric_choices))
        row++;
    const char *name = row->value;
    for (unsigned rest = op->metric_choices; rest; rest >>= 1) {
        int length = (int)strcspn(name, "|");

        if (rest & 1)
            snprintf(list + strlen(list), sizeof(list) - strlen(list), "%s%.*s", *list ? "," : "",
                     length, name);
        name += length + 1;
    }
    return !*list || op_metrics_parse(list, &op->metrics, error);
}

static bool check_target(const struct options *options, struct error *error)
{
    const struct op_options *op = &options->op;
    int targets = (options->application != NULL) + (options->words[0] != NULL) +
                  (op->config != NULL) + (op->export_directory != NULL);

    if (targets != 1)
        return error_set(error, ERROR_INVALID,
                         "%s one of an application, --application, --config and --export; see %s "
                         "--help.",
                         targets ? "Give only" : "Nothing to measure. Give",
                         options_command_name(options));
    if (op->config && op->kernel_name)
        return options_refuse(error,
                              "The argument --kernel-name chooses among an application's kernels. "
                              "With --config, the file names the kernel.");
    if (op->config && op->mstx)
        return options_refuse(error,
                              "The argument --mstx=on needs an application that places ranges. "
                              "Remove it, or --config.");
    if (op->mstx_include && !op->mstx)
        return options_refuse(error, "The argument --mstx-include needs --mstx=on.");
    return true;
}

static bool check_replay(const struct op_options *op, struct error *error)
{
    bool timeline = op_metrics_have(op->metrics, OP_METRIC_TIMELINE_DETAIL);

    if (timeline && op->replay_mode != OP_OPTION_REPLAY_KERNEL)
        return options_refuse(error, "--aic-metrics=TimelineDetail needs --replay-mode=kernel.");
    if (op->replay_mode == OP_OPTION_REPLAY_RANGE) {
        if (!op->mstx)
            return options_refuse(error, "--replay-mode=range needs --mstx=on.");
        if (op->kill)
            return options_refuse(error,
                                  "--replay-mode=range cannot go with --kill=on. Remove one.");
        if (op_metrics_have(op->metrics, OP_METRIC_MEMORY_DETAIL) ||
            op_metrics_have(op->metrics, OP_METRIC_SOURCE))
            return options_refuse(
                error, "--replay-mode=range cannot go with --aic-metrics=MemoryDetail or "
                       "Source. Use --replay-mode=kernel for those.");
    }
    /* The vendor's tool takes these silently, so scripts pass them. */
    if (!timeline && op->dump)
        log_warning("The argument --dump is useless without --aic-metrics=TimelineDetail.");
    if (!timeline && op->core_id_text)
        log_warning("The argument --core-id is useless without --aic-metrics=TimelineDetail.");
    return true;
}

bool op_options_finish(struct options *options, struct error *error)
{
    struct op_options *op = &options->op;

    if (!op->launch_count.given)
        op->launch_count.value = DEFAULT_LAUNCH_COUNT;
    if (!op->warm_up.given)
        op->warm_up.value = DEFAULT_WARM_UP;
    return check_target(options, error) &&
           check_names("kernel-name", op->kernel_name, true, error) &&
           check_names("mstx-include", op->mstx_include, false, error) &&
           read_core_ids(op, error) && read_metrics(op, error) &&
           (options->op_modes != MODES_OP || check_replay(op, error));
}
