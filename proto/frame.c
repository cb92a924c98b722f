#include "proto/frame.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define STRAY_DESCRIPTORS "Descriptors came that no frame asks for."

enum {
    SMALLEST_BUFFER = 4096,
    /* Room for all that the kernel can pass, or it would close the rest on this thread. */
    KERNEL_MAX_DESCRIPTORS = 253,
};

static void discard(struct frame_reader *reader, int fd)
{
    if (reader->discard)
        reader->discard(reader->context, fd);
    else
        close(fd);
}

static bool peek_header(const struct frame_reader *reader, struct frame_header *header)
{
    if (reader->end - reader->start < sizeof(*header))
        return false;
    memcpy(header, reader->buffer + reader->start, sizeof(*header));
    return true;
}

/* How much to read: no further than the next header, so that large frames are never moved. */
static size_t make_room(struct frame_reader *reader)
{
    struct frame_header header;
    size_t held = reader->end - reader->start;
    size_t wanted = held + SMALLEST_BUFFER;

    if (peek_header(reader, &header) && header.length <= FRAME_MAX_LENGTH)
        wanted = MAX_OF(wanted, header.length + 2 * sizeof(header));
    if (reader->start > 0) {
        memmove(reader->buffer, reader->buffer + reader->start, held);
        reader->start = 0;
        reader->end = held;
    }
    if (wanted > reader->capacity) {
        uint8_t *grown = realloc(reader->buffer, wanted);

        if (!grown)
            return 0;
        reader->buffer = grown;
        reader->capacity = wanted;
    }
    return wanted - held;
}

static bool keep_descriptors(struct frame_reader *reader, struct msghdr *message)
{
    bool kept_all = true;

    for (struct cmsghdr *part = CMSG_FIRSTHDR(message); part; part = CMSG_NXTHDR(message, part)) {
        if (part->cmsg_level != SOL_SOCKET || part->cmsg_type != SCM_RIGHTS)
            continue;
        for (size_t at = 0; CMSG_LEN(at + sizeof(int)) <= part->cmsg_len; at += sizeof(int)) {
            int fd;

            memcpy(&fd, CMSG_DATA(part) + at, sizeof(fd));
            if (reader->fd_count < FRAME_QUEUED_DESCRIPTORS) {
                reader->fds[reader->fd_count++] = fd;
            } else {
                discard(reader, fd);
                kept_all = false;
            }
        }
    }
    return kept_all;
}

static enum frame_result fail(struct error *error, enum error_code code, const char *text)
{
    error_format(error, code, "%s", text);
    return FRAME_FAILED;
}

enum frame_result frame_reader_fill(struct frame_reader *reader, int socket, struct error *error)
{
    size_t room = make_room(reader);

    if (room == 0)
        return fail(error, ERROR_SYSTEM, "No memory is left for a frame.");

    _Alignas(struct cmsghdr) char control[CMSG_SPACE(KERNEL_MAX_DESCRIPTORS * sizeof(int))];
    struct iovec space = {reader->buffer + reader->end, room};
    struct msghdr message = {.msg_iov = &space,
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof(control)};
    ssize_t got = recvmsg(socket, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);

    if (got < 0 && (errno == EAGAIN || errno == EINTR))
        return FRAME_AGAIN;
    if (got <= 0)
        return FRAME_CLOSED;
    reader->end += (size_t)got;
    if (!keep_descriptors(reader, &message))
        return fail(error, ERROR_PROTOCOL, STRAY_DESCRIPTORS);
    if (message.msg_flags & MSG_CTRUNC)
        return fail(error, ERROR_LIMIT, "No descriptors are left to receive one more.");
    return FRAME_READY;
}

enum frame_result frame_reader_next(struct frame_reader *reader, struct frame *frame,
                                    struct error *error)
{
    struct frame_header header;

