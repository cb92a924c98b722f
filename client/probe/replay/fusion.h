/* Kernels that communicate. An MC2 kernel follows the launch of its server on the AI CPUs. */
#pragma once

#include "client/probe/replay/ticket.h"

/* A server's name, which its caller frees before the kernel, in a copy that lasts; else `name`. */
const char *fusion_keep_name(const char *name);

/* Keeps the calling thread's launch on the AI CPUs, if its name is that of a server. */
void fusion_note_cpu_launch(const struct launch *launch, const char *name);

/* `found` gets the server that was kept for this kernel, or NULL. It lasts until the thread's next
 * launch. */
enum ticket_fusion fusion_classify(const struct kernel *kernel, const struct launch **found);

/* Lines the ranks up, and launches the server again. */
int32_t fusion_launch_server(const struct launch *again, const struct launch *kernel);
