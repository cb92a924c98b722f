/* The probe's ways into the collection code that it shares with libmspti, which has its own. */
#include "client/probe/cann/hooks.h"
#include "client/probe/tap.h"

EXPORTED int InitInjectionMstx(mstxGetModuleFuncTableFunc get_table);
EXPORTED const struct tap_host *msprof_tap_host(void);

const bool hooks_yield_when_idle = false;

int32_t MsprofRegisterCallback(uint32_t module, profapi_handler handler)
{
    return tap_own_host.register_component(module, handler);
}

int InitInjectionMstx(mstxGetModuleFuncTableFunc get_table)
{
    return tap_own_host.bind_mstx(get_table);
}

const struct tap_host *msprof_tap_host(void)
{
    return &tap_own_host;
}
