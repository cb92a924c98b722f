/*
 * Without the vendor's collector nothing ever calls the handlers that components
 * register, so the probe takes them by name and calls them itself.
 */
#include "client/probe/cann/registration.h"

#include "client/probe/cann/components.h"
#include "client/probe/cann/devices.h"
#include "client/probe/cann/hooks.h"
#include "client/probe/embedded/owner.h"
#include "client/probe/rings.h"
#include "client/probe/symbols.h"
#include "client/probe/tap.h"
#include "common/clock.h"
#include "common/service_thread.h"

#define LATE_START_WAIT_NS NS_PER_S

static void *start_late(void *unused UNUSED)
{
    devices_start_late_components();
    return NULL;
}

/*
 * On another thread, since the component may register under a lock that its handler takes. Waiting
 * for that thread keeps the first records of every component that does not.
 */
static void start_late_component(void)
{
    pthread_t thread;

    if (service_thread_start(&thread, "msprof-start", start_late, NULL))
        service_thread_join(thread, LATE_START_WAIT_NS);
}

int32_t registration_add(uint32_t module, profapi_handler handler)
{
    __typeof__(MsprofRegisterCallback) *original = symbols_find_profapi("MsprofRegisterCallback");
    int32_t result = original ? original(module, handler) : 0;
    bool in_job = rings_generation() != 0 || tap_get();

    if (!components_add(module, handler))
        return result;
    /* Also without a job, since the application may start one and names are given only once. */
    if (!owner_is_vendor())
        hooks_install();
    if (in_job)
        start_late_component();
    return result;
}
