/*
 * The stand-in for the vendor's simulator is the runtime with this in place of a driver: devices
 * that no other process shares, that have no channels, and whose cores write logs.
 */
#include "hal/sim/driver/port.h"

#include "common/ascend/op_socs.h"
#include "common/text.h"
#include "common/variables.h"
#include "hal/sim/camodel/logs.h"
#include "hal/sim/machine/complaint.h"
#include "hal/sim/machine/machine.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define LIBRARY_NAME "libruntime_camodel.so"

static struct sim_chip chip;
static char soc[NAME_MAX + 1];
static bool is_known;

/* This library lies in <soc>/lib. A program may have reached it by a link named libruntime.so. */
static void find_own_soc(void)
{
    char path[PATH_MAX] = "";
    Dl_info self;

    if (!dladdr(&chip, &self))
        return;
    if (text_ends_with(self.dli_fname, LIBRARY_NAME) ||
        readlink(self.dli_fname, path, sizeof(path) - 1) < 0)
        text_copy(path, sizeof(path), self.dli_fname);
    text_copy(soc, sizeof(soc), basename(dirname(dirname(path))));
}

static void choose_chip(void)
{
    const char *named = getenv(VARIABLE_SIMULATOR_SOC);
    struct op_soc facts;

    if (named && *named)
        text_copy(soc, sizeof(soc), named);
    else
        find_own_soc();
    chip = *sim_chip_default();
    is_known = op_soc_find(soc, 0, &facts);
    if (!is_known) {
        sim_complain("it cannot simulate '%s'. Set %s to one such as %s.", soc,
                     VARIABLE_SIMULATOR_SOC, chip.soc);
        return;
    }
    if (facts.family == OP_FAMILY_310P)
        chip = *sim_chip_named("310P");
    chip.soc = soc;
    chip.core_mhz = facts.megahertz;
    chip.vector_cores = chip.vector_cores / chip.cube_cores * facts.cube_cores;
    chip.cube_cores = facts.cube_cores;
}

const struct sim_chip *simdrv_chip(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, choose_chip);
    return &chip;
}

unsigned simdrv_device_count(void)
{
    simdrv_chip();
    return is_known ? MACHINE_DEFAULT_DEVICES : 0;
}

unsigned simdrv_physical_id(unsigned device)
{
    return device;
}

int simdrv_open(UNUSED unsigned device)
{
    return DRIVER_OK;
}

/* Nothing reads stream ids here, so they need not be unique. */
int simdrv_take_stream_id(UNUSED unsigned device, uint16_t *id)
{
    static unsigned taken;

    *id = taken++ % MACHINE_STREAMS;
    return DRIVER_OK;
}

struct simdrv_state simdrv_state(UNUSED unsigned device)
{
    return (struct simdrv_state){.logger = logs_write_block};
}

/* The rest concerns other processes and channels. */

void simdrv_close(UNUSED unsigned device)
{
}

void simdrv_return_stream_id(UNUSED unsigned device, UNUSED uint16_t id)
{
}

void simdrv_publish(UNUSED unsigned device, UNUSED struct task_report *reports, UNUSED size_t count)
{
}

void simdrv_set_allocated(UNUSED unsigned device, UNUSED uint64_t bytes)
{
}
