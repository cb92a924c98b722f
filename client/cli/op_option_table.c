#include "client/cli/options.h"

#define FIELD(name) offsetof(struct options, name)

enum {
    RUNNING = MODE_OP | MODE_OP_SIMULATOR,
    ALL = MODES_OP | MODES_OP_SIMULATOR,
};

/* Rows leave out the range where they have none. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

const struct option_row op_option_table[] = {
    {"application", OPTION_TEXT, FIELD(application), RUNNING, "COMMAND",
     "The application and its arguments, split at spaces, with no shell."},
    {"config", OPTION_TEXT, FIELD(op.config), RUNNING, "FILE",
     "In place of an application: a JSON file that describes a kernel object and its arguments."},
    {"export", OPTION_TEXT, FIELD(op.export_directory), MODE_OP_EXPORT, "DIR",
     "Parse a saved dump again, with no card: an OPPROF directory, or a part of one."},
    {"export", OPTION_TEXT, FIELD(op.export_directory), MODE_OP_SIMULATOR_EXPORT, "DIR",
     "Parse the simulator's logs in this directory; aicore_binary.o there adds source lines."},
    {"output", OPTION_TEXT, FIELD(output), ALL, "DIR",
     "Where the OPPROF directory is made. Default: the working directory."},

    {"launch-skip-before-match", OPTION_NUMBER, FIELD(op.launch_skip), MODE_OP, "N",
     "Pass over the first N launches, whatever their names. Default: 0.", 0, 1000},
    {"mstx", OPTION_SWITCH, FIELD(op.mstx), RUNNING, "on|off",
     "Only launches between mstxRangeStartA and mstxRangeEnd. Default: off."},
    {"mstx-include", OPTION_TEXT, FIELD(op.mstx_include), RUNNING, "A|B",
     "With --mstx=on: only the ranges with these messages."},
    {"kernel-name", OPTION_TEXT, FIELD(op.kernel_name), RUNNING, "A|B",
     "Only kernels whose names begin like this; * stands for any text."},
    {"launch-count", OPTION_NUMBER, FIELD(op.launch_count), RUNNING, "N",
     "How many launches to measure, for each process and device. Default: 1.", 1, 5000},
    {"kill", OPTION_SWITCH, FIELD(op.kill), MODE_OP, "on|off",
     "End the application once they are measured. Default: off."},

    {"aic-metrics", OPTION_CHOICES, FIELD(op.metric_choices), MODES_OP,
     "ArithmeticUtilization|L2Cache|Memory|MemoryL0|MemoryUB|PipeUtilization|"
     "ResourceConflictRatio|Default|KernelScale|Roofline|TimelineDetail|Occupancy|MemoryDetail|"
     "BasicInfo|Source",
     "What to measure, as a comma list. Default, the default, is the first seven.",
     .any_case = true},
    {"aic-metrics", OPTION_CHOICES, FIELD(op.simulator_metrics), MODES_OP_SIMULATOR,
     "PipeUtilization|ResourceConflictRatio|PMSampling",
     "The pipeline, its flags and the memory throughput, as a comma list. Default: the first two.",
     .any_case = true},
    {"replay-mode", OPTION_CHOICE, FIELD(op.replay_mode), MODE_OP, "kernel|application|range",
     "What runs again for each pass: the kernel (the default), the whole application, or an mstx "
     "range."},
    {"warm-up", OPTION_NUMBER, FIELD(op.warm_up), MODE_OP, "N",
     "Runs before the first pass, to raise the clock. Default: 5.", 0, 500},

    {"soc-version", OPTION_TEXT, FIELD(op.soc_version), MODES_OP_SIMULATOR, "NAME",
     "The chip to simulate, such as Ascend910B1. Default: the simulator in LD_LIBRARY_PATH."},
    {"timeout", OPTION_NUMBER, FIELD(op.timeout_minutes), MODE_OP_SIMULATOR, "MINUTES",
     "End the application after this long, and parse what there is.", 1, 2880},
    {"core-id", OPTION_TEXT, FIELD(op.core_id_text), MODE_OP, "0|31",
     "With TimelineDetail: only these cores, from 0 to 49."},
    {"core-id", OPTION_TEXT, FIELD(op.core_id_text), MODES_OP_SIMULATOR, "0|31",
     "Parse only these cores, from 0 to 49. PMSampling always takes all."},
    {"dump", OPTION_SWITCH, FIELD(op.dump), MODE_OP, "on|off",
     "With TimelineDetail: keep the simulator's logs. Default: off."},
    {"dump", OPTION_SWITCH, FIELD(op.dump), MODE_OP_SIMULATOR, "on|off",
     "Keep the simulator's logs. Default: off."},

    {"sim", OPTION_FLAG, FIELD(sim), RUNNING, NULL,
     "Run on software devices. Every result is marked as simulated."},
    {"devices", OPTION_DEVICES, FIELD(devices), MODE_OP, "0,1",
     "Lease these devices before the application starts. Others are leased when it opens them."},
    {"wait", OPTION_OPTIONAL_NUMBER, FIELD(wait), MODE_OP, "SECONDS",
     "Queue for a busy directory or named device instead of ending with 75.", 1, UINT32_MAX},
    {"socket", OPTION_TEXT, FIELD(socket), MODE_OP, "PATH",
     "The profd to use. Default: $PROFD_SOCKET, else the system's, else a private one."},
    {"help", OPTION_FLAG, FIELD(help), ALL, NULL, "Print this text."},
    {"version", OPTION_FLAG, FIELD(version), ALL, NULL, "Print the version."},
    {0},
};

_Static_assert(COUNT_OF(op_option_table) <= OPTION_MAX_ROWS, "raise OPTION_MAX_ROWS");
