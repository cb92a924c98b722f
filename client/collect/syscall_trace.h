/* A process's system calls, from profd to the text of a raw stream, on a thread of its own. */
#pragma once

#include "hal/host/sampler.h"

struct syscall_trace;

/* Returns once calls are being recorded. */
struct syscall_trace *syscall_trace_start(const char *socket, const struct target *target,
                                          struct host_sink sink, struct error *error);

/* Delivers the last calls and frees the trace. The tally counts calls. */
void syscall_trace_stop(struct syscall_trace *trace, struct host_tally *tally);
