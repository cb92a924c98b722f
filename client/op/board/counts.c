#include "client/op/board/counts.h"

#include "client/op/board/detail.h"

#include <math.h>

#define GIB_F 1073741824.0F
#define PEAK(name) .has_peak = true, .link = OP_LINK_##name

/* The sum of the events; a negative one is subtracted. */
struct definition {
    int16_t events[9];
    uint16_t bytes;
    bool has_peak;
    enum op_link link;
};

#define SUM(...) .events = {__VA_ARGS__}
#define L2_READ_EVENTS 1284, 1286, 1287, 1288, 1290, 1291
#define L2_WRITE_EVENTS 1280, 1282, 1283

static const struct definition definitions[COUNT_LIMIT] = {
    [COUNT_CUBE_BUSY] = {SUM(10)},
    [COUNT_VECTOR_BUSY] = {SUM(8)},
    [COUNT_SCALAR_BUSY] = {SUM(9)},
    [COUNT_MTE1_BUSY] = {SUM(770)},
    [COUNT_MTE2_BUSY] = {SUM(12)},
    [COUNT_MTE3_BUSY] = {SUM(13)},
    [COUNT_FIXPIPE_BUSY] = {SUM(771)},
    [COUNT_CUBE_WAIT] = {SUM(88)},
    [COUNT_VECTOR_WAIT] = {SUM(89)},
    [COUNT_SCALAR_WAIT] = {SUM(87)},
    [COUNT_MTE1_WAIT] = {SUM(90)},
    [COUNT_MTE2_WAIT] = {SUM(91)},
    [COUNT_MTE3_WAIT] = {SUM(92)},
    [COUNT_CUBE_FLOAT] = {SUM(73)},
    [COUNT_CUBE_INTEGER] = {SUM(74)},
    [COUNT_CUBE_TYPED] = {SUM(73, 74)},
    [COUNT_BANK_GROUP_CONFLICT] = {SUM(100)},
    [COUNT_BANK_CONFLICT] = {SUM(101)},
    [COUNT_RESOURCE_CONFLICT] = {SUM(102)},
    [COUNT_MTE_CONFLICT] = {SUM(103)},
    [COUNT_ANY_CONFLICT] = {SUM(100, 101, 102, 103)},
    [COUNT_SINGLE_ISSUE] = {SUM(112)},
    [COUNT_DUAL_ISSUE] = {SUM(113)},
    [COUNT_UB_STALL] = {SUM(106)},
    [COUNT_MTE1_STALL] = {SUM(107)},
    [COUNT_MTE2_STALL] = {SUM(108)},
    [COUNT_MTE3_STALL] = {SUM(109)},
    [COUNT_CUBE_STALL] = {SUM(110)},
    [COUNT_VECTOR_STALL] = {SUM(111)},
    [COUNT_FETCH_STALL] = {SUM(114)},

    [COUNT_CUBE_INSTRUCTIONS] = {SUM(3)},
    [COUNT_CUBE_FLOAT_INSTRUCTIONS] = {SUM(1032)},
    [COUNT_CUBE_INTEGER_INSTRUCTIONS] = {SUM(1033)},
    [COUNT_VECTOR_INSTRUCTIONS] = {SUM(1)},
    [COUNT_MTE1_INSTRUCTIONS] = {SUM(4)},
    [COUNT_MTE2_INSTRUCTIONS] = {SUM(5)},
    [COUNT_MTE3_INSTRUCTIONS] = {SUM(6)},
    [COUNT_FIXPIPE_INSTRUCTIONS] = {SUM(526)},
    [COUNT_VECTOR_FP32] = {SUM(75, -76)}, /* these cores count 128-lane FP16 in both */
    [COUNT_VECTOR_FP16_128] = {SUM(76)},
    [COUNT_VECTOR_FP16_64] = {SUM(77)},
    [COUNT_VECTOR_FP16_32] = {SUM(174)},
    [COUNT_VECTOR_FP16] = {SUM(76, 77, 174)},
    [COUNT_VECTOR_S32] = {SUM(78)},
    [COUNT_VECTOR_S16] = {SUM(186)},
    [COUNT_VECTOR_MISC] = {SUM(79)},
    [COUNT_VECTOR_FUSION] = {SUM(184)},
    [COUNT_VECTOR_PARALLEL] = {SUM(185)},

    [COUNT_ICACHE_LOOKUPS] = {SUM(84)},
    [COUNT_ICACHE_HITS] = {SUM(84, -85)},
    [COUNT_ICACHE_MISSES] = {SUM(85)},
    [COUNT_L2_PORT0_HITS] = {SUM(1284)},
    [COUNT_L2_PORT0_FILLS] = {SUM(1286)},
    [COUNT_L2_PORT1_HITS] = {SUM(1288)},
    [COUNT_L2_PORT1_FILLS] = {SUM(1290)},
    [COUNT_L2_READ_HITS] = {SUM(1284, 1288), 128},
    [COUNT_L2_READ_FILLS] = {SUM(1286, 1290), 128},
    [COUNT_L2_READS] = {SUM(L2_READ_EVENTS)},
    [COUNT_L2_WRITE_HITS] = {SUM(1280), 512},
    [COUNT_L2_WRITE_FILLS] = {SUM(1282), 512},
    [COUNT_L2_WRITES] = {SUM(L2_WRITE_EVENTS)},
    [COUNT_L2_HITS] = {SUM(1280, 1284, 1288)},
    [COUNT_L2_FILLS] = {SUM(1282, 1286, 1290)},
    [COUNT_L2_LOOKUPS] = {SUM(L2_READ_EVENTS, L2_WRITE_EVENTS)},

    [COUNT_GM_READ] = {SUM(1293, 1294), 128},
    [COUNT_GM_WRITE] = {SUM(1292), 128},
    [COUNT_L1_READ] = {SUM(49), 256},
    [COUNT_L1_WRITE] = {SUM(50), 256},
    [COUNT_GM_TO_L1] = {SUM(50, -518), 256, PEAK(GM_TO_L1)},
    /* An estimate: event 19 counts lines of four requests. */
    [COUNT_L1_TO_GM] = {SUM(19, 19, 19, 19, 518, -524), 128, PEAK(L1_TO_GM)},
    [COUNT_L1_TO_L0] = {SUM(49, 524, -518, -19, -19, -19, -19), 256},
    [COUNT_TO_L0A] = {SUM(28), 256, PEAK(TO_L0A)},
    [COUNT_TO_L0B] = {SUM(34), 128, PEAK(TO_L0B)},
    [COUNT_L0A_TO_CUBE] = {SUM(27), 512},
    [COUNT_L0B_TO_CUBE] = {SUM(33), 512},
    [COUNT_CUBE_TO_L0C] = {SUM(42), 1024},
    [COUNT_L0C_TO_CUBE] = {SUM(40), 1024},
    [COUNT_L0C_OUT] = {SUM(524), 128},
    [COUNT_L0C_TO_L1] = {SUM(518), 128, PEAK(L0C_TO_L1)},
    [COUNT_L0C_TO_GM] = {SUM(524, -518), 128, PEAK(L0C_TO_GM)},
    [COUNT_L0C_TO_VECTOR] = {SUM(39), 256},
    [COUNT_VECTOR_TO_L0C] = {SUM(41), 256},
    [COUNT_GM_TO_UB] = {SUM(62), 128, PEAK(GM_TO_UB)},
    [COUNT_UB_TO_GM] = {SUM(61), 128, PEAK(UB_TO_GM)},
    [COUNT_UB_TO_VECTOR] = {SUM(67), 256},
    [COUNT_VECTOR_TO_UB] = {SUM(68), 256},
    [COUNT_UB_TO_SCALAR] = {SUM(55), 16},
    [COUNT_SCALAR_TO_UB] = {SUM(56), 16},

    [COUNT_GM_TO_L0A] = {.bytes = 256},
    [COUNT_GM_TO_L0B] = {.bytes = 128},
    [COUNT_L1_TO_L0A] = {SUM(28), 256},
    [COUNT_L1_TO_L0B] = {SUM(34), 128},
};

