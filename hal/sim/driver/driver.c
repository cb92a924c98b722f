#include "hal/sim/driver/driver.h"

#include "common/clock.h"
#include "common/text.h"
#include "common/variables.h"
#include "hal/sim/machine/complaint.h"
#include "hal/sim/machine/device_list.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#define HANG_CHECK_NS (10 * NS_PER_MS)

static struct driver driver;

static void complain(const char *variable, const char *problem)
{
    const char *value = getenv(variable);

    sim_complain("%s=%.255s: %s", variable, value ? value : "", problem);
}

static void draw_process_token(void)
{
    if (getrandom(&driver.process, sizeof(driver.process), GRND_NONBLOCK) < 0)
        driver.process = (uint64_t)clock_raw_ns();
}

static bool has_repeats(const unsigned *ids, unsigned count)
{
    uint64_t seen = 0;

    for (unsigned i = 0; i < count; i++)
        seen |= UINT64_C(1) << ids[i];
    return (unsigned)__builtin_popcountll(seen) != count;
}

static void choose_visible_devices(void)
{
    const char *list = getenv(VARIABLE_SIM_VISIBLE);

    if (!list) {
        for (; driver.device_count < driver.machine.device_count; driver.device_count++)
            driver.physical[driver.device_count] = driver.device_count;
        return;
    }
    unsigned count = device_list_parse(list, driver.machine.device_count, driver.physical, &list);
    if (*list || has_repeats(driver.physical, count))
        complain(VARIABLE_SIM_VISIBLE, "expected devices of this machine, each once, such as 3,5");
    else
        driver.device_count = count;
}

/* A program that msprof did not start is on the machine of the profd that it names, if any. */
static const char *machine_path(char beside_socket[PATH_MAX])
{
    const char *path = getenv(VARIABLE_SIM_MACHINE);
    const char *socket = getenv(VARIABLE_PROFD_SOCKET);

    if (path && *path)
        return path;
    if (!socket || !*socket)
        return NULL;
    snprintf(beside_socket, PATH_MAX, "%s" SIM_MACHINE_SUFFIX, socket);
    return access(beside_socket, F_OK) == 0 ? beside_socket : NULL;
}

/* A private profd is handed the machine of an application that is already running. */
static bool find_machine(unsigned new_devices, const struct sim_chip *new_chip)
{
    const char *inherited = getenv(VARIABLE_SIM_MACHINE_FD);
    const char *problem = "expected the number of a descriptor";
    char path[PATH_MAX];
    uint64_t fd;

    if (!inherited)
        problem = machine_open(&driver.machine, machine_path(path), new_devices, new_chip);
    else if (text_to_u64(inherited, &fd) && fd <= INT_MAX)
        problem = machine_adopt(&driver.machine, (int)fd);
    if (problem)
        complain(inherited ? VARIABLE_SIM_MACHINE_FD : VARIABLE_SIM_MACHINE, problem);
    return !problem;
}

static void open_machine(void)
{
    const char *wanted = getenv(VARIABLE_SIM_DEVICES);
    const char *chip_name = getenv("MSPROF_SIM_CHIP");
    const struct sim_chip *chip = chip_name ? sim_chip_named(chip_name) : sim_chip_default();
    uint64_t count = MACHINE_DEFAULT_DEVICES;

    if (wanted && (!text_to_u64(wanted, &count) || count == 0 || count > DRIVER_MAX_DEVICES)) {
        complain(VARIABLE_SIM_DEVICES, "expected a number from 1 to 64");
        return;
    }
    if (!chip) {
        complain("MSPROF_SIM_CHIP", SIM_CHIP_CHOICES);
        return;
    }
    if (!find_machine(count, chip))
        return;
    choose_visible_devices();
    draw_process_token();
    pthread_atfork(NULL, NULL, draw_process_token);
}

const struct driver *driver_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, open_machine);
    return &driver;
}

const struct sim_chip *driver_chip(void)
{
    return driver_get()->machine.chip ? driver.machine.chip : sim_chip_default();
}

const struct chip *driver_facts(void)
{
    return sim_chip_facts(driver_chip());
}

uint64_t driver_ticks(unsigned physical, uint64_t host_raw_ns)
{
    return sim_device_ticks(driver_chip(), physical, host_raw_ns);
}

struct driver_use driver_use_of(unsigned physical)
{
    struct lane_head heads[MACHINE_LANES];
    struct driver_use use = {0};

    machine_read_lane_heads(&driver.machine, physical, heads);
    for (unsigned lane = 0; lane < MACHINE_LANES; lane++) {
        /* A dead process leaves its head behind, but not its claim. */
        if (heads[lane].process == 0 ||
            !machine_is_claimed(&driver.machine, physical, CLAIM_LANE, lane, 1))
            continue;
        use.device_bytes += heads[lane].allocated_bytes;
        if (heads[lane].process == driver.process) {
            use.is_open_here = true;
            use.own_bytes = heads[lane].allocated_bytes;
        }
    }
    return use;
}

int driver_enter_host_side(unsigned device, enum fault_call call, struct faults *faults)
{
    if (device >= driver_get()->device_count)
        return driver.device_count ? DRIVER_BAD_DEVICE : DRIVER_NO_DEVICE;
    for (;;) {
        machine_read_faults(&driver.machine, driver.physical[device], faults);
        if (!faults->calls[call].hangs)
            return faults->calls[call].result;
        clock_sleep_ns(HANG_CHECK_NS);
    }
}

int driver_enter(unsigned device, enum fault_call call)
{
    struct faults faults = {0};
    int result = driver_enter_host_side(device, call, &faults);

    return result == DRIVER_OK && faults.vanished ? DRIVER_NO_DEVICE : result;
}
