#include "client/collect/storage_limit.h"

#include "common/ascend/capture_files.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* Room for the slices that are still open; also what is left free on a disk that fills first. */
#define MARGIN (20 * MIB)

enum {
    SMALLEST_MEGABYTES = 200
};

bool storage_limit_parse(const char *text, struct storage_limit *limit, struct error *error)
{
    char *digits = xstrndup(text, strspn(text, "0123456789"));
    bool good = text_equal(text + strlen(digits), "MB") && text_to_u64(digits, &limit->megabytes) &&
                limit->megabytes >= SMALLEST_MEGABYTES && limit->megabytes <= UINT32_MAX;

    free(digits);
    return good ||
           error_set(error, ERROR_INVALID,
                     "Argument --storage-limit: invalid value: %s. Please input a size from "
                     "%dMB to %uMB.",
                     text, SMALLEST_MEGABYTES, UINT32_MAX);
}

static bool is_over(const struct storage_limit *limit, const char *capture)
{
    struct statvfs disk;

    return limit->held + MARGIN > limit->megabytes * MIB ||
           (statvfs(capture, &disk) == 0 && disk.f_blocks > 0 &&
            disk.f_bavail * disk.f_frsize < MARGIN);
}

static void delete_oldest(struct storage_limit *limit)
{
    const struct aging_slice *slice = &limit->slices.items[limit->deleted++];
    char *done = xasprintf("%s" DONE_SUFFIX, slice->path);

    unlink(slice->path);
    unlink(done);
    free(done);
    limit->held -= slice->size;
}

void storage_limit_add(struct storage_limit *limit, const char *capture, const char *stem,
                       unsigned number, uint64_t size)
{
    /* Host samples are written on threads of their own. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&lock);
    limit->held += size;
    if (!strstr(stem, "/unaging.") && !strstr(stem, "/ts_track."))
        *array_push(&limit->slices) =
            (struct aging_slice){xasprintf("%s/%s" SLICE_MARK "%u", capture, stem, number), size};
    while (limit->deleted < limit->slices.count && is_over(limit, capture))
        delete_oldest(limit);
    pthread_mutex_unlock(&lock);
}

bool storage_limit_explain(const struct storage_limit *limit, const char *capture,
                           struct error *why)
{
    uint64_t bytes = 0;

    for (size_t i = 0; i < limit->deleted; i++) {
        if (text_starts_with(limit->slices.items[i].path, capture))
            bytes += limit->slices.items[i].size;
    }
    error_format(why, ERROR_INCOMPLETE,
                 "The oldest %" PRIu64 " bytes of raw data were deleted, to stay below "
                 "--storage-limit=%" PRIu64 "MB and leave room on the disk.",
                 bytes, limit->megabytes);
    return bytes > 0;
}

void storage_limit_free(struct storage_limit *limit)
{
    array_each (slice, &limit->slices)
        free(slice->path);
    array_free(&limit->slices);
}
