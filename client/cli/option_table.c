#include "client/cli/option_table.h"

#include "client/cli/options.h"

#define FIELD(name) offsetof(struct options, name)
#define UNBUILT_SWITCH(name, what)                                                                 \
    {                                                                                              \
        name, OPTION_UNBUILT, 0, MODE_RUN, "off", what                                             \
    }
#define UNBUILT(name, what)                                                                        \
    {                                                                                              \
        name, OPTION_UNBUILT, 0, MODE_RUN, NULL, what                                              \
    }

enum {
    OFFLINE = MODE_PARSE | MODE_QUERY | MODE_EXPORT | MODE_ANALYZE,
    SAMPLING = MODE_RUN,
    EXPORTING = MODE_RUN | MODE_EXPORT,
    ASKING = MODE_STATUS | MODE_JOBS | MODE_CANCEL | MODE_DOCTOR,
};

/* Rows leave out the range where they have none. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

const struct option_row option_table[] = {
    {"output", OPTION_TEXT, FIELD(output), MODE_RUN | OFFLINE, "DIR",
     "Where results go; %h, %p and %q{VAR} become the host name, pid and a variable. Offline: a "
     "PROF directory, or a parent of several."},
    {"application", OPTION_TEXT, FIELD(application), MODE_RUN, "COMMAND",
     "The application and its arguments, split at spaces, with no shell."},
    {"environment", OPTION_TEXT, FIELD(environment), MODE_RUN, "K=V;K=V",
     "Variables for the application."},
    {"task-time", OPTION_CHOICE, FIELD(task_time), MODE_RUN, "on|off|l0|l1|l2|l3",
     "Task times. l0 is times alone; l1, the default, adds operator types and shapes."},
    {"ai-core", OPTION_SWITCH, FIELD(ai_core), SAMPLING, "on|off",
     "AI Core counters for each task. Default: on."},
    {"aic-metrics", OPTION_TEXT, FIELD(aic_metrics), SAMPLING, "GROUP",
     "AI Core counters: PipeUtilization (the default), ArithmeticUtilization, Memory, MemoryL0, "
     "MemoryUB, "
     "ResourceConflictRatio, L2Cache, MemoryAccess, PipelineExecuteUtilization or Custom:<ids>."},
    {"aic-mode", OPTION_CHOICE, FIELD(sources.core_mode), SAMPLING, "task-based|sample-based",
     "Read the counters for each task (the default), or for each core at a fixed rate."},
    {"aic-freq", OPTION_NUMBER, FIELD(sources.core_hertz), SAMPLING, "HZ",
     "That rate. Default: 100.", 1, 100},
    {"ascendcl", OPTION_SWITCH, FIELD(sources.acl_api), MODE_RUN, "on|off",
     "AscendCL calls. Default: on."},
    {"runtime-api", OPTION_SWITCH, FIELD(sources.runtime_api), MODE_RUN, "on|off",
     "The runtime's calls, and the size and direction of copies."},
    {"ge-api", OPTION_CHOICE, FIELD(sources.graph_api), MODE_RUN, "off|l0|l1",
     "The graph engine's stages on the host; l1 is finer."},
    {"aicpu", OPTION_SWITCH, FIELD(sources.ai_cpu), MODE_RUN, "on|off",
     "The phases of AI CPU tasks."},
    {"l2", OPTION_SWITCH, FIELD(sources.l2_cache), MODE_RUN, "on|off",
     "L2 cache counts for each task."},
    {"task-memory", OPTION_SWITCH, FIELD(sources.task_memory), MODE_RUN, "on|off",
     "The memory that operators hold."},
    {"hccl", OPTION_SWITCH, FIELD(sources.hccl), MODE_RUN, "on|off",
     "Details of communication at --task-time=l0; from l1 on they are always there."},
    {"model-execution", OPTION_SWITCH, FIELD(sources.model_execution), MODE_RUN, "on|off",
     "Accepted for the vendor's scripts; it has no effect there either."},
    {"sys-hardware-mem", OPTION_SWITCH, FIELD(sources.memory.on), SAMPLING, "on|off",
     "Sample HBM, DDR and LLC traffic, and the device memory in use."},
    {"sys-hardware-mem-freq", OPTION_NUMBER, FIELD(sources.memory.hertz), SAMPLING, "HZ",
     "Its rate. Default: 50.", 1, 100},
    {"llc-profiling", OPTION_CHOICE, FIELD(sources.llc_writes), SAMPLING, "read|write",
     "Which LLC accesses it counts. Default: read."},
    {"sys-io-profiling", OPTION_SWITCH, FIELD(sources.io.on), SAMPLING, "on|off",
     "Sample NIC and RoCE traffic."},
    {"sys-io-sampling-freq", OPTION_NUMBER, FIELD(sources.io.hertz), SAMPLING, "HZ",
     "Its rate. Default: 100.", 1, 100},
    {"sys-interconnection-profiling", OPTION_SWITCH, FIELD(sources.interconnection.on), SAMPLING,
     "on|off", "Sample PCIe and HCCS traffic."},
    {"sys-interconnection-freq", OPTION_NUMBER, FIELD(sources.interconnection.hertz), SAMPLING,
     "HZ", "Its rate. Default: 50.", 1, 50},
    {"devices", OPTION_DEVICES, FIELD(devices), MODE_RUN, "0,1",
     "Lease these devices before the application starts. Others are leased when it opens them."},
    {"wait", OPTION_OPTIONAL_NUMBER, FIELD(wait), MODE_RUN, "SECONDS",
     "Queue for a busy directory or named device instead of ending with 75.", 1, UINT32_MAX},
    {"on-full", OPTION_CHOICE, FIELD(on_full), MODE_RUN, "drop|wait",
     "When buffers fill: drop records and count them (the default), or hold the application."},
    {"framework", OPTION_CHOICE, FIELD(framework), MODE_RUN, "auto|off",
     "Record PyTorch operators. Default: auto."},
    {"sim", OPTION_FLAG, FIELD(sim), MODE_RUN, NULL,
     "Run on software devices. Every result is marked as simulated."},
    {"socket", OPTION_TEXT, FIELD(socket), MODE_RUN | ASKING, "PATH",
     "The profd to use. Default: $PROFD_SOCKET, else the system's, else a private one."},
    {"strict", OPTION_FLAG, FIELD(strict), EXPORTING | MODE_PARSE, NULL,
     "End with 65 if the capture is incomplete."},

    {"parse", OPTION_SWITCH, FIELD(parse), MODE_PARSE, "on|off",
     "Check the captures under --output and list them."},
    {"query", OPTION_SWITCH, FIELD(query), MODE_QUERY, "on|off",
     "List the devices, models and iterations of the captures under --output."},
    {"export", OPTION_SWITCH, FIELD(export), MODE_EXPORT, "on|off",
     "Write summaries, timeline and database for the captures under --output."},
    {"analyze", OPTION_SWITCH, FIELD(analyze), MODE_ANALYZE, "on|off",
     "Analyse the communication in the captures under --output."},
    {"type", OPTION_CHOICE, FIELD(type), EXPORTING | MODE_ANALYZE, "text|db",
     "db writes databases only. Default: text."},
    {"formats", OPTION_CHOICES, FIELD(formats), EXPORTING, "csv|timeline|db|perfetto|html",
     "Outputs to write, as a comma list. Default: csv,timeline,db."},
    {"summary-format", OPTION_CHOICE, FIELD(summary_format), EXPORTING, "csv|json",
     "The form of the summaries. Default: csv."},
    {"csv-names", OPTION_CHOICE, FIELD(csv_names), EXPORTING, "text|verbatim",
     "A name that a spreadsheet would run as a formula gets a leading apostrophe (the default), or "
     "is written as it is."},
    {"model-id", OPTION_NUMBER, FIELD(model_id), MODE_EXPORT, "ID",
     "With --iteration-id: export one iteration of this model.", 0, UINT32_MAX},
    {"iteration-id", OPTION_NUMBER, FIELD(iteration_id), MODE_EXPORT, "N",
     "With --model-id: the iteration, counted from 1.", 0, UINT32_MAX},
    {"time-range", OPTION_TEXT, FIELD(time_range), MODE_EXPORT, "A:B",
     "Export only this window, counted from the start of the capture."},
    {"reports", OPTION_TEXT, FIELD(reports), EXPORTING, "FILE",
     "A JSON file that chooses the timeline's layers."},
    {"rule", OPTION_CHOICES, FIELD(rules), MODE_ANALYZE, "communication|communication_matrix",
     "Analyses to run, as a comma list. Default: both."},
    {"clear", OPTION_SWITCH, FIELD(clear), MODE_EXPORT | MODE_ANALYZE, "on|off",
     "Remove the intermediate sqlite directories that the vendor's parser left."},
    {"python-path", OPTION_TEXT, FIELD(python_path), MODE_RUN | OFFLINE, "FILE",
     "Accepted for the vendor's scripts; parsing needs no Python."},

    {"json", OPTION_FLAG, FIELD(json), ASKING, NULL, "Print JSON."},
    {"limit", OPTION_NUMBER, FIELD(limit), MODE_JOBS, "N",
     "How many of the newest jobs to list. Default: 20.", 1, 900},
    {"help", OPTION_FLAG, FIELD(help), MODE_HELP, NULL, "Print this text."},
    {"version", OPTION_FLAG, FIELD(version), MODE_VERSION, NULL, "Print the version."},

    UNBUILT_SWITCH("aicore-shape", "shapes at level l0, only from l1 on"),
    UNBUILT_SWITCH("task-tsfw", "the task scheduler's own tasks"),
    UNBUILT_SWITCH("task-block", "counters for each block"),
    UNBUILT("optype", "by operator type"),
    UNBUILT("npu-events", "SoC counters"),
    UNBUILT("nts-metrics", "NTS counters"),
    UNBUILT_SWITCH("ai-vector-core", "vector cores apart from --ai-core"),
    UNBUILT("aiv-mode", "vector cores apart from --aic-mode"),
    UNBUILT("aiv-freq", "vector cores apart from --aic-freq"),
    UNBUILT("aiv-metrics", "vector cores apart from --aic-metrics"),
    UNBUILT_SWITCH("instr-profiling", "instruction traces"),
    UNBUILT("instr-profiling-freq", "instruction traces"),
    UNBUILT("sys-mem-serviceflow", "QoS samples"),
    UNBUILT_SWITCH("sys-cpu-profiling", "counters of the device's CPUs"),
    UNBUILT("sys-cpu-freq", "counters of the device's CPUs"),
    UNBUILT_SWITCH("sys-profiling", "the load of the device's own system"),
    UNBUILT("sys-sampling-freq", "the load of the device's own system"),
    UNBUILT_SWITCH("sys-pid-profiling", "the load of the device's own processes"),
    UNBUILT("sys-pid-sampling-freq", "the load of the device's own processes"),
    UNBUILT_SWITCH("dvpp-profiling", "DVPP samples"),
    UNBUILT("dvpp-freq", "DVPP samples"),
    UNBUILT_SWITCH("sys-lp", "low-power samples"),
    UNBUILT("sys-lp-freq", "low-power samples"),
    {0},
};

_Static_assert(COUNT_OF(option_table) <= OPTION_MAX_ROWS, "raise OPTION_MAX_ROWS");
