/* The frame reader, fed any bytes in pieces whose size the first byte chooses. */
#include "proto/connection.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static bool take_frames(struct frame_reader *reader, int socket)
{
    struct error error;
    struct frame frame;
    enum frame_result result = frame_reader_fill(reader, socket, &error);

    while (result == FRAME_READY &&
           (result = frame_reader_next(reader, &frame, &error)) == FRAME_READY) {
        if (frame.data + frame.length > reader->buffer + reader->end || frame.fd >= 0)
            abort();
        connection_free_reply(connection_decode(&frame, &error));
    }
    return result == FRAME_AGAIN;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct frame_reader reader = {0};
    int ends[2];

    if (size == 0 || socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0)
        return 0;
    for (size_t at = 1, piece = 1 + data[0]; at < size; at += piece) {
        if (!frame_send(ends[0], data + at, MIN_OF(piece, size - at), -1) ||
            !take_frames(&reader, ends[1]))
            break;
    }
    frame_reader_release(&reader);
    close(ends[0]);
    close(ends[1]);
    return 0;
}
