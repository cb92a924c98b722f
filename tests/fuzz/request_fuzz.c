/*
 * profd's request handler, with several peers. The input is steps: a peer, an action, a length and
 * that many bytes of a request. When the peers have gone, nothing of theirs may be left.
 */
#include "common/bytes.h"
#include "common/clock.h"
#include "common/io.h"
#include "common/log.h"
#include "common/ring.h"
#include "daemon/config.h"
#include "daemon/device.h"
#include "daemon/inventory.h"
#include "daemon/journal.h"
#include "daemon/request.h"
#include "hal/ascend/driver.h"
#include "proto/connection.h"
#include "tests/fuzz/fuzz.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>

#define SETTLE_NS (10 * NS_PER_S)

enum {
    PEERS = 4,
    CHIP_910B = 5,
};

enum action {
    SEND,
    SEND_WITH_DIRECTORY,
    SEND_WITH_RING,
    JOIN_FIRST_JOB, /* no fuzzer guesses a token */
    HANG_UP,
    ACTION_COUNT,
};

static int give_info(uint32_t device UNUSED, int32_t module UNUSED, int32_t info UNUSED,
                     int64_t *value)
{
    *value = 1;
    return DRIVER_OK;
}

static int offer_nothing(unsigned device UNUSED, struct driver_channel_list *list UNUSED)
{
    return DRIVER_OK;
}

static void start_daemon(void)
{
    struct error error;

    log_set_threshold(LOG_LEVEL_ERROR);
    driver.halGetDeviceInfo = give_info;
    driver.prof_drv_get_channels = offer_nothing;
    for (uint32_t id = 0; id < 2; id++) {
        inventory.devices[id] = (struct hal_device){.index = id, .physical = id, .chip = CHIP_910B};
        inventory.present |= device_bit(id);
    }
    if (!config_defaults(&config, &error) || !loop_init(&error) || !device_init(&error) ||
        !journal_open(NULL, &error))
        abort();
}

static int connect_peer(void)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) < 0)
        abort();
    peer_adopt(ends[1], request_handle);
    return ends[0];
}

static void join_first_job(int socket)
{
    Profd__Join join = PROFD__JOIN__INIT;

    join.token = TAILQ_EMPTY(&jobs) ? "" : TAILQ_FIRST(&jobs)->token;
    connection_send(&(struct connection){.fd = socket}, PROTOCOL_REQUEST(JOIN, join, &join), -1,
                    &(struct error){0});
}

static void send_request(int socket, enum action action, const void *request, uint8_t length)
{
    struct frame_header header = {length, FRAME_CONTROL, action != SEND};
    uint8_t frame[sizeof(header) + UINT8_MAX];
    struct ring_writer ring;
    int fd = -1;

    if (action == SEND_WITH_DIRECTORY)
        fd = open("/tmp", O_RDONLY);
    if (action == SEND_WITH_RING &&
        (fd = ring_create(&ring, RING_SMALL_BYTES, &(struct error){0})) >= 0)
        ring_destroy(&ring);
    memcpy(mempcpy(frame, &header, sizeof(header)), request, length);
    frame_send(socket, frame, sizeof(header) + length, fd);
    io_close(&fd);
}

static bool is_examining(void)
{
    const struct job *job;

    TAILQ_FOREACH (job, &jobs, link) {
        if (job->examining)
            return true;
    }
    return false;
}

static bool has_leftovers(void)
{
    bool any = !TAILQ_EMPTY(&jobs) || device_holder(0) || device_holder(1);

    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
        any |= account_total(resource) != 0;
    return any;
}

static void run_while(bool (*condition)(void))
{
    int64_t deadline = clock_monotonic_ns() + SETTLE_NS;

    for (event_base_loop(loop, EVLOOP_NONBLOCK); condition();
         event_base_loop(loop, EVLOOP_NONBLOCK)) {
        if (clock_monotonic_ns() > deadline)
            abort();
        clock_sleep_ns(NS_PER_US);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor input = {data, size};
    int sockets[PEERS] = {-1, -1, -1, -1};
    const void *request;
    uint8_t step[3];

    if (!loop)
        start_daemon();
    while (cursor_read(&input, step, sizeof(step)) && (request = cursor_take(&input, step[2]))) {
        int *socket = &sockets[step[0] % PEERS];
        enum action action = step[1] % ACTION_COUNT;

        if (*socket < 0)
            *socket = connect_peer();
        if (action == HANG_UP)
            io_close(socket);
        else if (action == JOIN_FIRST_JOB)
            join_first_job(*socket);
        else
            send_request(*socket, action, request, step[2]);
        run_while(is_examining);
    }
    for (size_t i = 0; i < PEERS; i++)
        io_close(&sockets[i]);
    run_while(has_leftovers);
    return 0;
}
