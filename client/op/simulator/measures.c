#include "client/op/simulator/measures.h"

#include "client/base/sort.h"
#include "client/op/simulator/operands.h"
#include "common/xalloc.h"

#include <stdlib.h>

enum {
    REPEAT_BLOCKS = 8,
    MAX_REPEATS = 255,
    BANK_GROUPS = 16,
    COUNTING_BIT = 56, /* of CTRL: the mask is a number of elements, not a bit for each */
};

enum mask_mode {
    MODE_UNKNOWN,
    MODE_BITS,
    MODE_COUNT,
};

/*
 * The scalar unit runs ahead of the vector unit, and may have reset the mode by the time that an
 * instruction starts. So the mode is the one set nearest before the instruction in the code.
 */
struct site_mode {
    uint32_t setter;
    enum mask_mode last_set;
};

struct vector_state {
    uint64_t masks[2];
    enum mask_mode latest_mode;
    struct site_mode *modes;
};

struct access {
    uint64_t address;
    uint64_t stride; /* in blocks */
};

struct vector_work {
    uint64_t repeats;
    struct access target;
    struct access sources[2];
    size_t source_count; /* 0 if the accesses are unknown */
};

struct placed {
    uint64_t pc;
    uint32_t site;
};

DEFINE_SORT(sort_placed, struct placed, a->pc < b->pc)

static enum mask_mode mode_set_by(const char *detail)
{
    uint64_t value;

    if (!(strstr(detail, "SPR:CTRL,") && operand_value(detail, OPERAND_XN, &value)) &&
        !operand_number(detail, "SPR_CTRL=", 16, &value))
        return MODE_UNKNOWN;
    return bits_of(value, COUNTING_BIT, 1) ? MODE_COUNT : MODE_BITS;
}

static void take_mask(struct vector_state *state, const char *detail)
{
    uint64_t half, value;
    const char *named = strstr(detail, ",X");

    if ((operand_value(detail, OPERAND_XN, &value) && operand_number(detail, "Pos:", 10, &half)) ||
        (named && operand_number(detail, "mask:", 10, &half) &&
         operand_number(named, ":", 16, &value)))
        state->masks[half == 1] = value;
}

static bool work_on_a2(enum opcode_role role, const char *detail, struct vector_work *work)
{
    uint64_t xd, xn, xm, xt;

    if (!operand_value(detail, OPERAND_XT, &xt))
        return false;
    work->repeats =
        role == ROLE_VECTOR_ONCE ? 1 : bits_of(xt, role == ROLE_VECTOR_SORT ? 0 : 56, 8);
    if (!operand_value(detail, OPERAND_XD, &xd) || !operand_value(detail, OPERAND_XN, &xn))
        return true;
    if (role == ROLE_VECTOR_UNARY || role == ROLE_VECTOR_REDUCE) {
        work->target = (struct access){xd, role == ROLE_VECTOR_REDUCE ? 1 : bits_of(xt, 0, 16)};
        work->sources[work->source_count++] = (struct access){xn, bits_of(xt, 16, 16)};
    } else if (role == ROLE_VECTOR_BINARY && operand_value(detail, OPERAND_XM, &xm)) {
        work->target = (struct access){xd, bits_of(xt, 0, 8)};
        work->sources[work->source_count++] = (struct access){xn, bits_of(xt, 8, 8)};
        work->sources[work->source_count++] = (struct access){xm, bits_of(xt, 16, 8)};
    }
    return true;
}

static bool access_on_310p(const char *detail, const char *address_key, const char *stride_key,
                           struct access *access)
{
    return operand_number(detail, address_key, 16, &access->address) &&
           operand_number(detail, stride_key, 10, &access->stride);
}

static bool work_on_310p(const char *detail, struct vector_work *work)
{
    if (access_on_310p(detail, "dest_addr:", "dst_stride:", &work->target) &&
        access_on_310p(detail, "src_addr:", "src_stride:", &work->sources[0]))
        work->source_count =
            1 + access_on_310p(detail, "src1_addr:", "src1_stride:", &work->sources[1]);
    return operand_number(detail, "repeat:", 10, &work->repeats);
}

