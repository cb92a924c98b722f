/* While a job runs, msprof's signals arrive on a descriptor, so that none interrupts a write. */
#pragma once

#include "common/clock.h"
#include "common/error.h"

#include <signal.h>

/* `timeout` signals msprof and then its group: within this time that is one request, not two. */
#define SIGNALS_ECHO_NS (500 * NS_PER_MS)

struct signals {
    int fd;
    sigset_t earlier_mask;
    bool interrupt_was_ignored;
};

struct arrival {
    int signal; /* SIGCHLD, or the one to stop the application with */
    bool from_terminal;
};

bool signals_take(struct signals *signals, struct error *error);

/* False when none is left. */
bool signals_next(const struct signals *signals, struct arrival *arrival);

/* For a wait outside the loop that reads them. */
bool signals_stop_is_pending(void);

/* Signals end msprof again, except that a closed console still does not. Harmless twice. */
void signals_give_back(struct signals *signals);
