#include "hal/sim/camodel/logs.h"

#include "common/error.h"
#include "common/io.h"
#include "common/variables.h"
#include "hal/sim/camodel/lines.h"
#include "hal/sim/core/mnemonics.h"
#include "hal/sim/driver/port.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/param.h>

enum {
    ICACHE_LINE_BYTES = 128,
    REQUEST_BYTES = 512,
};

struct block_log {
    const struct block_trace *trace;
    bool as_310p;
    uint64_t first_tick;
    struct line *lines;
    size_t count;
};

/* Ticks run on from one kernel to the next. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t kernel_tick, last_tick, moves;

static int compare_ticks(uint64_t a, uint64_t b, const struct line *left, const struct line *right)
{
    return a != b ? (a > b) - (a < b)
                  : (left->number > right->number) - (left->number < right->number);
}

static int compare_starts(const void *left, const void *right)
{
    const struct line *a = left, *b = right;

    return compare_ticks(a->start_cycle, b->start_cycle, a, b);
}

static int compare_ends(const void *left, const void *right)
{
    const struct line *a = left, *b = right;

    return compare_ticks(a->end_cycle, b->end_cycle, a, b);
}

/* There is no encoding of the chip's to show. */
static void put_lines(FILE *out, const struct block_log *log, bool ends)
{
    qsort(log->lines, log->count, sizeof(*log->lines), ends ? compare_ends : compare_starts);
    for (const struct line *line = log->lines; line < log->lines + log->count; line++)
        fprintf(out,
                "[info] [%08" PRIu64 "] (PC: 0x%08" PRIxPTR ") %-8s : (Binary: 0x00000000) %s\n",
                log->first_tick + (ends ? line->end_cycle : line->start_cycle), line->pc,
                mnemonic_of_pipe(line->pipe), line->text);
}

static void put_starts(FILE *out, const struct block_log *log)
{
    put_lines(out, log, false);
}

static void put_ends(FILE *out, const struct block_log *log)
{
    put_lines(out, log, true);
}

static void put_misses(FILE *out, const struct block_log *log)
{
    for (size_t i = 0; i < log->trace->count; i += MODEL_INSTRUCTIONS_PER_ICACHE_MISS) {
        const struct instruction *missed = &log->trace->instructions[i];

        fprintf(out, log->as_310p ? "[info] [%" PRIu64 "]" : "[info] %" PRIu64,
                log->first_tick + missed->start_cycle);
        fprintf(
            out, ": icache read address is 0x%08" PRIxPTR ", size is 0x%08x, %sstatus is MISS\n",
            instruction_pc(missed, 0), ICACHE_LINE_BYTES, log->as_310p ? "" : "type:0, last:0, ");
    }
}

/* A move names the core's side, then goes over the bus in requests spread over its time. */
static void put_requests(FILE *out, const struct block_log *log)
{
    static const struct {
        const char *side, *bus;
    } interfaces[OP_COUNT] = {
        [OP_GM_TO_UB] = {"UBWIF", "BRIF"},
        [OP_UB_TO_GM] = {"UBRIF", "BWIF"},
        [OP_GM_TO_L1] = {"L1WIF", "BRIF"},
        [OP_L0C_TO_GM] = {"L0CRIF", "BWIF"},
    };

    for (size_t i = 0; i < log->trace->count; i++) {
        const struct instruction *move = &log->trace->instructions[i];
        uint64_t start = log->first_tick + move->start_cycle;
        uint64_t requests = howmany(move->amount, REQUEST_BYTES);

        if (!interfaces[move->opcode].side)
            continue;
        fprintf(out, "[info] %" PRIu64 ": %s start instr_id: %" PRIu64 "\n", start,
                interfaces[move->opcode].side, ++moves);
        for (uint64_t request = 0; request < requests; request++)
            fprintf(out,
                    "[info] %" PRIu64 ": %s done instr_id: %" PRIu64 ", req_id: %" PRIu64
                    ", size: %" PRIu64 "\n",
                    start + (move->end_cycle - move->start_cycle) * (request + 1) / requests,
                    interfaces[move->opcode].bus, moves, request,
                    MIN_OF(move->amount - request * REQUEST_BYTES, REQUEST_BYTES));
    }
}

/* One write for each block, so that a run that is killed leaves whole lines. */
static bool append(const struct block_log *log, const char *prefix, const char *name,
                   void (*put)(FILE *, const struct block_log *), struct error *error)
{
    const char *directory = getenv(VARIABLE_SIMULATOR_LOGS);
    char path[PATH_MAX];
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);

    if (out)
        put(out, log);
    snprintf(path, sizeof(path), "%s/%s%s.dump", directory && *directory ? directory : ".", prefix,
             name);
    int fd = out && fclose(out) == 0
                 ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, IO_FILE_MODE)
                 : -1;
    bool written =
        (fd >= 0 && io_write_all(fd, text, size)) || error_errno(error, "cannot write %s", path);
    io_close(&fd);
    free(text);
    return written;
}

static bool append_all(const struct block_log *log, struct error *error)
{
    const struct task_report *block = log->trace->report;
    unsigned core = block->unit == UNIT_VECTOR ? block->core / MODEL_VECTORS_PER_CUBE : block->core;
    char whole[sizeof("core255.")];
    char part[sizeof("core255.cubecore0.")];

    snprintf(whole, sizeof(whole), "core%u.", core);
    if (log->as_310p)
        snprintf(part, sizeof(part), "core%u_", core);
    else if (block->unit == UNIT_VECTOR)
        snprintf(part, sizeof(part), "core%u.veccore%u.", core,
                 block->core % MODEL_VECTORS_PER_CUBE);
    else
        snprintf(part, sizeof(part), "core%u.cubecore0.", core);
    return append(log, part, "instr_popped_log", put_starts, error) &&
           append(log, part, "instr_log", put_ends, error) &&
           append(log, part, log->as_310p ? "icache_log" : "ifu.icache_log", put_misses, error) &&
           append(log, whole, "mte_log", put_requests, error);
}

const char *logs_write_block(UNUSED void *context, const struct block_trace *trace)
{
    static _Thread_local struct error error;
    struct block_log log = {trace, .as_310p = !sim_chip_facts(simdrv_chip())->split_cores};
    struct pile lines = {0};

    if (trace->report->unit == UNIT_AI_CPU)
        return NULL;
    bool written = lines_describe(&lines, trace, log.as_310p) ||
                   error_set(&error, ERROR_LIMIT, "the host has no memory for its logs");
    log.lines = lines.bytes;
    log.count = pile_count(&lines, struct line);

    pthread_mutex_lock(&lock);
    kernel_tick = trace->is_first ? last_tick : kernel_tick;
    log.first_tick = kernel_tick + trace->start_cycle;
    last_tick = MAX_OF(last_tick, log.first_tick + trace->report->activity[ACTIVITY_TOTAL_CYCLES]);
    written = written && append_all(&log, &error);
    pthread_mutex_unlock(&lock);
    free(lines.bytes);
    return written ? NULL : error.text;
}
