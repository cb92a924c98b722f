/* The kernels of a result tree: finding them, and parsing them all into a new one. */
#include "client/base/folders.h"
#include "client/op/board/results.h"
#include "client/op/opprof_directory.h"
#include "client/op/opprof_search.h"
#include "client/op/result_file.h"
#include "common/io.h"
#include "common/log.h"
#include "common/path.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>

struct finding {
    const char *root;
    struct board_places *places;
};

static bool is_dump(const char *directory)
{
    char *info = folder_first_match(directory, OP_DUMP_BASIC_INFO);
    char *pass = info ? NULL : folder_first_match(directory, "DeviceProf*.bin");
    bool found = info || pass;

    free(info);
    free(pass);
    return found;
}

/* The vendor's holds passes of no kernel yet. A kernel of that name holds numbered launches. */
static bool is_live(const char *directory)
{
    if (!text_equal(path_last_name(directory), OPPROF_LIVE_DIRECTORY))
        return false;

    char *launch = folder_first_match(directory, "[0-9]*");
    bool live = !launch;

    free(launch);
    return live;
}

static char *join(const char *directory, const char *name)
{
    return xasprintf("%s%s%s", directory, *directory && *name ? "/" : "", name);
}

static bool take_dump(void *context, const char *directory)
{
    const struct finding *finding = context;

    if (is_live(directory) && !text_equal(directory, finding->root))
        return true;
    if (!is_dump(directory))
        return false;

    char *relative = opprof_kernel_place(finding->root, directory);

    *array_push(finding->places) = (struct board_place){xstrdup(directory), relative};
    return true;
}

bool board_find(const char *root, struct board_places *places, struct error *error)
{
    *places = (struct board_places){0};
    error->code = ERROR_NONE;
    if (!opprof_search(root, take_dump, &(struct finding){root, places}, error) &&
        (error->code != ERROR_INCOMPLETE || !places->count)) {
        error->code = ERROR_SYSTEM;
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

static bool copy_file(const char *dump, const char *name, const char *target, struct error *error)
{
    char *path = join(dump, name);
    int from = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    bool copied = from >= 0 && fstat(from, &status) == 0
                      ? !S_ISREG(status.st_mode) || result_copy(from, target, name, error)
                      : error_errno(error, "Cannot copy %s to %s", path, target);

    io_close(&from);
    free(path);
    return copied;
}

/* What the user had to tell us about the vendor's dump is recorded in the copy. */
static bool copy_dump(const struct board_kernel *kernel, const char *target, struct error *error)
{
    DIR *listing = opendir(kernel->dump);
    char *collection = join(target, OP_DUMP_COLLECTION);
    bool copied = listing || error_errno(error, "Cannot copy %s to %s", kernel->dump, target);
    char text[OP_COLLECTION_TEXT_SIZE];

    for (struct dirent *entry; copied && listing && (entry = readdir(listing));)
        copied = copy_file(kernel->dump, entry->d_name, target, error);
    if (copied && kernel->told_collection)
        copied = io_replace_file(AT_FDCWD, collection, text,
                                 op_collection_format(&kernel->collection, text), error);
    if (listing)
        closedir(listing);
    free(collection);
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
