#include "daemon/directory.h"

#include "common/bytes.h"

#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/xattr.h>

enum {
    NEEDED = ACL_WRITE | ACL_EXECUTE,
    OWNER_SHIFT = 6,
    GROUP_SHIFT = 3,
    MAX_ACL_BYTES = 16 << 10,
};

static bool enough(unsigned permissions)
{
    return (permissions & NEEDED) == NEEDED;
}

/* The access check of acl(5) for a peer that is not the owner. The mode's group bits are the mask.
 */
static bool acl_allows(struct cursor acl, const struct stat *status,
                       const struct identity *identity)
{
    unsigned mask = status->st_mode >> GROUP_SHIFT;
    bool in_a_group = false;
    struct posix_acl_xattr_entry entry;

    cursor_take(&acl, sizeof(struct posix_acl_xattr_header));
    /* Entries are sorted, users before groups. */
    while (cursor_read(&acl, &entry, sizeof(entry))) {
        if (entry.e_tag == ACL_USER && entry.e_id == identity->uid)
            return enough(entry.e_perm & mask);
        if ((entry.e_tag == ACL_GROUP_OBJ && identity_in_group(identity, status->st_gid)) ||
            (entry.e_tag == ACL_GROUP && identity_in_group(identity, entry.e_id))) {
            if (enough(entry.e_perm & mask))
                return true;
            in_a_group = true;
        }
    }
    return !in_a_group && enough(status->st_mode);
}

static bool may_write(int fd, const struct stat *status, const struct identity *identity)
{
    uint8_t acl[MAX_ACL_BYTES];

    if (identity->uid == 0)
        return true;
    if (identity->uid == status->st_uid)
        return enough(status->st_mode >> OWNER_SHIFT);

    ssize_t size = fgetxattr(fd, "system.posix_acl_access", acl, sizeof(acl));
    if (size > 0)
        return acl_allows((struct cursor){acl, (size_t)size}, status, identity);
    return enough(status->st_mode >>
                  (identity_in_group(identity, status->st_gid) ? GROUP_SHIFT : 0));
}

bool directory_examine(int fd, const struct identity *identity, struct directory_key *key,
                       struct error *error)
{
    struct stat status;

    if (fstat(fd, &status) < 0)
        return error_errno(error, "profd cannot examine the result directory");
    if (!S_ISDIR(status.st_mode))
        return error_set(error, ERROR_INVALID, "The descriptor for results is not a directory.");
    if (!may_write(fd, &status, identity))
        return error_set(error, ERROR_DENIED,
                         "You may not write to the result directory. Choose another --output.");
    *key = (struct directory_key){status.st_dev, status.st_ino};
    return true;
}
