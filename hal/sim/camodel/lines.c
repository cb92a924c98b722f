#include "hal/sim/camodel/lines.h"

#include "common/macros.h"
#include "hal/sim/core/mnemonics.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>

#define HEX "0x%" PRIx64

/* Of the CTRL register: a vector instruction's mask is the number of its elements. */
#define MASK_COUNTS (UINT64_C(1) << 56)
/* Of a vector instruction's XT: operands are contiguous, within a repeat and between repeats. */
#define BINARY_STRIDES UINT64_C(0x080808010101)
#define UNARY_STRIDES UINT64_C(0x080800010001)
/* Of the fixpipe's XT: the result leaves row by row. */
#define RESULT_AS_ROWS (UINT64_C(1) << 43)
#define MARK_OPENS UINT64_C(0x80000000)
#define MARK_CLOSES UINT64_C(0xc0000000)

enum {
    BURST_BYTES = 32,
    FRACTAL_BYTES = 512,
    MAX_REPEATS = 255,
    REPEAT_SHIFT = 56,
    MAX_BURSTS = 4095,
    BURSTS_SHIFT = 4,
    LENGTH_SHIFT = 16,
    FLOAT32_ON_310P = 7,
};

struct writer {
    struct pile *lines;
    bool as_310p;
    bool failed;
    uint64_t mask;
};

static struct line line_of(const struct instruction *instruction, unsigned part)
{
    return (struct line){instruction->start_cycle, instruction->end_cycle,
                         .pc = instruction_pc(instruction, part), instruction->pipe};
}

/* The 310P has its names in lower case and its details in parentheses. */
PRINTF_LIKE(4)
static void put(struct writer *writer, struct line line, const char *name, const char *format, ...)
{
    char detail[LINE_TEXT_SIZE - 32];
    va_list values;

    va_start(values, format);
    vsnprintf(detail, sizeof(detail), format, values);
    va_end(values);
    snprintf(line.text, sizeof(line.text), writer->as_310p ? "%s(%s) " : "%s  %s,", name, detail);
    for (size_t i = 0; writer->as_310p && name[i]; i++)
        line.text[i] = (char)tolower((unsigned char)name[i]);
    line.number = pile_count(writer->lines, line);
    writer->failed |= !pile_add(writer->lines, &line, sizeof(line));
}

static void put_registers(struct writer *writer, struct line line, const char *name,
                          const char *first, const uint64_t operands[2], uint64_t xm, uint64_t xt)
{
    put(writer, line, name,
        writer->as_310p ? "%sxdValue:" HEX ", xnValue:" HEX ", xmValue:" HEX ", xtValue:" HEX
                        : "%sXD:X1=" HEX ", XN:X2=" HEX ", XM:X3=" HEX ", XT:X4=" HEX,
        first, operands[0], operands[1], xm, xt);
}

static uint64_t extent(uint64_t count, uint64_t length)
{
    return count << BURSTS_SHIFT | length << LENGTH_SHIFT;
}

/* A length that is not whole bursts takes another instruction, and so another address. */
static void put_move(struct writer *writer, const struct instruction *move, const char *path)
{
    if (move->amount % BURST_BYTES == 0)
        put_registers(writer, line_of(move, 0), mnemonic_of(move), path, move->operands,
                      extent(1, move->amount / BURST_BYTES), 0);
    else
        put_registers(writer, line_of(move, 1), "MOV_SRC_TO_DST_ALIGN", path, move->operands,
                      extent(1, move->amount), 0);
}

static void put_result(struct writer *writer, const struct instruction *move)
{
    uint64_t values = move->amount / sizeof(float);
    uint64_t columns = values / move->copy.rows <= MAX_BURSTS ? values / move->copy.rows : 1;

    put_registers(writer, line_of(move, 0), mnemonic_of(move), "Src:L0C32, Dst:OUT, ",
                  move->operands, extent(columns, values / columns), RESULT_AS_ROWS);
}

/* A change of the mask takes the first of the operation's cycles. */
static void put_vector(struct writer *writer, const struct instruction *vector)
{
    uint64_t repeats = MIN_OF(howmany(vector->amount, MODEL_VECTOR_REPEAT_BYTES), MAX_REPEATS);
    const uint64_t *operands = vector->operands;
    struct line line = line_of(vector, 0);
    char second[LINE_TEXT_SIZE / 4] = "";

    if (writer->mask != vector->amount / sizeof(float)) {
        struct line mask = line_of(vector, 1);

        writer->mask = vector->amount / sizeof(float);
        mask.end_cycle = ++line.start_cycle;
        put(writer, mask, "MOVEMASK", writer->as_310p ? "mask:0, X5:" HEX : "XN:X5=" HEX ", Pos:0",
            writer->mask);
    }
    if (!writer->as_310p) {
        put_registers(writer, line, mnemonic_of(vector), "Dtype:F32, ", operands, operands[2],
                      repeats << REPEAT_SHIFT |
                          (vector->inputs == 2 ? BINARY_STRIDES : UNARY_STRIDES));
        return;
    }
    if (vector->inputs == 2)
        snprintf(second, sizeof(second), ", src1_addr:" HEX ", src1_stride:1", operands[2]);
    put(writer, line, mnemonic_of(vector),
        "type:%d, repeat:%" PRIu64 ", dest_addr:" HEX ", dst_stride:1, src_addr:" HEX
        ", src_stride:1%s",
        FLOAT32_ON_310P, repeats, operands[0], operands[1], second);
}