    if (!frame_reader_has_part(reader) && reader->fd_count > 0)
        return fail(error, ERROR_PROTOCOL, STRAY_DESCRIPTORS);
    if (!peek_header(reader, &header))
        return FRAME_AGAIN;
    if (header.type < FRAME_CONTROL || header.type > FRAME_DOORBELL || header.descriptors > 1)
        return fail(error, ERROR_PROTOCOL, "The bytes are not a frame of profd's protocol.");
    if (header.length > FRAME_MAX_LENGTH)
        return fail(error, ERROR_LIMIT, "A frame is over the limit of 4 MiB.");
    if (reader->end - reader->start < sizeof(header) + header.length)
        return FRAME_AGAIN;
    if (header.descriptors > reader->fd_count)
        return fail(error, ERROR_PROTOCOL, "A frame came without the descriptor it announces.");

    *frame = (struct frame){header.type, reader->buffer + reader->start + sizeof(header),
                            header.length, -1};
    if (header.descriptors) {
        frame->fd = reader->fds[0];
        memmove(reader->fds, reader->fds + 1, --reader->fd_count * sizeof(int));
    }
    reader->start += sizeof(header) + header.length;
    return FRAME_READY;
}

size_t frame_reader_announced(const struct frame_reader *reader)
{
    struct frame_header header;

    return peek_header(reader, &header) && header.length <= FRAME_MAX_LENGTH ? header.length : 0;
}

bool frame_reader_has_part(const struct frame_reader *reader)
{
    return reader->end > reader->start;
}

void frame_reader_release(struct frame_reader *reader)
{
    while (reader->fd_count > 0)
        discard(reader, reader->fds[--reader->fd_count]);
    free(reader->buffer);
    reader->buffer = NULL;
    reader->capacity = reader->start = reader->end = 0;
}

uint8_t *frame_pack(const ProtobufCMessage *message, bool with_descriptor, size_t *size)
{
    struct frame_header header = {(uint32_t)protobuf_c_message_get_packed_size(message),
                                  FRAME_CONTROL, with_descriptor};

    *size = sizeof(header) + header.length;
    uint8_t *frame = malloc(*size);
    if (frame) {
        memcpy(frame, &header, sizeof(header));
        protobuf_c_message_pack(message, frame + sizeof(header));
    }
    return frame;
}

bool frame_send(int socket, const void *frame, size_t size, int fd)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {0};
    struct iovec rest = {(void *)frame, size};
    struct msghdr message = {.msg_iov = &rest, .msg_iovlen = 1};

    if (fd >= 0) {
        struct cmsghdr *part = (struct cmsghdr *)control;

        part->cmsg_len = CMSG_LEN(sizeof(int));
        part->cmsg_level = SOL_SOCKET;
        part->cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(part), &fd, sizeof(fd));
        message.msg_control = control;
        message.msg_controllen = sizeof(control);
    }
    while (rest.iov_len > 0) {
        ssize_t sent = sendmsg(socket, &message, MSG_NOSIGNAL);

        if (sent < 0 && errno == EINTR)
            continue;
        if (sent < 0)
            return false;
        rest = (struct iovec){(char *)rest.iov_base + sent, rest.iov_len - (size_t)sent};
        message.msg_control = NULL;
        message.msg_controllen = 0;
    }
    return true;
}

bool frame_send_message(int socket, const ProtobufCMessage *message, int fd)
{
    size_t size;
    uint8_t *frame = frame_pack(message, fd >= 0, &size);
    bool sent = frame && frame_send(socket, frame, size, fd);
    int cause = errno;

    free(frame);
    errno = cause;
    return sent;
}

bool frame_open_batch(const struct frame *frame, uint32_t *process, struct cursor *records)
{
    struct frame_batch batch;

    *records = (struct cursor){frame->data, frame->length};
    if (frame->type != FRAME_BATCH || !cursor_read(records, &batch, sizeof(batch)))
        return false;
    *process = batch.process;
    return true;
}
