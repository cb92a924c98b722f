#include "hal/sim/driver/port.h"

#include "hal/sim/driver/driver.h"

#include <pthread.h>

/* A real runtime never gets the lowest ids either. */
enum {
    FIRST_STREAM_ID = 2
};

static struct port {
    pthread_mutex_t lock; /* a lane has one writer at a time */
    unsigned lane;
    struct lane_head head;
    bool has_stream[MACHINE_STREAMS]; /* a process's own claims do not exclude each other */
} ports[DRIVER_MAX_DEVICES];

unsigned simdrv_device_count(void)
{
    return driver_get()->device_count;
}

const struct sim_chip *simdrv_chip(void)
{
    return driver_chip();
}

unsigned simdrv_physical_id(unsigned device)
{
    return driver_get()->physical[device];
}

int simdrv_machine_descriptor(void)
{
    return driver_get()->machine.chip ? driver_get()->machine.fd : -1;
}

int simdrv_open(unsigned device)
{
    const struct driver *driver = driver_get();

    if (device >= driver->device_count || simdrv_state(device).vanished)
        return DRIVER_NO_DEVICE;
    for (unsigned lane = 0; lane < MACHINE_LANES; lane++) {
        if (machine_claim(&driver->machine, driver->physical[device], CLAIM_LANE, lane)) {
            struct lane_head heads[MACHINE_LANES];

            machine_read_lane_heads(&driver->machine, driver->physical[device], heads);
            ports[device] =
                (struct port){.lock = PTHREAD_MUTEX_INITIALIZER, .lane = lane, .head = heads[lane]};
            ports[device].head.process = driver->process;
            simdrv_set_allocated(device, 0);
            return DRIVER_OK;
        }
    }
    return DRIVER_NO_MEMORY;
}

void simdrv_close(unsigned device)
{
    const struct driver *driver = driver_get();

    machine_release(&driver->machine, driver->physical[device], CLAIM_LANE, ports[device].lane);
}

int simdrv_take_stream_id(unsigned device, uint16_t *id)
{
    const struct driver *driver = driver_get();

    for (*id = FIRST_STREAM_ID; *id < MACHINE_STREAMS; ++*id) {
        if (!ports[device].has_stream[*id] &&
            machine_claim(&driver->machine, driver->physical[device], CLAIM_STREAM, *id)) {
            ports[device].has_stream[*id] = true;
            return DRIVER_OK;
        }
    }
    return DRIVER_NO_MEMORY;
}

void simdrv_return_stream_id(unsigned device, uint16_t id)
{
    const struct driver *driver = driver_get();

    ports[device].has_stream[id] = false;
    machine_release(&driver->machine, driver->physical[device], CLAIM_STREAM, id);
}

static bool any_channel_has(unsigned device, enum machine_claim claim)
{
    const struct driver *driver = driver_get();

    return machine_is_claimed(&driver->machine, driver->physical[device], claim, 0,
                              DRIVER_MAX_CHANNELS);
}

struct simdrv_state simdrv_state(unsigned device)
{
    const struct driver *driver = driver_get();
    struct faults faults;

    machine_read_faults(&driver->machine, driver->physical[device], &faults);
    return (struct simdrv_state){faults.vanished, any_channel_has(device, CLAIM_BLOCK_REPORTS),
                                 NULL};
}

void simdrv_publish(unsigned device, struct task_report *reports, size_t count)
{
    const struct driver *driver = driver_get();
    struct port *port = &ports[device];
    /* With no channel running only the count is kept, and the file stays small. */
    bool heard = any_channel_has(device, CLAIM_CHANNEL);

    pthread_mutex_lock(&port->lock);
    for (size_t i = 0; i < count; i++) {
        reports[i].process = driver->process;
        port->head.tasks += report_is_logged_task(&reports[i]);
    }
    /* A full disk loses records as silently as a real device would. */
    (void)machine_append_reports(&driver->machine, driver->physical[device], port->lane,
                                 &port->head, reports, heard ? count : 0);
    pthread_mutex_unlock(&port->lock);
    if (heard)
        machine_ring_bell(&driver->machine, driver->physical[device]);
}

void simdrv_set_allocated(unsigned device, uint64_t bytes)
{
    const struct driver *driver = driver_get();
    struct port *port = &ports[device];

    pthread_mutex_lock(&port->lock);
    port->head.allocated_bytes = bytes;
    (void)machine_append_reports(&driver->machine, driver->physical[device], port->lane,
                                 &port->head, NULL, 0);
    pthread_mutex_unlock(&port->lock);
}
