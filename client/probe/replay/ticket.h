/* A launch that msprof has chosen, and the files that describe it. All need the device's lock. */
#pragma once

#include "client/probe/replay/launch.h"

enum ticket_fusion {
    TICKET_ALONE,
    TICKET_MC2,  /* it works with a server on the AI CPUs, and with other ranks */
    TICKET_LCCL, /* with other ranks only */
};

struct ticket {
    uint32_t id; /* 0 for a launch that is not chosen */
    uint32_t blocks;
    enum ticket_fusion fusion;
    char *name;
    char *dump; /* the directory */
};

/* Offers the launch to msprof, and hands over the kernel's object if it is chosen. */
struct ticket ticket_ask(struct device *device, const struct launch *launch,
                         const struct kernel *kernel, enum ticket_fusion fusion, bool in_range);

/* `megahertz` is the clock while it ran, or 0. */
void ticket_put_basic_info(struct device *device, const struct ticket *ticket, uint32_t megahertz);

/* Frees it. With --kill, this may end the process. */
void ticket_finish(struct device *device, struct ticket *ticket, uint32_t step_count);
