#include "hal/sim/runtime/instrumenter.h"

#include "common/ascend/op_dump.h"
#include "common/io.h"
#include "hal/sim/core/mnemonics.h"
#include "hal/sim/core/pile.h"
#include "hal/sim/runtime/kernel_object.h"
#include "sim/instrument.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#define BLOCK_MAP_FILE "kernel0Stub.o.bbbmap.0"
#define RAW_COUNTS_FILE "kernel0.extra.0"

enum {
    /* The vendor's raw counts have a row for each possible core. All go to the first here. */
    RAW_COUNT_ROWS = 300,
    RAW_ROW_ALIGNMENT = 256,
};

/* One call of an intrinsic in the kernel's code. It counts as a basic block. */
struct site {
    uint64_t address;
    uint64_t executions;
    enum sim_pipe pipe;
    const char *name;
};

struct instrumenter {
    uint32_t probes;
    int directory;
    const struct sim_kernel *kernel;
    uintptr_t base;
    struct pile sites;
    struct pile moves;
};

static const struct {
    uint8_t source, target;
} paths[OP_COUNT] = {
    [OP_GM_TO_UB] = {OP_MEMORY_GM, OP_MEMORY_UB},   [OP_UB_TO_GM] = {OP_MEMORY_UB, OP_MEMORY_GM},
    [OP_GM_TO_L1] = {OP_MEMORY_GM, OP_MEMORY_L1},   [OP_L1_TO_L0A] = {OP_MEMORY_L1, OP_MEMORY_L0A},
    [OP_L1_TO_L0B] = {OP_MEMORY_L1, OP_MEMORY_L0B}, [OP_L0C_TO_GM] = {OP_MEMORY_L0C, OP_MEMORY_GM},
};

static _Thread_local struct instrumenter *next;

int simInstrumentNextLaunch(uint32_t probes, const char *directory)
{
    instrumenter_free(instrumenter_take());
    if (!directory || probes == 0 || probes > (SIM_PROBE_BASIC_BLOCKS | SIM_PROBE_DATA_MOVES))
        return ACL_ERROR_INVALID_PARAM;
    int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return ACL_ERROR_INVALID_FILE;
    next = malloc(sizeof(*next));
    if (!next) {
        io_close(&fd);
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    }
    *next = (struct instrumenter){probes, .directory = fd};
    return ACL_SUCCESS;
}

struct instrumenter *instrumenter_take(void)
{
    struct instrumenter *taken = next;

    next = NULL;
    return taken;
}

void instrumenter_free(struct instrumenter *instrumenter)
{
    if (!instrumenter)
        return;
    io_close(&instrumenter->directory);
    free(instrumenter->sites.bytes);
    free(instrumenter->moves.bytes);
    free(instrumenter);
}

static size_t site_count(const struct instrumenter *instrumenter)
{
    return instrumenter->sites.bytes ? pile_count(&instrumenter->sites, struct site) : 0;
}

static bool count(struct instrumenter *instrumenter, const struct instruction *instruction)
{
    struct site fresh = {instruction_pc(instruction, 0) - instrumenter->base, 1, instruction->pipe,
                         mnemonic_of(instruction)};
    struct site *sites = instrumenter->sites.bytes;

    for (size_t i = 0; i < site_count(instrumenter); i++) {
        if (sites[i].address == fresh.address) {
            sites[i].executions++;
            return true;
        }
    }
    return pile_add(&instrumenter->sites, &fresh, sizeof(fresh));
}

/* Rows that lie apart in device memory are moves of their own, so that a cache model can follow. */
static bool log_move(struct instrumenter *instrumenter, const struct task_report *block,
                     const struct instruction *copy)
{
    struct op_move_record move = {.source_address = copy->operands[1],
                                  .target_address = copy->operands[0],
                                  .pc = instruction_pc(copy, 0) - instrumenter->base,
                                  .block = block->block,
                                  .sub_block = block->sub_block,
                                  .source = paths[copy->opcode].source,
                                  .target = paths[copy->opcode].target};
    bool reads = move.source == OP_MEMORY_GM;
    bool writes = move.target == OP_MEMORY_GM;
    uint64_t stride = copy->copy.device_stride;
    uint32_t rows =
        (reads || writes) && stride * copy->copy.rows != copy->amount ? copy->copy.rows : 1;

    move.source_bytes = move.target_bytes = copy->amount / rows;
    for (uint32_t row = 0; row < rows; row++) {
        move.serial = pile_count(&instrumenter->moves, move);
        if (!pile_add(&instrumenter->moves, &move, sizeof(move)))
            return false;
        move.source_address += reads ? stride : move.source_bytes;
        move.target_address += writes ? stride : move.target_bytes;
    }
    return true;
}