/* Where the 310P differs. */
static const struct definition unified_definitions[COUNT_LIMIT] = {
    [COUNT_MTE1_BUSY] = {SUM(11)},        [COUNT_VECTOR_FP32] = {SUM(75)},
    [COUNT_L2_HITS] = {SUM(106)},         [COUNT_L2_FILLS] = {SUM(120, 121, -106)},
    [COUNT_L2_LOOKUPS] = {SUM(120, 121)}, [COUNT_GM_READ] = {SUM(18), 512},
    [COUNT_GM_WRITE] = {SUM(19), 512},    [COUNT_L1_READ] = {SUM(49), 512},
    [COUNT_TO_L0A] = {SUM(28), 512},      [COUNT_L0C_OUT] = {SUM(44), 512},
    [COUNT_GM_TO_UB] = {SUM(62), 16},     [COUNT_UB_TO_GM] = {SUM(61), 16},
    [COUNT_UB_TO_VECTOR] = {SUM(67), 32}, [COUNT_VECTOR_TO_UB] = {SUM(68), 32},
};

const struct board_pipe_counts board_pipes[BOARD_PIPE_COUNT] = {
    {"MTE1", COUNT_MTE1_INSTRUCTIONS, COUNT_MTE1_BUSY, COUNT_MTE1_WAIT},
    {"MTE2", COUNT_MTE2_INSTRUCTIONS, COUNT_MTE2_BUSY, COUNT_MTE2_WAIT},
    {"MTE3", COUNT_MTE3_INSTRUCTIONS, COUNT_MTE3_BUSY, COUNT_MTE3_WAIT},
    {"FIXP", COUNT_FIXPIPE_INSTRUCTIONS, COUNT_FIXPIPE_BUSY, COUNT_NONE},
    {"Scalar", COUNT_NONE, COUNT_SCALAR_BUSY, COUNT_SCALAR_WAIT},
};

