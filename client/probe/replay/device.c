#include "client/probe/replay/device.h"

#include "client/probe/replay/runtime.h"
#include "common/io.h"
#include "common/log.h"
#include "common/text.h"
#include "proto/standby.h"
#include "proto/unix_socket.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char socket_name[STANDBY_NAME_SIZE];
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static struct device *_Atomic devices[HAL_MAX_DEVICES];

/* Another thread may have held any lock, so the child leaves the old state alone. */
static void start_child_afresh(void)
{
    pthread_mutex_init(&table_lock, NULL);
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        struct device *device = atomic_exchange(&devices[i], NULL);

        if (device) {
            own_socket_forget(&device->msprof);
            io_close(&device->profd.fd);
        }
    }
}

static void read_environment(void)
{
    const char *name = getenv(REPLAY_SOCKET_VARIABLE);

    log_redirect(STDERR_FILENO, "msprof op: ");
    text_copy(socket_name, sizeof(socket_name), name ? name : "");
    pthread_atfork(NULL, NULL, start_child_afresh);
}

/* Also before main, since the application may clear its environment. */
__attribute__((constructor)) static void read_environment_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, read_environment);
}

struct device *device_at(uint32_t index)
{
    read_environment_once();
    if (!socket_name[0] || index >= COUNT_OF(devices))
        return NULL;
    if (devices[index])
        return devices[index];
    pthread_mutex_lock(&table_lock);
    struct device *fresh = devices[index] ? NULL : malloc(sizeof(*fresh));
    if (fresh) {
        *fresh = (struct device){.index = index,
                                 .memory_lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP,
                                 .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .profd.fd = -1};
        devices[index] = fresh;
    }
    pthread_mutex_unlock(&table_lock);
    return devices[index];
}

struct device *device_current(void)
{
    uint32_t index;

    read_environment_once();
    return socket_name[0] && runtime_device(&index) == 0 ? device_at(index) : NULL;
}

static bool tell(struct device *device, struct replay_request request, const void *data,
                 size_t size)
{
    struct frame_header header = {(uint32_t)(sizeof(request) + size), FRAME_BATCH, 0};
    int fd = device->msprof.connection.fd;

    if (own_socket_is_open(&device->msprof) && frame_send(fd, &header, sizeof(header), -1) &&
        frame_send(fd, &request, sizeof(request), -1) &&
        (size == 0 || frame_send(fd, data, size, -1)))
        return true;
    if (!own_socket_is_open(&device->msprof) && !device->finished)
        log_warning("Process %d closed its connection to msprof, so it is not measured.", getpid());
    own_socket_close(&device->msprof);
    device->finished = true;
    return false;
}

struct replay_answer device_ask(struct device *device, struct replay_request request,
                                const char *text)
{
    struct replay_answer answer = {.finished = true};
    struct frame frame;

    if (tell(device, request, text, text ? strnlen(text, REPLAY_MAX_NAME) : 0) &&
        connection_next_frame(&device->msprof.connection, CONNECTION_FOREVER, &frame,
                              &(struct error){0}) &&
        frame.length == sizeof(answer))
        memcpy(&answer, frame.data, sizeof(answer));
    if (answer.finished)
        device->finished = true;
    return answer;
}

void device_put_file(struct device *device, uint32_t ticket, const char *name, const void *data,
                     size_t size, bool is_measurement)
{
    struct replay_request request = {REPLAY_FILE, ticket, .file.is_measurement = is_measurement};

    text_copy(request.file.name, sizeof(request.file.name), name);
    for (size_t at = 0; at < size; at += REPLAY_MAX_PIECE) {
        request.file.continues = at > 0;
        tell(device, request, (const char *)data + at, MIN_OF(size - at, REPLAY_MAX_PIECE));
    }
}

