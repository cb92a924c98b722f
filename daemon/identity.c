#include "daemon/identity.h"

#include "common/macros.h"
#include "common/text.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

/* A group's entry lists all of its members. */
#define GROUP_ENTRY_SIZE (4 * MIB)
#define USER_ENTRY_SIZE (16 * KIB)

bool identity_of_socket(int socket, struct identity *identity)
{
    struct ucred credentials;
    socklen_t size = sizeof(credentials);

    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &credentials, &size) < 0)
        return false;
    *identity = (struct identity){.uid = credentials.uid, credentials.gid, credentials.pid};

    size = 0;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, NULL, &size) == 0 || errno != ERANGE)
        return true;
    identity->groups = malloc(size);
    if (!identity->groups ||
        getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, identity->groups, &size) < 0)
        return false;
    identity->group_count = size / sizeof(gid_t);
    return true;
}

bool identity_copy(struct identity *copy, const struct identity *identity)
{
    *copy = *identity;
    copy->groups = calloc(identity->group_count + 1, sizeof(gid_t));
    if (copy->groups && identity->group_count > 0)
        memcpy(copy->groups, identity->groups, identity->group_count * sizeof(gid_t));
    return copy->groups != NULL;
}

void identity_release(struct identity *identity)
{
    free(identity->groups);
    identity->groups = NULL;
    identity->group_count = 0;
}

bool identity_in_group(const struct identity *identity, gid_t group)
{
    for (size_t i = 0; i < identity->group_count; i++) {
        if (identity->groups[i] == group)
            return true;
    }
    return identity->gid == group;
}

bool identity_find_user(const char *name, uid_t *uid, gid_t *gid)
{
    char buffer[USER_ENTRY_SIZE];
    struct passwd entry;
    struct passwd *found = NULL;

    if (getpwnam_r(name, &entry, buffer, sizeof(buffer), &found) != 0 || !found)
        return false;
    *uid = entry.pw_uid;
    if (gid)
        *gid = entry.pw_gid;
    return true;
}

bool identity_find_group(const char *name, gid_t *gid)
{
    char *buffer = malloc(GROUP_ENTRY_SIZE);
    struct group entry;
    struct group *found = NULL;
    bool known = buffer && getgrnam_r(name, &entry, buffer, GROUP_ENTRY_SIZE, &found) == 0 && found;

    if (known)
        *gid = entry.gr_gid;
    free(buffer);
    return known;
}

void identity_user_name(uid_t uid, char name[IDENTITY_NAME_SIZE])
{
    char buffer[USER_ENTRY_SIZE];
    struct passwd entry;
    struct passwd *found = NULL;

    if (getpwuid_r(uid, &entry, buffer, sizeof(buffer), &found) == 0 && found)
        text_printable(name, IDENTITY_NAME_SIZE, entry.pw_name);
    else
        snprintf(name, IDENTITY_NAME_SIZE, "%u", uid);
}
