#include "client/op/run/selection.h"

#include "client/probe/replay/kernel_name.h"
#include "common/ascend/profapi_abi.h"
#include "common/log.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <fnmatch.h>

enum {
    LISTED_KERNELS = 200
};

static bool matches_one(const char *patterns, const char *name)
{
    char *list = xstrdup(patterns);
    bool found = false;

    for (char *rest = list, *pattern; !found && (pattern = strsep(&rest, "|"));)
        found = text_starts_with(name, pattern) || fnmatch(pattern, name, 0) == 0;
    free(list);
    return found;
}

/* People know a C++ kernel by the name in its source. */
static bool matches(const char *patterns, const char *name)
{
    size_t length;
    const char *start = kernel_name_plain(name, &length);
    char *plain = xstrndup(start, length);
    bool found = matches_one(patterns, name) || matches_one(patterns, plain);

    free(plain);
    return found;
}

bool selection_choose(struct selection *selection, struct selection_counts *counts,
                      const char *name, bool in_range)
{
    map_item(&selection->seen_by_hash, profapi_hash(name, strlen(name)), &selection->seen,
             .name = xstrdup(name))
        ->launches++;
    if (++counts->launches <= selection->skip)
        selection->skipped++;
    else if (!in_range)
        selection->outside_ranges++;
    else if (selection->names && !matches(selection->names, name))
        selection->otherwise_named++;
    else if (counts->chosen < selection->count)
        return ++counts->chosen;
    return false;
}

void selection_explain(const struct selection *selection)
{
    if (selection->seen.count == 0) {
        log_error("No kernel was measured: the application launched none on AI Cores. Kernels "
                  "inside a graph cannot be seen, nor can a static or setuid program, or one whose "
                  "environment is cleared.");
        return;
    }
    log_error("No launch matched. --launch-skip-before-match passed over %ju, %ju lay outside the "
              "chosen mstx ranges, and %ju had another name than --kernel-name gives. The kernels "
              "seen were:",
              (uintmax_t)selection->skipped, (uintmax_t)selection->outside_ranges,
              (uintmax_t)selection->otherwise_named);
    for (size_t i = 0; i < MIN_OF(selection->seen.count, LISTED_KERNELS); i++) {
        const struct seen_kernel *kernel = &selection->seen.items[i];

        log_info("  %s (%ju launch%s)", kernel->name, (uintmax_t)kernel->launches,
                 kernel->launches == 1 ? "" : "es");
    }
    if (selection->seen.count > LISTED_KERNELS)
        log_info("  and %zu more", selection->seen.count - LISTED_KERNELS);
}

void selection_free(struct selection *selection)
{
    array_each (kernel, &selection->seen)
        free(kernel->name);
    array_free(&selection->seen);
    map_free(&selection->seen_by_hash);
}