void device_warn(struct device *device, const char *format, ...)
{
    char text[ERROR_TEXT_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    tell(device, (struct replay_request){.kind = REPLAY_WARNING}, text, strlen(text));
}

void device_fail(struct device *device, const struct error *error)
{
    tell(device, (struct replay_request){.kind = REPLAY_FAILURE, .error_code = error->code},
         error->text, strlen(error->text));
}

static bool call_profd(struct device *device, const Profd__Request *request,
                       Profd__Reply__BodyCase expected, struct error *error)
{
    Profd__Reply *reply =
        connection_call(&device->profd, request, -1, expected, CONNECTION_FOREVER, error);

    if (reply)
        connection_free_reply(reply);
    return reply != NULL;
}

/* profd itself tells msprof why it refuses a device. */
bool device_enter_job(struct device *device)
{
    Profd__Join join = PROFD__JOIN__INIT;
    Profd__OpenDevice open = PROFD__OPEN_DEVICE__INIT;
    struct error error;

    join.token = device->terms.job_token;
    join.pid = (uint32_t)getpid();
    join.name = program_invocation_short_name;
    open.device = device->facts.physical;
    open.logical_id = device->index;
    open.simulated = device->facts.simulated;
    bool joined =
        connection_open(&device->profd, device->terms.job_socket, &error) &&
        call_profd(device, PROTOCOL_REQUEST(JOIN, join, &join), PROFD__REPLY__BODY_JOINED, &error);
    if (joined && call_profd(device, PROTOCOL_REQUEST(OPEN_DEVICE, open_device, &open),
                             PROFD__REPLY__BODY_DEVICE_GRANTED, &error))
        return true;
    if (!joined || error.code == ERROR_PROTOCOL)
        device_fail(device, &error);
    connection_close(&device->profd);
    device->finished = true;
    return false;
}

void device_leave_job(struct device *device)
{
    Profd__CloseDevice request = PROFD__CLOSE_DEVICE__INIT;

    request.device = device->facts.physical;
    connection_send(&device->profd, PROTOCOL_REQUEST(CLOSE_DEVICE, close_device, &request), -1,
                    &(struct error){0});
    connection_close(&device->profd);
}

static bool describe(struct device *device, struct error *error)
{
    const struct hal_device *facts = &device->facts;
    char names[OP_METRICS_TEXT_SIZE];

    pthread_mutex_lock(&table_lock);
    bool loaded = hal_load(NULL, error);
    pthread_mutex_unlock(&table_lock);
    if (!loaded || !hal_describe(device->index, &device->facts, error))
        return false;
    device->memory_maker = hal_memory_maker(facts);
    if (!op_soc_find(facts->soc, device->memory_maker, &device->soc))
        return error_set(error, ERROR_DEVICE,
                         "Device %u is an %s; msprof op measures on Ascend910B, Ascend910_93 and "
                         "Ascend310P.",
                         device->index, facts->soc);
    op_metrics_format(op_metrics_unsupported(device->soc.family, device->terms.metrics), names);
    if (names[0] || (device->terms.method == REPLAY_RANGE && device->soc.family != OP_FAMILY_A2))
        return error_set(error, ERROR_INVALID, "Device %u is an %s, which lacks --%s%s. Remove it.",
                         device->index, facts->soc, names[0] ? "aic-metrics=" : "replay-mode=range",
                         names);
    return true;
}

static bool greet(struct device *device)
{
    struct error error;

    /* No time limit on sending: msprof may be stopped, or writing to a slow disk. */
    device->msprof.connection.fd = unix_socket_connect(socket_name, 0);
    if (!own_socket_adopt(&device->msprof) || standby_peer(device->msprof.connection.fd) < 0) {
        log_warning("Process %d is not measured: msprof has ended, or runs as another user.",
                    getpid());
        own_socket_close(&device->msprof);
        return false;
    }
    struct replay_answer answer = device_ask(
        device, (struct replay_request){.kind = REPLAY_HELLO, .device = device->index}, NULL);
    device->terms = answer.terms;
    if (!answer.yes || device->terms.method == REPLAY_SIMULATE)
        return answer.yes;
    if (!describe(device, &error)) {
        device_fail(device, &error);
    } else if (device_enter_job(device)) {
        device_leave_job(device); /* the lease stays with the job */
        return true;
    }
    device_ask(device, (struct replay_request){.kind = REPLAY_LEFT_OUT}, NULL);
    return false;
}

bool device_prepare(struct device *device)
{
    if (!device->greeted && !greet(device))
        device->finished = true;
    device->greeted = true;
    return !device->finished;
}
