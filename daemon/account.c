#include "daemon/account.h"

#include "daemon/config.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    SPARE_CLOSES = 256
};

struct account {
    LIST_ENTRY(account) link;
    uid_t uid;
    size_t references;
    uint64_t used[RESOURCE_COUNT];
    struct lane closer;
};

struct closing {
    struct task task;
    struct account *account;
    int fd;
};

static const struct {
    const char *user_name;
    const uint64_t *user_limit;
    const char *total_name;
    const uint64_t *total_limit;
    uint64_t unit;
} bounds[RESOURCE_COUNT] = {
    [RESOURCE_CONNECTIONS] = {"connections_per_user", &config.limits.connections_per_user,
                              .unit = 1},
    [RESOURCE_JOBS] = {"jobs_per_user", &config.limits.jobs_per_user, .unit = 1},
    [RESOURCE_RING_BYTES] = {"ring_mib_per_user", &config.limits.ring_mib_per_user,
                             "ring_mib_total", &config.limits.ring_mib_total, MIB},
    [RESOURCE_QUEUE_BYTES] = {"queue_mib_per_user", &config.limits.queue_mib_per_user,
                              "queue_mib_total", &config.limits.queue_mib_total, MIB},
};

static LIST_HEAD(, account) accounts;
static uint64_t totals[RESOURCE_COUNT];

struct account *account_acquire(uid_t uid)
{
    struct account *account;

    LIST_FOREACH (account, &accounts, link) {
        if (account->uid == uid)
            return account_retain(account);
    }
    account = calloc(1, sizeof(*account));
    if (!account)
        return NULL;
    account->uid = uid;
    LIST_INSERT_HEAD(&accounts, account, link);
    return account_retain(account);
}

struct account *account_retain(struct account *account)
{
    account->references++;
    return account;
}

void account_release(struct account *account)
{
    if (--account->references > 0)
        return;
    LIST_REMOVE(account, link);
    free(account);
}

static bool within(uint64_t wanted, const char *name, const uint64_t *limit, uint64_t unit,
                   struct error *error)
{
    return !limit || wanted <= *limit * unit ||
           (error && error_set(error, ERROR_LIMIT, "profd's limit %s of %" PRIu64 " is reached.",
                               name, *limit));
}

bool account_has_room(const struct account *account, enum resource resource, uint64_t amount,
                      struct error *error)
{
    return within(account->used[resource] + amount, bounds[resource].user_name,
                  bounds[resource].user_limit, bounds[resource].unit, error) &&
           within(totals[resource] + amount, bounds[resource].total_name,
                  bounds[resource].total_limit, bounds[resource].unit, error);
}

void account_add(struct account *account, enum resource resource, int64_t amount)
{
    account->used[resource] += (uint64_t)amount;
    totals[resource] += (uint64_t)amount;
}

uint64_t account_total(enum resource resource)
{
    return totals[resource];
}

/* A socket that lingers would hold up the user's other closes. */
static void close_now(struct task *task)
{
    int fd = CONTAINER_OF(task, struct closing, task)->fd;

    setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){0}, sizeof(struct linger));
    close(fd);
}

static void closed(struct task *task)
{
    struct closing *closing = CONTAINER_OF(task, struct closing, task);

    account_add(closing->account, RESOURCE_CONNECTIONS, -1);
    account_release(closing->account);
    free(closing);
}

void account_close(struct account *account, int fd)
{
    struct closing *closing = malloc(sizeof(*closing));

    if (closing) {
        *closing = (struct closing){{.work = close_now, .done = closed}, account, fd};
        if (lane_submit(&account->closer, &closing->task)) {
            account_retain(account);
            account_add(account, RESOURCE_CONNECTIONS, 1);
            return;
        }
    }
    free(closing);
    close(fd);
}

bool account_check_closes(const struct account *account, struct error *error)
{
    return account->used[RESOURCE_CONNECTIONS] <=
               config.limits.connections_per_user + SPARE_CLOSES ||
           error_set(
               error, ERROR_LIMIT,
               "Descriptors that you passed are still closing, and count toward profd's limit "
               "connections_per_user of %" PRIu64 ".",
               config.limits.connections_per_user);
}

/* Reads and drops plain bytes. False if it meets a descriptor, which it leaves in place. */
static bool drain_plain_bytes(int socket)
{
    char bytes[16 * KIB];
    struct iovec space = {bytes, sizeof(bytes)};

    for (;;) {
        struct msghdr message = {.msg_iov = &space, .msg_iovlen = 1};
        ssize_t size = recvmsg(socket, &message, MSG_DONTWAIT | MSG_PEEK);

        if (size <= 0)
            return true;
        if (message.msg_flags & MSG_CTRUNC)
            return false;
        recv(socket, bytes, (size_t)size, MSG_DONTWAIT);
    }
}

void account_close_socket(struct account *account, int socket)
{
    /* Nothing more can arrive after this, and the peer sees the end at once. */
    shutdown(socket, SHUT_RDWR);
    if (drain_plain_bytes(socket))
        close(socket);
    else
        account_close(account, socket);
}
