/* What each user is using of profd, so that one cannot crowd out the rest. */
#pragma once

#include "daemon/loop.h"

#include <sys/types.h>

enum resource {
    RESOURCE_CONNECTIONS, /* with the descriptors that are still being closed */
    RESOURCE_JOBS,
    RESOURCE_RING_BYTES,
    RESOURCE_QUEUE_BYTES,
    RESOURCE_COUNT,
};

struct account;

/* Counted references. NULL if memory ran out. */
struct account *account_acquire(uid_t uid);
struct account *account_retain(struct account *account);
void account_release(struct account *account);

/* Whether `amount` more stays within the user's and the overall limit; if not, says which. */
bool account_has_room(const struct account *account, enum resource resource, uint64_t amount,
                      struct error *error);
void account_add(struct account *account, enum resource resource, int64_t amount);
uint64_t account_total(enum resource resource);

/* Closes a descriptor that came from the user off the loop, since a dead mount blocks a close. */
void account_close(struct account *account, int fd);

/* Closes the user's socket; off the loop if unread data, and so descriptors, may be in it. */
void account_close_socket(struct account *account, int socket);

/* False once so many closes hang that the user may pass no further descriptor. */
bool account_check_closes(const struct account *account, struct error *error);