const struct board_vector_type board_vector_types[BOARD_VECTOR_TYPES] = {
    {"Vec_FP16_128", COUNT_VECTOR_FP16_128, {128, 128}},
    {"Vec_FP16_32", COUNT_VECTOR_FP16_32, {32, 32}},
    {"Vec_FP16_64", COUNT_VECTOR_FP16_64, {64, 64}},
    {"Vec_FP32", COUNT_VECTOR_FP32, {64, 64}},
    {"Vec_MISC", COUNT_VECTOR_MISC, {32, 16}},
    {"Vec_S16", COUNT_VECTOR_S16, {128, 32}},
    {"Vec_S32", COUNT_VECTOR_S32, {64, 16}},
};

static const struct definition *define(const struct board_kernel *kernel, enum board_count count)
{
    bool differs = kernel->soc.family == OP_FAMILY_310P && unified_definitions[count].events[0];

    return differs ? &unified_definitions[count] : &definitions[count];
}

static double signed_count(const struct board_kernel *kernel, const struct board_core *core,
                           enum board_count count)
{
    const struct definition *definition = define(kernel, count);
    double sum = 0;

    for (size_t i = 0; i < COUNT_OF(definition->events) && definition->events[i]; i++) {
        int event = definition->events[i];

        sum += event > 0 ? board_event(kernel, core, event) : -board_event(kernel, core, -event);
    }
    if (count < COUNT_GM_TO_L0A)
        return sum;

    bool into_a = count == COUNT_GM_TO_L0A || count == COUNT_L1_TO_L0A;
    double direct = core->from_gm[into_a ? OP_MEMORY_L0A : OP_MEMORY_L0B].requests;

