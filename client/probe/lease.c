#include "client/probe/lease.h"

#include "client/probe/cann/devices.h"
#include "client/probe/invocation.h"
#include "client/probe/link.h"
#include "common/clock.h"
#include "common/log.h"
#include "common/service_thread.h"
#include "common/variables.h"

#include <stdlib.h>

#define COMMAND_PREFIX "msPTI: "
#define WATCHER_WAIT_NS (2 * NS_PER_S)

enum {
    DRIVER_TIMEOUT_ALONE_MS = 75 * MS_PER_S
};

static enum state {
    STATE_UNASKED,
    STATE_ALONE,
    STATE_LINKED,
    STATE_REVOKED,
} state;

static const struct error ended = {ERROR_DEVICE,
                                   "profd ended the lease: the job was cancelled, reached its time "
                                   "limit, or profd stopped. Subscribe again for a new one."};
static lease_revoked *on_revoked;
static pthread_t watcher;
static uintptr_t serial; /* tells a watcher whether the link is still the one that it watches */

static void *watch(void *watched)
{
    link_await_end();
    devices_lock();
    if ((uintptr_t)watched == serial) {
        on_revoked(&ended);
        link_close();
        state = STATE_REVOKED;
    }
    devices_unlock();
    return NULL;
}

static bool find_profd(bool simulated, struct error *error)
{
    const char *named = getenv(VARIABLE_PROFD_SOCKET);
    char command[sizeof(COMMAND_PREFIX) + PROTOCOL_MAX_TEXT] = COMMAND_PREFIX;
    bool is_named = named && *named;

    invocation_read_command(command + sizeof(COMMAND_PREFIX) - 1);
    if (!link_open_lease(is_named ? named : PROTOCOL_DEFAULT_SOCKET, command, simulated, error)) {
        if (error->code != ERROR_NOT_FOUND)
            return false;
        if (is_named)
            log_warning("msPTI takes no lease. %s", error->text);
        link_terms.driver_timeout_ms = DRIVER_TIMEOUT_ALONE_MS;
        state = STATE_ALONE;
        return true;
    }
    if (!service_thread_start(&watcher, "msprof-watch", watch, (void *)serial)) {
        error_format_errno(error, "Cannot start a thread");
        link_close();
        return false;
    }
    state = STATE_LINKED;
    return true;
}

bool lease_take(const struct hal_device *device, lease_revoked *revoked, Profd__Reply **grant,
                struct error *error)
{
    *grant = NULL;
    on_revoked = revoked;
    if (state == STATE_UNASKED && !find_profd(device->simulated, error))
        return false;
    if (state == STATE_REVOKED)
        *error = ended;
    else if (state == STATE_LINKED)
        *grant = devices_lease(device, error);
    return *grant || state == STATE_ALONE;
}

/* The watcher would not wake if the application had closed our descriptor. */
void lease_end(void)
{
    devices_lock();
    bool watched = state == STATE_LINKED || state == STATE_REVOKED;
    state = STATE_UNASKED;
    serial++;
    devices_unlock();
    if (!watched)
        return;
    link_end();
    service_thread_join(watcher, WATCHER_WAIT_NS);
    link_close();
}

void lease_forget(void)
{
    state = STATE_UNASKED;
}
