/* Who a peer is, by the kernel's word alone. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

enum {
    IDENTITY_NAME_SIZE = 64
};

struct identity {
    uid_t uid;
    gid_t gid;
    pid_t pid;
    gid_t *groups;
    size_t group_count;
};

/* The caller releases `identity`, which starts as all zeros, even if this fails. */
bool identity_of_socket(int socket, struct identity *identity);
bool identity_copy(struct identity *copy, const struct identity *identity);
void identity_release(struct identity *identity);
bool identity_in_group(const struct identity *identity, gid_t group);

/* These ask the name service, which may block. `gid` may be NULL. */
bool identity_find_user(const char *name, uid_t *uid, gid_t *gid);
bool identity_find_group(const char *name, gid_t *gid);
void identity_user_name(uid_t uid, char name[IDENTITY_NAME_SIZE]); /* the number if it has none */