    if (!kernel->detail->has_moves)
        return NAN;
    return count < COUNT_L1_TO_L0A ? direct : sum - direct;
}

double board_count(const struct board_kernel *kernel, const struct board_core *core,
                   enum board_count count)
{
    double value = signed_count(kernel, core, count);

    return value >= 0 ? value : value < 0 && count == COUNT_VECTOR_FP32 ? 0 : NAN;
}

double board_total(const struct board_kernel *kernel, enum core_kind kind, enum board_count count)
{
    double total = 0;

    array_each (core, &kernel->cores)
        total += core->kind == kind ? signed_count(kernel, core, count) : 0;
    return total < 0 ? 0 : total;
}

double board_block_count(const struct board_kernel *kernel, struct board_block block,
                         enum board_count count)
{
    double sum = 0;

    for (const struct board_core *core = block.first; core < block.end; core++)
        sum += board_count(kernel, core, count);
    return sum;
}

double board_wait_id(const struct board_kernel *kernel, const struct board_core *core, unsigned id)
{
    enum {
        LOW_IDS = 8,
        FIRST_LOW_EVENT = 1792,
        FIRST_HIGH_EVENT = 1780,
    };

    return board_event(kernel, core,
                       id < LOW_IDS ? FIRST_LOW_EVENT + id : FIRST_HIGH_EVENT + id - LOW_IDS);
}

unsigned board_request_bytes(const struct board_kernel *kernel, enum board_count count)
{
    return define(kernel, count)->bytes;
}

float board_link_peak(const struct board_kernel *kernel, enum board_count count)
{
    const struct definition *definition = define(kernel, count);

    return definition->has_peak && kernel->soc.peaks ? kernel->soc.peaks->links[definition->link]
                                                     : NAN;
}

float board_quotient(double part, double whole)
{
    return whole != 0 || isnan(part) ? (float)part / (float)whole : 0;
}

float board_percent(double part, double whole)
{
    return part > whole && whole > 0 ? 100 : board_quotient(part, whole) * 100;
}

float board_busy_percent(const struct board_kernel *kernel, const struct board_core *core,
                         enum board_count count)
{
    return board_percent(board_count(kernel, core, count), board_core_cycles(kernel, core));
}

/* The cores of a mix kernel wait for each other, so their own times say little. */
static bool spans_whole_task(const struct board_kernel *kernel)
{
    return kernel->type == BOARD_TYPE_MIX &&
           !op_metrics_have(kernel->metrics, OP_METRIC_KERNEL_SCALE);
}

float board_ratio(const struct board_kernel *kernel, const struct board_core *core, double cycles)
{
    if (!spans_whole_task(kernel))
        return board_quotient(cycles, board_core_cycles(kernel, core));

    /* The vendor's formula takes whole microseconds. */
    double microseconds = kernel->duration >= 1 ? truncf(kernel->duration) : kernel->duration;

    return board_quotient(cycles, microseconds * kernel->megahertz);
}

float board_bandwidth(const struct board_kernel *kernel, const struct board_core *core,
                      enum board_count count, double requests)
{
    float time = spans_whole_task(kernel) ? kernel->duration : board_core_time(kernel, core);
    float bytes = (float)requests * (float)board_request_bytes(kernel, count);

    return board_quotient(bytes * 1000 * 1000, time) / GIB_F;
}

float board_link_use(const struct board_kernel *kernel, const struct board_core *core,
                     enum board_count count)
{
    float bandwidth = board_bandwidth(kernel, core, count, board_count(kernel, core, count));
    float peak = board_link_peak(kernel, count);

    return (bandwidth > peak ? peak : bandwidth) * 100 / peak;
}

static double link_bytes(const struct board_kernel *kernel, const struct board_core *core,
                         enum board_count count)
{
    return board_count(kernel, core, count) * board_request_bytes(kernel, count);
}

