#include "client/analyze/labels.h"

#include "client/parse/host_tracks.h"
#include "common/text.h"

#include <fnmatch.h>

/* The operator library names a kernel <call>_<step>_<type>. Any other name is its own type. */
static const char *type_of(const struct capture *capture, const struct operator_info *op)
{
    if (op->type != STRING_NA)
        return capture_cstr(capture, op->type);

    const char *name = capture_cstr(capture, op->name);
    const char *last = strrchr(name, '_');

    return text_starts_with(name, "aclnn") && last && last[1] && last != strchr(name, '_')
               ? last + 1
               : name;
}

static struct label label_of(const struct capture *capture, const struct operator_info *op)
{
    return (struct label){capture_cstr(capture, op->name), type_of(capture, op),
                          capture_cstr(capture, op->task_type)};
}

struct label label_of_task(const struct capture *capture, const struct task *task)
{
    const struct operator_info *op = task_operator(capture, task);
    struct label label = label_of(capture, op);

    if (op->task_type == STRING_NA) {
        const char *core =
            tracks_core_name(capture_cstr(capture, task_launch(capture, task)->type));

        label.core = core ? core : label.core;
    }
    return label;
}

struct label label_of_row(const struct operator_rows *rows, const struct operator_row *row)
{
    if (row->task)
        return label_of_task(rows->capture, row->task);
    if (row->on_host)
        return label_of(rows->capture, row->op);

    struct operator_info op = *row->op;

    op.name = rows->capture->collective_infos.items[operator_rows_collective(rows)->info].name;
    return label_of(rows->capture, &op);
}

bool label_matches(const char *pattern, const char *name)
{
    return !pattern || strcasestr(name, pattern) ||
           (strpbrk(pattern, "*?[") && fnmatch(pattern, name, FNM_CASEFOLD) == 0);
}