bool instrumenter_observe(struct instrumenter *instrumenter, const struct block_trace *trace)
{
    if (!instrumenter->kernel) {
        instrumenter->kernel = trace->kernel;
        instrumenter->base = kernel_object_base(trace->kernel);
    }
    for (size_t i = 0; i < trace->count; i++) {
        const struct instruction *instruction = &trace->instructions[i];
        bool moves = paths[instruction->opcode].source != paths[instruction->opcode].target;

        if (!count(instrumenter, instruction) ||
            (moves && instrumenter->probes & SIM_PROBE_DATA_MOVES &&
             !log_move(instrumenter, trace->report, instruction)))
            return false;
    }
    return true;
}

/* Inlined code may lie anywhere, so offsets count from the object's start. Ends are inclusive. */
static void put_block_map(FILE *out, const struct instrumenter *instrumenter)
{
    const struct site *sites = instrumenter->sites.bytes;

    fprintf(out, "InstrumentBlockCount \nfunction: %s\nstart addr: 0x0\n",
            instrumenter->kernel->name);
    for (size_t i = 0; i < site_count(instrumenter); i++)
        fprintf(out, "BBB id:%zu Offset: 0x%" PRIx64 " end: 0x%" PRIx64 "\n", i, sites[i].address,
                sites[i].address);
}

static void put_raw_counts(FILE *out, const struct instrumenter *instrumenter)
{
    const struct site *sites = instrumenter->sites.bytes;
    size_t row = roundup(site_count(instrumenter) * sizeof(uint32_t), RAW_ROW_ALIGNMENT);

    for (size_t i = 0; i < RAW_COUNT_ROWS * row / sizeof(uint32_t); i++) {
        uint32_t executions = i < site_count(instrumenter) ? (uint32_t)sites[i].executions : 0;

        fwrite(&executions, sizeof(executions), 1, out);
    }
}

/* The object holds the host's code, so each line also names its pipe and instruction. */
static void put_counts(FILE *out, const struct instrumenter *instrumenter)
{
    const struct site *sites = instrumenter->sites.bytes;

    for (size_t i = 0; i < site_count(instrumenter); i++)
        fprintf(out, "1 %s %" PRIx64 " %" PRIu64 " %s %s\n", instrumenter->kernel->name,
                sites[i].address, sites[i].executions, mnemonic_of_pipe(sites[i].pipe),
                sites[i].name);
}

static bool write_file(const struct instrumenter *instrumenter, const char *name,
                       void (*put)(FILE *, const struct instrumenter *), struct error *error)
{
    char *bytes = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&bytes, &size);

    if (out)
        put(out, instrumenter);
    bool written = out && fclose(out) == 0
                       ? io_replace_file(instrumenter->directory, name, bytes, size, error)
                       : error_errno(error, "cannot write %s", name);
    free(bytes);
    return written;
}

static int compare_sites(const void *left, const void *right)
{
    const struct site *a = left;
    const struct site *b = right;

    return (a->address > b->address) - (a->address < b->address);
}

bool instrumenter_write(struct instrumenter *instrumenter, struct error *error)
{
    if (instrumenter->sites.bytes)
        qsort(instrumenter->sites.bytes, site_count(instrumenter), sizeof(struct site),
              compare_sites);
    if (instrumenter->probes & SIM_PROBE_BASIC_BLOCKS &&
        !(write_file(instrumenter, BLOCK_MAP_FILE, put_block_map, error) &&
          write_file(instrumenter, RAW_COUNTS_FILE, put_raw_counts, error) &&
          write_file(instrumenter, OP_DUMP_BLOCK_COUNTS, put_counts, error)))
        return false;
    return !(instrumenter->probes & SIM_PROBE_DATA_MOVES) ||
           io_replace_file(instrumenter->directory, OP_DUMP_MOVES, instrumenter->moves.bytes,
                           instrumenter->moves.size, error);
}
