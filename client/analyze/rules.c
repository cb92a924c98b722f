/* Every rule. docs/analysis.md explains each one's stake and thresholds. */
#include "client/analyze/rules.h"

const struct rule rules[] = {
    {"slow-launches", "The device is starved by slow launches", 20, OF_SPAN, lacks_launches,
     check_slow_launches,
     "Launch less often: fuse small operators, enlarge the batch, or capture the loop as a graph. "
     "With PyTorch, set TASK_QUEUE_ENABLE=2 and bind the process to the cores next to the NPU."},
    {"host-pauses", "The device waits through long pauses of the host", 20, OF_SPAN, lacks_launches,
     check_pauses,
     "If this is set-up, warm up first or leave it out with --time-range. If it recurs, do that "
     "work, such as loading data, on another thread; --msproftx=on shows your own ranges."},
    {"device-stalls", "Operators that are launched do not start", 20, OF_SPAN, lacks_launches,
     check_stalls,
     "See in the timeline whether their stream waits for an event or a callback. If it happens "
     "once, near the start, warm up first or leave it out with --time-range."},
    {"short-kernels", "Kernels are short against the gaps between them", 25, OF_SPAN,
     lacks_launches, check_short_kernels,
     "Do more in each kernel: fuse operators or enlarge the batch. Independent kernels on several "
     "streams fill each other's gaps."},
    {"blocking-sync", "Synchronisation drains the device's queue", 10, OF_SPAN, lacks_calls,
     check_synchronisation,
     "Synchronise once after many launches, and order streams with events. In PyTorch, look for "
     ".item(), .cpu() and branches on a tensor's value inside the loop."},
    {"blocking-copies", "The device waits for copies", 10, OF_SPAN, lacks_calls, check_copies,
     "Copy with aclrtMemcpyAsync from pinned memory (aclrtMallocHost) on a stream of its own, "
     "while the batch before is computed; or keep the data on the device."},
    {"ai-cpu", "Operators run on the AI CPU while the AI Cores wait", 5, OF_COMPUTING, NULL,
     check_ai_cpu,
     "A data type that the AI Cores lack, such as int64 or float64, is the usual cause: convert "
     "once beforehand, or use an equivalent operator that has an AI Core kernel."},
    {"memory-bound", "Kernels are bound by memory", 10, OF_COMPUTING, lacks_pipes,
     check_memory_bound,
     "Move fewer bytes: fuse with the neighbouring operators, use a narrower data type, or tile so "
     "that loaded data is reused. msprof op shows how near the peak bandwidth a kernel is."},
    {"scalar-bound", "Kernels are bound by the scalar unit", 10, OF_COMPUTING, lacks_pipes,
     check_scalar_bound,
     "Replace loops over elements (GetValue, SetValue) with vector or cube instructions, use "
     "larger tiles, and work out indices on the host. Polling for a flag also counts as scalar "
     "time."},
    {"few-blocks", "Kernels leave most cores unused", 10, OF_COMPUTING, lacks_blocks, check_blocks,
     "Launch as many blocks as there are cores, or a multiple, and give each an equal share. For a "
     "library operator, enlarge the batch or run independent ones on several streams."},
    {"conversions", "Time goes into converting formats and types", 10, OF_COMPUTING, lacks_types,
     check_conversions,
     "Keep one data type and layout between operators, and convert weights once when they are "
     "loaded. In PyTorch, a permuted view is copied by the next operator that reads it."},
    {"exposed-communication", "Communication is not overlapped with computing", 10, OF_SPAN, NULL,
     check_communication,
     "Start collectives early on a stream of their own and wait for them late; merge small ones. "
     "If most of the time is waiting, a rank comes late: msprof stats on the parent of all "
     "ranks looks for it."},
    {"slow-rank", "One rank is slower than the others", 5, OF_SPAN, NULL, NULL,
     "Compare it with another rank: msprof diff FAST SLOW. More computing points to uneven data or "
     "a throttled card; more idle time to its host, data loader or CPU binding."},
    {"frequency-drops", "The core clock drops while kernels run", 2, OF_COMPUTING, lacks_clock,
     check_frequency,
     "Look at the card's temperature and power with npu-smi info. A drop just after an idle spell "
     "is power saving, which ends when the device is kept busy."},
    {0},
};