static double bytes_from_l1(const struct board_kernel *kernel, const struct board_core *core,
                            enum board_count count, enum op_memory buffer)
{
    double bytes = link_bytes(kernel, core, count) - core->from_gm[buffer].bytes;

    return bytes < 0 ? 0 : bytes;
}

static double pipe_bytes(const struct board_kernel *kernel, const struct board_core *core,
                         enum board_pipe pipe)
{
    if (core->kind == CORE_VECTOR)
        return pipe == BOARD_PIPE_MTE2   ? link_bytes(kernel, core, COUNT_GM_TO_UB)
               : pipe == BOARD_PIPE_MTE3 ? link_bytes(kernel, core, COUNT_UB_TO_GM)
                                         : NAN;
    if (pipe == BOARD_PIPE_MTE3 || pipe == BOARD_PIPE_FIXPIPE)
        return link_bytes(kernel, core, pipe == BOARD_PIPE_MTE3 ? COUNT_L1_TO_GM : COUNT_L0C_OUT);
    if (pipe == BOARD_PIPE_SCALAR)
        return NAN;
    if (pipe == BOARD_PIPE_MTE1)
        return bytes_from_l1(kernel, core, COUNT_TO_L0A, OP_MEMORY_L0A) +
               bytes_from_l1(kernel, core, COUNT_TO_L0B, OP_MEMORY_L0B);
    if (!kernel->detail->has_moves)
        return link_bytes(kernel, core, COUNT_GM_TO_L1);
    return core->from_gm[OP_MEMORY_L1].bytes + core->from_gm[OP_MEMORY_L0A].bytes +
           core->from_gm[OP_MEMORY_L0B].bytes;
}

float board_likely_bandwidth(const struct board_kernel *kernel, const struct board_core *core,
                             enum board_pipe pipe)
{
    float time = (float)board_count(kernel, core, board_pipes[pipe].busy) / kernel->megahertz;

    return time > 0 ? (float)pipe_bytes(kernel, core, pipe) / time / GIB_F * 1000 * 1000 : NAN;
}

float board_active_bandwidth(const struct board_kernel *kernel, const struct board_core *core,
                             enum board_pipe pipe)
{
    bool needs_moves =
        core->kind == CORE_CUBE && (pipe == BOARD_PIPE_MTE1 || pipe == BOARD_PIPE_MTE2);

    return needs_moves && !kernel->detail->has_moves ? NAN
                                                     : board_likely_bandwidth(kernel, core, pipe);
}

/* Weighted by the bytes on each link; plain where there are none, or `core` is NULL. */
static float mean_peak(const struct board_kernel *kernel, const struct board_core *core,
                       enum board_count first, enum board_count second)
{
    double a = core ? link_bytes(kernel, core, first) : 0;
    double b = core ? link_bytes(kernel, core, second) : 0;
    double share = a + b > 0 ? a / (a + b) : 0.5;

    return (float)(board_link_peak(kernel, first) * share) +
           (float)(board_link_peak(kernel, second) * (1 - share));
}

float board_pipe_peak(const struct board_kernel *kernel, const struct board_core *core,
                      enum board_pipe pipe)
{
    bool vector = core && core->kind == CORE_VECTOR;

    if (!kernel->soc.peaks || pipe == BOARD_PIPE_SCALAR)
        return NAN;
    if (pipe == BOARD_PIPE_MTE2)
        return kernel->soc.peaks->links[vector ? OP_LINK_GM_TO_UB : OP_LINK_CUBE_MTE2];
    if (pipe == BOARD_PIPE_MTE3)
        return board_link_peak(kernel, vector ? COUNT_UB_TO_GM : COUNT_L1_TO_GM);
    return pipe == BOARD_PIPE_MTE1 ? mean_peak(kernel, core, COUNT_TO_L0A, COUNT_TO_L0B)
                                   : mean_peak(kernel, core, COUNT_L0C_TO_L1, COUNT_L0C_TO_GM);
}
