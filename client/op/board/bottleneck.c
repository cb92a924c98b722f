#include "client/op/board/bottleneck.h"

#include "client/op/board/roofline.h"
#include "client/op/board/views.h"

#include <math.h>

#define BOUND_RATIO 0.8F
#define BUSY_PERCENT 80

struct busiest {
    const char *name;
    float percent;
    bool moves_data;
    bool known;
};

static void consider(struct busiest *busiest, const char *name, float percent, bool moves_data)
{
    if (percent > busiest->percent)
        *busiest = (struct busiest){name, percent, moves_data, busiest->known};
    busiest->known &= !isnan(percent);
}

static struct busiest find_busiest(const struct board_kernel *kernel)
{
    struct busiest busiest = {.name = "Scalar", .known = true};
    uint64_t longest = 0;

    array_each (core, &kernel->cores)
        longest = MAX_OF(longest, core->cycles);
    array_each (core, &kernel->cores) {
        bool cube = core->kind == CORE_CUBE;

        /* A core that ends early, such as a cube that only runs its prologue, bounds nothing. */
        if (core->cycles < longest / 2)
            continue;
        if (cube)
            consider(&busiest, "Cube", board_busy_percent(kernel, core, COUNT_CUBE_BUSY), false);
        if (board_core_acts_as(kernel, core, CORE_VECTOR))
            consider(&busiest, "Vector", board_busy_percent(kernel, core, COUNT_VECTOR_BUSY),
                     false);
        for (enum board_pipe pipe = 0; pipe < BOARD_PIPE_COUNT; pipe++) {
            if ((pipe == BOARD_PIPE_FIXPIPE && kernel->soc.family == OP_FAMILY_310P) ||
                (!cube && (pipe == BOARD_PIPE_FIXPIPE || pipe == BOARD_PIPE_MTE1)))
                continue;
            consider(&busiest, board_pipes[pipe].name,
                     board_busy_percent(kernel, core, board_pipes[pipe].busy),
                     pipe <= BOARD_PIPE_MTE3);
        }
    }
    return busiest;
}

/* `name` is the viewer's word, which does not tell a newcomer what to work on. */
struct verdict {
    const char *name, *bottleneck;
};

static struct verdict judge(struct board_roof nearest, struct busiest busiest)
{
    if (!nearest.known || !busiest.known)
        return (struct verdict){0};
    if (nearest.ratio > BOUND_RATIO && nearest.is_compute)
        return (struct verdict){"compute bound", "computation, which is near the chip's peak"};
    if (nearest.ratio > BOUND_RATIO)
        return (struct verdict){"memory bound", "memory, whose bandwidth is nearly used up"};
    if (busiest.percent < BUSY_PERCENT)
        return (struct verdict){"latency bound:pipeline caused",
                                "waiting, since no pipe is kept busy; overlap copies and work"};
    if (busiest.moves_data)
        return (struct verdict){"latency bound:memory caused",
                                "memory, though bandwidth is left; try longer copies, more blocks"};
    return (struct verdict){
        "latency bound:compute caused",
        "computation, though below the peak; try wider instructions, more blocks"};
}

static const char *verdict_name(const struct board_kernel *kernel)
{
    return judge(board_nearest_roof(kernel), find_busiest(kernel)).name;
}

bool board_has_roofline(const struct board_kernel *kernel)
{
    return verdict_name(kernel);
}

void board_view_roofline(const struct board_kernel *kernel, struct json_writer *json)
{
    board_put_roofline(kernel, verdict_name(kernel), json);
}

void board_explain_bottleneck(const struct board_kernel *kernel, struct text_list *lines)
{
    struct board_roof nearest = board_nearest_roof(kernel);
    struct busiest busiest = find_busiest(kernel);
    struct verdict verdict = judge(nearest, busiest);
    double cores =
        board_chip_cores(kernel, kernel->type == BOARD_TYPE_VECTOR ? CORE_VECTOR : CORE_CUBE);

    if (!verdict.name)
        return;
    text_list_format(lines, "%s", verdict.name);
    text_list_format(lines, "The bottleneck is %s", verdict.bottleneck);
    if (nearest.line)
        text_list_format(lines, "Nearest roof: %s in %s, %.1f%% reached",
                         nearest.is_compute ? "computation" : nearest.line, nearest.chart,
                         nearest.ratio * PERCENT);
    text_list_format(lines, "Busiest pipe: %s, %.1f%% of its core's cycles", busiest.name,
                     busiest.percent);
    if (kernel->blocks && kernel->blocks < cores)
        text_list_format(lines, "The roofs are those of all %.0f cores; the kernel uses %u", cores,
                         kernel->blocks);
    if (op_metrics_have(kernel->metrics, OP_METRIC_KERNEL_SCALE))
        text_list_format(lines, "KernelScale: the marked range's work is set against the time of "
                                "the whole task");
}
