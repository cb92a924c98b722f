#include "client/op/run/host.h"

#include "common/clock.h"
#include "common/io.h"
#include "common/log.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <stdlib.h>
#include <sys/socket.h>

enum {
    SILENCE_S = 10
};

bool op_host_listen(struct op_host *host, struct error *error)
{
    struct gate gate = GATE_INIT;
    bool listening = gate_listen(&gate, error);

    host->listener = gate.listener;
    memcpy(host->name, gate.name, sizeof(host->name));
    return listening;
}

void op_host_watch(const struct op_host *host, struct watch_list *list)
{
    *array_push(list) = (struct pollfd){host->listener, POLLIN, 0};
    array_each (guest, &host->guests)
        *array_push(list) = (struct pollfd){guest->connection.fd, POLLIN, 0};
}

void op_host_fail(struct op_host *host, const struct error *error)
{
    if (text_list_add_new(&host->said, error->text))
        log_error("%s", error->text);
    if (!host->failure)
        host->failure = error->code ? error->code : ERROR_SYSTEM;
}

static void warn(struct op_host *host, const char *text)
{
    if (text_list_add_new(&host->said, text))
        log_warning("%s", text);
}

static void stop_with(struct op_host *host, const struct error *error)
{
    op_host_fail(host, error);
    host->stopped = true;
}

/* If the guest has gone, the next read finds out. */
static void reply(const struct op_host *host, const struct host_guest *guest,
                  const struct replay_answer *answer)
{
    struct PACKED {
        struct frame_header header;
        struct replay_answer answer;
    } frame = {{sizeof(*answer), FRAME_BATCH, 0}, *answer};

    frame.answer.finished = host->stopped || guest->counts.chosen == host->selection.count;
    frame_send(guest->connection.fd, &frame, sizeof(frame), -1);
}

static struct dump *find_dump(const struct op_host *host, uint32_t ticket)
{
    return ticket > 0 && ticket <= host->dumps.list.count ? &host->dumps.list.items[ticket - 1]
                                                          : NULL;
}

static struct dump *open_dump(struct op_host *host, const struct host_guest *guest,
                              const char *name, uint32_t blocks)
{
    struct error error;
    struct dump *dump;

    if (host->terms.step > 0) {
        if ((dump = dumps_take_again(&host->dumps, guest->device, name, blocks)))
            return dump;
        error_format(&error, ERROR_INVALID,
                     "The application launched %s differently than in its first run, so those "
                     "passes are left out. Use --replay-mode=kernel.",
                     name);
        warn(host, error.text);
    } else if ((dump = dumps_add(&host->dumps, guest->device, name, blocks, &error))) {
        if (!host->mode->nesting)
            log_info("Measuring %s (%u block%s): launch %ju of process %d on device %u.", name,
                     blocks, blocks == 1 ? "" : "s", (uintmax_t)guest->counts.launches, guest->pid,
                     guest->device);
    } else {
        stop_with(host, &error);
    }
    return dump;
}

static void take_launch(struct op_host *host, struct host_guest *guest,
                        const struct replay_request *request, const char *name,
                        struct replay_answer *answer)
{
    if (host->stopped ||
        !selection_choose(&host->selection, &guest->counts, name, request->launch.in_range))
        return;
    if (request->launch.communicates && (host->failure || host->lacks_a_device)) {
        warn(host, "Kernels that communicate are not replayed, since not every rank can be.");
        return;
    }
    const struct dump *dump = open_dump(host, guest, name, request->launch.blocks);
    if (!dump)
        return;
    guest->open_tickets++;
    answer->ticket = (uint32_t)(dump - host->dumps.list.items) + 1;
    text_copy(answer->dump, sizeof(answer->dump), dump->path);
}

/* A channel has one owner, and a simulator one folder of logs, so processes take turns. */
static bool is_claimed(const struct op_host *host, uint32_t device)
{
    array_each (guest, &host->guests) {
        if (guest->claim && !guest->waits &&
            (guest->device == device || host->terms.method == REPLAY_SIMULATE))
            return true;
    }
    return false;
}

static void grant_claims(struct op_host *host)
{
    const struct op_mode *mode = host->mode;
    struct error error;

    array_each (guest, &host->guests) {
        if (!guest->waits || is_claimed(host, guest->device))
            continue;
        struct dump *dump = find_dump(host, guest->claim);

        if (dump && !host->stopped && mode->begin && !mode->begin(mode->context, &error))
            stop_with(host, &error);
        guest->waits = false;
        guest->heard_ns = clock_monotonic_ns();
        if (!dump || host->stopped)
            guest->claim = 0;
        else if (mode->method == REPLAY_SIMULATE)
            dump->is_measured = true;
        reply(host, guest, &(struct replay_answer){.yes = guest->claim != 0});
    }
}

static void release_claim(struct op_host *host, struct host_guest *guest, bool is_whole)
{
    const struct dump *dump = guest->waits ? NULL : find_dump(host, guest->claim);
    struct error error;

    if (dump && host->mode->end && !host->mode->end(host->mode->context, dump, is_whole, &error))
        stop_with(host, &error);
    guest->claim = 0;
    guest->waits = false;
}

static void take_file(struct op_host *host, struct replay_request *request, const void *data,
                      size_t size)
{
    struct dump *dump = find_dump(host, request->ticket);
    struct error error;

    request->file.name[sizeof(request->file.name) - 1] = '\0';
    if (!dump)
        return;
    if (dump_write(dump, request->file.name, request->file.continues, data, size, &error))
        dump->is_measured |= request->file.is_measurement;
    else
        stop_with(host, &error);
}

