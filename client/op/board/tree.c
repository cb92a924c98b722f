/* The kernels of a result tree: finding them, and parsing them all into a new one. */
#include "client/base/folders.h"
#include "client/op/board/load.h"
#include "client/op/board/results.h"
#include "common/io.h"
#include "common/log.h"
#include "common/path.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* OPPROF_x/device0/kernel/0/dump, and one more for a folder of results. */
#define MAX_DEPTH 6

static bool is_dump(const char *directory)
{
    char *info = board_match_file(directory, OP_DUMP_BASIC_INFO);
    char *pass = info ? NULL : board_match_file(directory, "DeviceProf*.bin");
    bool found = info || pass;

    free(info);
    free(pass);
    return found;
}

static char *join(const char *directory, const char *name)
{
    return xasprintf("%s%s%s", directory, *directory && *name ? "/" : "", name);
}

/* Links are followed only to dumps, so that a loop of them costs nothing. */
static bool search(const char *directory, const char *relative, unsigned depth,
                   struct board_places *places, struct error *error)
{
    struct text_list inner = {0};
    bool searched = folders_list(directory, &inner) ||
                    error_errno(error, "Cannot read the directory %s", directory);

    array_each (path, &inner) {
        const char *name = path_last_name(*path);
        struct stat status;

        if (text_equal(name, "tmp_dump"))
            continue;

        char *below = join(relative, name);

        if (is_dump(*path))
            *array_push(places) = (struct board_place){
                xstrdup(*path), xstrdup(text_equal(name, OP_DUMP_DIRECTORY) ? relative : below)};
        else if (depth < MAX_DEPTH && lstat(*path, &status) == 0 && S_ISDIR(status.st_mode))
            searched = searched && search(*path, below, depth + 1, places, error);
        free(below);
    }
    text_list_free(&inner);
    return searched;
}

bool board_find(const char *root, struct board_places *places, struct error *error)
{
    *places = (struct board_places){0};
    if (is_dump(root)) {
        *array_push(places) = (struct board_place){xstrdup(root), xstrdup("")};
    } else if (!search(root, "", 1, places, error)) {
        board_places_free(places);
        return false;
    }
    return places->count ||
           error_set(error, ERROR_NOT_FOUND,
                     "%s holds no dump of msprof op: no directory in it has %s or DeviceProf1.bin.",
                     root, OP_DUMP_BASIC_INFO);
}

void board_places_free(struct board_places *places)
{
    array_each (place, places) {
        free(place->dump);
        free(place->relative);
    }
    array_free(places);
}

/* The length of a leading device<N>/ that all kernels share, or 0. */
static size_t shared_device(const struct board_places *places)
{
    const char *first = places->items[0].relative;
    size_t length = strcspn(first, "/") + 1;

    if (fnmatch("device[0-9]*/*/*", first, FNM_PATHNAME) != 0)
        return 0;
    array_each (place, places) {
        if (strncmp(place->relative, first, length) != 0)
            return 0;
    }
    return length;
}

static bool copy_file(int from_directory, int to_directory, const char *name)
{
    int from = openat(from_directory, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK), to = -1;
    struct stat status;
    bool copied = from >= 0 && fstat(from, &status) == 0;

    if (copied && S_ISREG(status.st_mode)) {
        to = openat(to_directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, IO_FILE_MODE);
        copied = to >= 0 && io_copy_rest(from, to);
    }
    io_close(&from);
    io_close(&to);
    return copied;
}

/* What the user had to tell us about the vendor's dump is recorded in the copy. */
static bool copy_dump(const struct board_kernel *kernel, const char *target, struct error *error)
{
    DIR *listing = opendir(kernel->dump);
    int to = open(target, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool copied =
        (listing && to >= 0) || error_errno(error, "Cannot copy %s to %s", kernel->dump, target);
    char text[OP_COLLECTION_TEXT_SIZE];

    for (struct dirent *entry; copied && listing && (entry = readdir(listing));)
        copied = copy_file(dirfd(listing), to, entry->d_name) ||
                 error_errno(error, "Cannot copy %s/%s to %s", kernel->dump, entry->d_name, target);
    if (copied && kernel->told_collection)
        copied = io_replace_file(to, OP_DUMP_COLLECTION, text,
                                 op_collection_format(&kernel->collection, text), error);
    if (listing)
        closedir(listing);
    io_close(&to);
    return copied;
}

static bool export_kernel(const char *dump, const char *directory, uint32_t metrics, bool stamped,
                          struct error *error)
{
    struct board_kernel *kernel = board_load(dump, metrics, error);
    char *copy = join(directory, OP_DUMP_DIRECTORY);
    bool exported = kernel &&
                    (path_make_directories(copy, IO_DIRECTORY_MODE) ||
                     error_errno(error, "Cannot create %s", copy)) &&
                    board_write_results(kernel, directory, stamped, error) &&
                    copy_dump(kernel, copy, error);

    if (exported && op_metrics_have(kernel->metrics, OP_METRIC_TIMELINE_DETAIL))
        log_warning("TimelineDetail is left out: it comes from the simulator's logs, which "
                    "msprof op simulator --export parses.");
    board_free(kernel);
    free(copy);
    return exported;
}

bool board_export(const struct board_places *places, const char *target, uint32_t metrics,
                  struct error *error)
{
    bool several = places->count > 1;
    size_t skipped = shared_device(places), failed = 0;

    array_each (place, places) {
        char *directory = join(target, several ? place->relative + skipped : "");

        if (several)
            log_info("Parsing %s.", place->dump);
        if (!export_kernel(place->dump, directory, metrics, several, error)) {
            failed++;
            if (several)
                log_error("%s", error->text);
        }
        free(directory);
    }
    if (failed && several)
        error_format(error, ERROR_INVALID, "%zu of the %zu dumps could not be parsed.", failed,
                     places->count);
    return !failed;
}
