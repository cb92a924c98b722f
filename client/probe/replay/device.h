/* What the process keeps for each device: its talk with msprof, its lease and its locks. */
#pragma once

#include "client/probe/own_socket.h"
#include "client/probe/replay/messages.h"
#include "common/ascend/op_socs.h"
#include "hal/hal.h"

#include <pthread.h>
#include <stdatomic.h>

struct device {
    atomic_bool finished; /* launches just pass */
    uint32_t index;

    /* Calls that change device memory share it; a replay, which puts memory back, has it alone. */
    pthread_rwlock_t memory_lock;

    /* Guards the rest. Taken before memory_lock. */
    pthread_mutex_t lock;
    bool greeted;
    struct own_socket msprof;
    struct replay_terms terms;
    struct hal_device facts; /* these three are not set for REPLAY_SIMULATE */
    struct op_soc soc;
    uint32_t memory_maker;
    struct connection profd; /* open only while measuring */
};

/* The calling thread's device; NULL if it has none, or no msprof started the process. */
struct device *device_current(void);

/* The same by the driver's number. */
struct device *device_at(uint32_t index);

/* With `lock`: meets msprof and leases the device, the first time. False once it is finished. */
bool device_prepare(struct device *device);

/* The rest need `lock` and a prepared device. If msprof has gone, the answer is no. */
struct replay_answer device_ask(struct device *device, struct replay_request request,
                                const char *text);
void device_put_file(struct device *device, uint32_t ticket, const char *name, const void *data,
                     size_t size, bool is_measurement);
void device_warn(struct device *device, const char *format, ...) PRINTF_LIKE(2);
void device_fail(struct device *device, const struct error *error);

/* Between these two the process may run channels, and profd gives the device to nobody else. */
bool device_enter_job(struct device *device);
void device_leave_job(struct device *device);
