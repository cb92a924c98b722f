#include "client/base/progress.h"

#include "common/clock.h"
#include "common/macros.h"
#include "common/service_thread.h"

#include <stdio.h>
#include <unistd.h>

#define FIRST_DRAW_NS (300 * NS_PER_MS)
#define REDRAW_NS (100 * NS_PER_MS)
#define BAR_FULL "##############################"
#define BAR_WIDTH ((int)sizeof(BAR_FULL) - 1)
#define ERASE_LINE "\r\033[K"

static bool silenced;

static void draw(const struct progress *progress, int64_t elapsed)
{
    size_t total = progress->total, done = progress->done;
    int filled = (int)(MIN_OF(done, total) * BAR_WIDTH / MAX_OF(total, 1));
    uint64_t bytes = progress->bytes_written ? *progress->bytes_written : 0;
    char written[32] = "";

    if (bytes)
        snprintf(written, sizeof(written), ", %zu MiB", (size_t)(bytes / MIB));
    dprintf(STDERR_FILENO, ERASE_LINE "%s [%-*.*s] %zu/%zu, %.1f s%s",
            (const char *)progress->activity, BAR_WIDTH, filled, BAR_FULL, done, total,
            (double)elapsed / NS_PER_S, written);
}

static void *keep_drawing(void *argument)
{
    struct progress *progress = argument;
    int64_t start = clock_monotonic_ns();
    bool drawn = false;

    pthread_mutex_lock(&progress->lock);
    while (!progress->stopping) {
        int64_t pause = drawn ? REDRAW_NS : FIRST_DRAW_NS;

        if (!service_thread_wait(&progress->stop, &progress->lock, pause)) {
            draw(progress, clock_monotonic_ns() - start);
            drawn = true;
        }
    }
    pthread_mutex_unlock(&progress->lock);
    if (drawn)
        dprintf(STDERR_FILENO, ERASE_LINE);
    return NULL;
}

void progress_start(struct progress *progress, const char *activity, size_t total,
                    const atomic_uint_fast64_t *bytes_written)
{
    *progress = (struct progress){.activity = activity,
                                  .total = total,
                                  .bytes_written = bytes_written,
                                  .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .stop = PTHREAD_COND_INITIALIZER};
    progress->running = !silenced && isatty(STDERR_FILENO) &&
                        pthread_create(&progress->thread, NULL, keep_drawing, progress) == 0;
}

void progress_stop(struct progress *progress)
{
    if (!progress->running)
        return;
    pthread_mutex_lock(&progress->lock);
    progress->stopping = true;
    pthread_cond_signal(&progress->stop);
    pthread_mutex_unlock(&progress->lock);
    pthread_join(progress->thread, NULL);
    progress->running = false;
}

void progress_silence(void)
{
    silenced = true;
}