/* How many more blocks of one repeat than one fall into the same bank group. */
static void raise_conflicts(int8_t *conflicts, const struct access *accesses, size_t count)
{
    int8_t blocks[BANK_GROUPS] = {0};

    for (const struct access *access = accesses; access < accesses + count; access++) {
        for (uint64_t block = 0; block < REPEAT_BLOCKS; block++) {
            size_t group = (access->address / BLOCK_BYTES + block * access->stride) % BANK_GROUPS;

            if (blocks[group] > *conflicts)
                *conflicts = blocks[group];
            blocks[group]++;
        }
    }
}

static double element_count(const struct vector_state *state, uint32_t site, uint64_t repeats)
{
    uint32_t setter = state->modes[site].setter;
    enum mask_mode mode = setter == NO_ROW ? MODE_UNKNOWN : state->modes[setter].last_set;

    if ((mode ? mode : state->latest_mode) == MODE_COUNT)
        return (double)(state->masks[1] ? state->masks[1] : state->masks[0]);
    return (double)repeats *
           (__builtin_popcountll(state->masks[0]) + __builtin_popcountll(state->masks[1]));
}

static void take_vector(struct core_run *run, const struct vector_state *state, uint32_t row,
                        const char *detail)
{
    struct site *site = &run->sites.items[row];
    struct measures *measures = &site->measures;
    bool on_310p = opcode_is_310p(site_name(run, site));
    unsigned element_bytes = operand_element_bytes(detail, on_310p);
    struct vector_work work = {0};

    if (!(on_310p ? work_on_310p(detail, &work) : work_on_a2(site->role, detail, &work)))
        return;
    if (work.source_count) {
        raise_conflicts(&measures->read_conflicts, work.sources, work.source_count);
        raise_conflicts(&measures->write_conflicts, &work.target, 1);
    }

    double share = element_count(state, row, work.repeats) * element_bytes /
                   (MAX_REPEATS * REPEAT_BLOCKS * BLOCK_BYTES);
    float percent = (float)(MIN_OF(share, 1) * PERCENT);

    /* A share of 0 means that the logs lack the mask or the type. */
    if (percent > 0 && (measures->vector_percent < 0 || percent < measures->vector_percent))
        measures->vector_percent = percent;
}

/* The sites that were executed, by address, each with the detail of one execution. */
static struct row_list list_executed(struct core_run *run)
{
    bool *seen = xcalloc(run->sites.count + 1, sizeof(*seen));
    struct ARRAY_OF(struct placed) placed = {0};
    struct row_list order = {0};

    array_each (execution, &run->executions) {
        if (seen[execution->site])
            continue;
        seen[execution->site] = true;
        run->sites.items[execution->site].detail = execution->detail;
        *array_push(&placed) =
            (struct placed){run->sites.items[execution->site].pc, execution->site};
    }
    sort_placed(placed.items, placed.count);
    array_each (item, &placed)
        *array_push(&order) = item->site;
    array_free(&placed);
    free(seen);
    return order;
}

static struct site_mode *find_setters(const struct core_run *run, const struct row_list *order)
{
    struct site_mode *modes = xcalloc(run->sites.count + 1, sizeof(*modes));
    uint32_t setter = NO_ROW;

    array_each (row, order) {
        const struct site *site = &run->sites.items[*row];

        if (site->pipe == PIPE_SCALAR && mode_set_by(run->details.items + site->detail))
            setter = *row;
        modes[*row].setter = setter;
    }
    return modes;
}

void measures_take(struct core_run *run)
{
    struct row_list order = list_executed(run);
    struct vector_state state = {.modes = find_setters(run, &order)};

    measure_live_registers(run, &order);
    array_each (execution, &run->executions) {
        uint32_t row = execution->site;
        struct site *site = &run->sites.items[row];
        const char *detail = execution_detail(run, execution);

        if (site->role >= ROLE_VECTOR_UNARY) {
            take_vector(run, &state, row, detail);
        } else if (site->role >= ROLE_MOVE_BURSTS) {
            uint64_t bytes = measure_bytes(site->role, detail);

            execution->bytes = (uint32_t)MIN_OF(bytes, UINT32_MAX);
            site->measures.bytes += bytes;
        } else if (site->role == ROLE_SET_MASK) {
            take_mask(&state, detail);
        } else if (state.modes[row].setter == row) {
            state.latest_mode = state.modes[row].last_set = mode_set_by(detail);
        }
    }
    free(state.modes);
    array_free(&order);
}
