#include "common/ascend/metrics.h"

#include "common/text.h"

bool metrics_select(const struct chip *chip, const char *request,
                    struct metrics_selection *selection, struct error *error)
{
    static const struct metrics_selection pipes_910b = {
        {"PipeUtilizationExct", 8, {0x416, 0x417, 0x9, 0x302, 0xc, 0x303, 0x54, 0x55}},
        {"PipeUtilization", 8, {0x8, 0xa, 0x9, 0xb, 0xc, 0xd, 0x54, 0x55}},
    };

    if (chip->id != 5 || (*request && !text_equal(request, "PipeUtilization")))
        return error_set(error, ERROR_INVALID, "%s has no metric group %s", chip->name, request);
    *selection = pipes_910b;
    return true;
}
