/* Kernels that communicate. An MC2 kernel follows the launch of its server on the AI CPUs. */
#pragma once

#include "client/probe/replay/ticket.h"

/* Keeps the calling thread's launch on the AI CPUs, if its name is that of a server. */
void fusion_note_cpu_launch(const struct launch *launch, const char *name);

/* `server` gets what was kept for this kernel, or NULL. It lasts until the thread's next launch. */
enum ticket_fusion fusion_classify(const struct kernel *kernel, const struct launch **server);

/* Lines the ranks up, and launches the server again. */
int32_t fusion_launch_server(const struct launch *server, const struct launch *kernel);
