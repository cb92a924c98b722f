/* The kernel's operations against the bytes on each link, under the roofs of the whole chip. */
#pragma once

#include "client/op/board/kernel.h"
#include "common/json_writer.h"

struct board_roof {
    bool known;               /* every figure that the charts need was measured */
    const char *chart, *line; /* NULL if no point lies under a roof */
    float ratio;              /* how much of it is reached */
    bool is_compute;
};

struct board_roof board_nearest_roof(const struct board_kernel *kernel);

/* The charts, as their block of visualize_data.bin has them. */
void board_put_roofline(const struct board_kernel *kernel, const char *verdict,
                        struct json_writer *json);
