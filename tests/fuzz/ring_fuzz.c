/*
 * A ring whose writer is hostile, read by profd's reader and then by msprof's. The input is steps:
 * a 64-bit move of the head, a 16-bit length, and that many bytes to put at the tail.
 */
#include "client/base/folders.h"
#include "client/collect/records.h"
#include "common/bytes.h"
#include "common/log.h"
#include "common/ring.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <unistd.h>

static void pump(struct ring_reader *reader, struct recording *recording)
{
    struct iovec pieces[2];

    if (!ring_peek(reader, pieces))
        return;
    size_t size = pieces[0].iov_len + pieces[1].iov_len;
    uint8_t *batch = malloc(size + 1);

    memcpy(mempcpy(batch, pieces[0].iov_base, pieces[0].iov_len), pieces[1].iov_base,
           pieces[1].iov_len);
    ring_consume(reader, size);
    records_take(recording, batch, size);
    free(batch);
}

static void run_steps(struct cursor input, struct recording *recording)
{
    struct ring_writer writer;
    struct ring_reader reader;
    struct error error;
    int fd = ring_create(&writer, RING_SMALL_BYTES, &error);
    const void *bytes;
    uint64_t move;
    uint16_t length;

    if (fd < 0 || !ring_attach(&reader, fd, &error))
        abort();
    while (cursor_read(&input, &move, sizeof(move)) &&
           cursor_read(&input, &length, sizeof(length)) && (bytes = cursor_take(&input, length))) {
        memcpy(writer.data + reader.tail % RING_SMALL_BYTES, bytes, length);
        writer.shared->head = reader.tail + move;
        pump(&reader, recording);
    }
    ring_detach(&reader);
    ring_destroy(&writer);
    close(fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char root[] = "/tmp/msprof-fuzz-XXXXXX";
    struct results results;
    struct job_facts job = {.results = &results,
                            .settings = &(Profd__Settings)PROFD__SETTINGS__INIT};

    log_set_threshold(LOG_LEVEL_ERROR);
    if (!mkdtemp(root) || !results_open(&results, root, &(struct error){0}))
        abort();
    struct recording *recording =
        recording_create(&job, &(Profd__ProcessJoined)PROFD__PROCESS_JOINED__INIT);
    run_steps((struct cursor){data, size}, recording);
    recording_conclude(recording);
    if (recording->failure.code)
        abort();
    recording_free(recording);
    results_close(&results);
    folder_remove(root);
    return 0;
}
