#include "client/base/folders.h"

#include "common/xalloc.h"

#include <dirent.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    OPEN_DIRECTORIES = 16
};

static int may_be_folder(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && entry->d_type != DT_REG;
}

bool folders_list(const char *parent, struct text_list *paths)
{
    struct dirent **entries;
    int count = scandir(parent, &entries, may_be_folder, versionsort);

    if (count < 0)
        return false;
    for (int i = 0; i < count; i++) {
        char *path = xasprintf("%s/%s", parent, entries[i]->d_name);
        struct stat status;

        if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
            *array_push(paths) = path;
        else
            free(path);
        free(entries[i]);
    }
    free(entries);
    return true;
}

bool folder_holds(const char *folder, const char *name)
{
    char *path = xasprintf("%s/%s", folder, name);
    bool exists = access(path, F_OK) == 0;

    free(path);
    return exists;
}

char *folder_first_match(const char *folder, const char *pattern)
{
    DIR *listing = opendir(folder);
    char *first = NULL;

    if (!listing)
        return NULL;
    for (struct dirent *entry; (entry = readdir(listing));) {
        if (fnmatch(pattern, entry->d_name, 0) == 0 &&
            (!first || strcmp(entry->d_name, first) < 0)) {
            free(first);
            first = xstrdup(entry->d_name);
        }
    }
    closedir(listing);
    return first;
}

/* What cannot go does not keep the rest. It shows at the top, which is then not empty. */
static int remove_entry(const char *path, const struct stat *status UNUSED, int type UNUSED,
                        struct FTW *place)
{
    return remove(path) != 0 && place->level == 0 ? -1 : 0;
}

bool folder_remove(const char *path)
{
    return nftw(path, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) == 0;
}