/* "tigger" is the 310P's own spelling. */
static void put_flag(struct writer *writer, const struct instruction *flag)
{
    const char *name_on_310p = flag->opcode == OP_SET_FLAG ? "set_event" : "wait_event";

    put(writer, line_of(flag, 0), writer->as_310p ? name_on_310p : mnemonic_of(flag),
        writer->as_310p ? "pipe_type: %s, tigger_pipe: %s, event_id: %u"
                        : "PIPE:%s, TRIGGER PIPE:%s, FLAG ID:%u",
        mnemonic_of_pipe(flag->flag_from), mnemonic_of_pipe(flag->flag_to), flag->flag_id);
}

/* A mark is a value in the loop counter, and takes effect at the NOP_PIPE that follows. */
static void put_mark(struct writer *writer, const struct instruction *mark)
{
    struct line line = line_of(mark, 1);

    line.start_cycle = line.end_cycle;
    put(writer, line, "MOV_SPR_XN", "SPR:LPCNT, XN:X1=" HEX,
        (mark->opcode == OP_MARK_START ? MARK_OPENS : MARK_CLOSES) | mark->flag_id);
    line.pc = instruction_pc(mark, 2);
    put(writer, line, "NOP_PIPE", "PIPE:SCALAR");
}

static void put_instruction(struct writer *writer, const struct instruction *instruction)
{
    struct line line = line_of(instruction, 0);
    const char *name = mnemonic_of(instruction);

    switch (instruction->opcode) {
    case OP_VECTOR:
        return put_vector(writer, instruction);
    case OP_MATMUL:
        return put_registers(writer, line, name, "", instruction->operands,
                             instruction->operands[2], instruction->amount);
    case OP_GM_TO_UB:
        return put_move(writer, instruction, "Src:OUT, Dst:UB, ");
    case OP_UB_TO_GM:
        return put_move(writer, instruction, "Src:UB, Dst:OUT, ");
    case OP_GM_TO_L1:
        return put_move(writer, instruction, "Src:OUT, Dst:L1, ");
    case OP_L1_TO_L0A:
    case OP_L1_TO_L0B:
        return put_registers(
            writer, line, name,
            instruction->opcode == OP_L1_TO_L0A ? "Src:L1, Dst:L0A, " : "Src:L1, Dst:L0B, ",
            instruction->operands, extent(0, howmany(instruction->amount, FRACTAL_BYTES)), 0);
    case OP_L0C_TO_GM:
        return put_result(writer, instruction);
    case OP_SET_FLAG:
    case OP_WAIT_FLAG:
        return put_flag(writer, instruction);
    case OP_MARK_START:
    case OP_MARK_STOP:
        put(writer, line, name, "PIPE:ALL");
        return put_mark(writer, instruction);
    case OP_METRICS_START:
    case OP_METRICS_STOP:
        return put(writer, line, name, "PIPE:ALL");
    default:
        return put(writer, line, name, "PIPE:%s", mnemonic_of_pipe(instruction->pipe));
    }
}

/* The model's set-up is one instruction at the kernel's entry. It also has masks count elements. */
static void put_set_up(struct writer *writer, const struct sim_kernel *kernel)
{
    struct line line = {0, MODEL_SETUP_CYCLES, .pc = (uintptr_t)kernel->run_block, SIM_PIPE_SCALAR};

    put(writer, line, writer->as_310p ? "scalar_mov_xd_special" : "MOV_SPR_XN",
        writer->as_310p ? "SPR_CTRL=" HEX : "SPR:CTRL, XN:X5=" HEX, MASK_COUNTS);
}

/* Readers name a core after the first block that it asks for. */
static void put_block_ids(struct writer *writer, const struct block_trace *trace)
{
    struct line line = {.pc = (uintptr_t)trace->kernel->run_block + 1, SIM_PIPE_SCALAR};

    put(writer, line, "MOV_XD_SPR", "XD:X0=0x%x, SPR:BLOCKID", trace->report->block);
    line.pc++;
    if (trace->report->unit == UNIT_VECTOR)
        put(writer, line, "MOV_XD_SPR", "XD:X1=0x%x, SPR:SUBBLOCKID", trace->report->sub_block);
}

bool lines_describe(struct pile *lines, const struct block_trace *trace, bool as_310p)
{
    struct writer writer = {lines, .as_310p = as_310p};

    if (!as_310p)
        put_block_ids(&writer, trace);
    put_set_up(&writer, trace->kernel);
    for (size_t i = 0; i < trace->count; i++)
        put_instruction(&writer, &trace->instructions[i]);
    return !writer.failed;
}
