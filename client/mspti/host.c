#include "client/mspti/host.h"

#include "client/probe/cann/hooks.h"
#include "client/probe/symbols.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MSTX_CLIENT_MSPTI = 2
};

EXPORTED int InitInjectionMstx(mstxGetModuleFuncTableFunc get_table);

const bool hooks_yield_when_idle = true;

_Atomic uint32_t host_own_process_id;
static bool interposed;

const struct tap_host *host_get(void)
{
    static const struct tap_host *_Atomic chosen;
    const struct tap_host *host = atomic_load_explicit(&chosen, memory_order_acquire);

    if (UNLIKELY(!host)) {
        const struct tap_host *(*of_probe)(void) =
            symbols_find_in(TAP_PROBE_LIBRARY, TAP_HOST_SYMBOL);

        chosen = host = of_probe ? of_probe() : &tap_own_host;
    }
    return host;
}

int32_t MsprofRegisterCallback(uint32_t module, profapi_handler handler)
{
    return host_get()->register_component(module, handler);
}

int InitInjectionMstx(mstxGetModuleFuncTableFunc get_table)
{
    return host_get()->bind_mstx(get_table);
}

/* Where mstx finds CANN's InitInjectionMstx before ours, that one relays to a client. */
static void ask_for_mstx(void)
{
    void (*enrol)(mstxInitInjectionFunc, int) = symbols_find_profapi("ProfRegisterMstxFunc");
    void (*enable)(int) = symbols_find_profapi("ProfEnableMstxFunc");

    if (enrol && enable) {
        enrol(host_get()->bind_mstx, MSTX_CLIENT_MSPTI);
        enable(MSTX_CLIENT_MSPTI);
    }
}

bool host_attach(const struct tap *tap, struct error *error)
{
    if (host_get()->version != TAP_VERSION)
        return error_set(error, ERROR_PROTOCOL,
                         "libmspti.so and " TAP_PROBE_LIBRARY " are of different releases.");
    host_own_process_id = (uint32_t)getpid();
    if (!host_get()->attach(tap, error))
        return false;
    ask_for_mstx();
    return true;
}

/* A library that is being opened with dlopen is not in the global scope yet. */
static bool leads_global_scope(void)
{
    void *everything = dlopen(NULL, RTLD_LAZY);
    void *first = everything ? dlsym(everything, "aclrtMalloc") : NULL;
    Dl_info theirs;
    Dl_info ours;

    dlerror();
    return first && dladdr(first, &theirs) && dladdr(&interposed, &ours) &&
           theirs.dli_fbase == ours.dli_fbase;
}

__attribute__((constructor)) static void look_around(void)
{
    const char *preloaded = getenv("LD_PRELOAD");

    interposed = (preloaded && strstr(preloaded, "libmspti.so")) || leads_global_scope();
    if (host_get()->version == TAP_VERSION)
        host_get()->listen();
}

bool host_is_interposed(void)
{
    return interposed;
}