/* A device that the process has opened but not used does not hold --kill up. */
static bool has_measured_all(const struct op_host *host, pid_t pid)
{
    array_each (guest, &host->guests) {
        if (guest->pid == pid && guest->counts.launches > 0 &&
            (guest->open_tickets > 0 || guest->counts.chosen < host->selection.count))
            return false;
    }
    return true;
}

static void take_done(struct op_host *host, struct host_guest *guest,
                      const struct replay_request *request, struct replay_answer *answer)
{
    release_claim(host, guest, !guest->has_failed);
    guest->has_failed = false;
    guest->open_tickets -= guest->open_tickets > 0;
    host->step_count = MAX_OF(host->step_count, request->step_count);
    answer->quit = host->kills && has_measured_all(host, guest->pid);
    if (answer->quit && host->terms.step == 0)
        log_info("Ending process %d, as --kill=on asks.", guest->pid);
}

/* True if the answer is due now. */
static bool take_text(struct op_host *host, struct host_guest *guest,
                      const struct replay_request *request, const char *text,
                      struct replay_answer *answer)
{
    struct error error;

    switch (request->kind) {
    case REPLAY_HELLO:
        guest->device = request->device;
        answer->terms = host->terms;
        return true;
    case REPLAY_LAUNCH:
        take_launch(host, guest, request, text, answer);
        return true;
    case REPLAY_DONE:
        take_done(host, guest, request, answer);
        return true;
    case REPLAY_CLAIM:
        guest->claim = request->ticket;
        guest->waits = true;
        return false;
    case REPLAY_LEFT_OUT:
        host->lacks_a_device = true;
        return true;
    case REPLAY_WARNING:
        warn(host, text);
        return false;
    case REPLAY_FAILURE:
        guest->has_failed = true;
        error_format(&error, (enum error_code)request->error_code, "%s", text);
        op_host_fail(host, &error);
        return false;
    default:
        return request->kind == REPLAY_GO_ON;
    }
}

static void take_request(struct op_host *host, struct host_guest *guest, const struct frame *frame)
{
    struct replay_answer answer = {.yes = !host->stopped};
    struct replay_request request;

    memcpy(&request, frame->data, sizeof(request));
    const char *rest = (const char *)frame->data + sizeof(request);
    size_t size = frame->length - sizeof(request);
    if (request.kind == REPLAY_FILE) {
        take_file(host, &request, rest, size);
        return;
    }
    char *text = xstrndup(rest, size);
    if (take_text(host, guest, &request, text, &answer))
        reply(host, guest, &answer);
    free(text);
}

static void see_off(struct op_host *host, struct host_guest *guest)
{
    const struct dump *dump = find_dump(host, guest->claim);

    if (dump && !host->stopped)
        log_warning("The application ended while %s was being measured.", dump->name);
    release_claim(host, guest, false);
    connection_close(&guest->connection);
}

/* FRAME_READY if there may be more to read. */
static enum frame_result read_guest(struct op_host *host, struct host_guest *guest)
{
    struct frame_reader *reader = &guest->connection.reader;
    struct error error;
    struct frame frame;
    enum frame_result filled = frame_reader_fill(reader, guest->connection.fd, &error);
    enum frame_result next;

    while ((next = frame_reader_next(reader, &frame, &error)) == FRAME_READY) {
        io_close(&frame.fd);
        guest->heard_ns = clock_monotonic_ns();
        if (frame.length >= sizeof(struct replay_request))
            take_request(host, guest, &frame);
    }
    return next == FRAME_FAILED ? next : filled;
}

void op_host_serve(struct op_host *host)
{
    int fd = accept4(host->listener, NULL, NULL, SOCK_CLOEXEC);
    pid_t pid = fd >= 0 ? standby_peer(fd) : -1;

    if (pid >= 0)
        *array_push(&host->guests) = (struct host_guest){.connection.fd = fd, .pid = pid};
    else
        io_close(&fd);
    array_each (guest, &host->guests) {
        enum frame_result result = read_guest(host, guest);

        if (result == FRAME_CLOSED || result == FRAME_FAILED)
            see_off(host, guest);
    }
    array_keep(guest, &host->guests, guest->connection.fd >= 0);
    grant_claims(host);
}

/* A call cannot be taken back from the driver, and a kernel may be slow, so this only tells. */
int op_host_mind_silence(struct op_host *host)
{
    int soonest_ms = -1;

    array_each (guest, &host->guests) {
        const struct dump *dump = guest->waits ? NULL : find_dump(host, guest->claim);
        int64_t left_ns = guest->heard_ns + SILENCE_S * NS_PER_S - clock_monotonic_ns();
        int left_ms = (int)(left_ns / NS_PER_MS) + 1;

        if (!dump || !guest->heard_ns || host->terms.method == REPLAY_SIMULATE)
            continue;
        if (left_ns > 0) {
            soonest_ms = soonest_ms < 0 ? left_ms : MIN_OF(soonest_ms, left_ms);
            continue;
        }
        char *text = xasprintf(
            "%s on device %u has been in one step for %d s: a kernel, a copy, another rank "
            "or the driver is slow or stuck. Ctrl+C writes the passes so far.",
            dump->name, guest->device, SILENCE_S);
        warn(host, text);
        free(text);
        guest->heard_ns = 0;
    }
    return soonest_ms;
}

void op_host_dismiss(struct op_host *host)
{
    array_each (guest, &host->guests) {
        shutdown(guest->connection.fd, SHUT_RDWR);
        while (read_guest(host, guest) == FRAME_READY)
            continue;
        see_off(host, guest);
    }
    host->guests.count = 0;
    array_each (dump, &host->dumps.list)
        dump->is_taken = false;
}

void op_host_free(struct op_host *host)
{
    op_host_dismiss(host);
    io_close(&host->listener);
    array_free(&host->guests);
    text_list_free(&host->said);
    selection_free(&host->selection);
    dumps_free(&host->dumps);
}
