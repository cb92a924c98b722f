#include "common/clock.h"
#include "common/ring.h"
#include "tests/unit/unit.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    STREAMED_RECORDS = 200000,
    LONGEST_STREAMED = 300,
};

static struct ring_writer writer;
static struct ring_reader reader;
static struct error error;

static void open_ring(void)
{
    int fd = ring_create(&writer, RING_SMALL_BYTES, &error);

    ck_assert_msg(fd >= 0 && ring_attach(&reader, fd, &error), "%s", error.text);
    close(fd);
}

static bool append(size_t size, bool vital, uint8_t fill)
{
    bool bell;

    if (!ring_fits_quickly(&writer, size) && !ring_fits(&writer, size, vital, &bell))
        return false;
    *ring_slot(&writer) = (struct record_header){.size = (uint32_t)size, .kind = RECORD_API};
    memset(ring_slot(&writer) + 1, fill, size);
    ring_commit(&writer, size);
    return true;
}

static size_t take(uint8_t *out)
{
    struct iovec pieces[2];

    ck_assert(ring_peek(&reader, pieces));
    memcpy(mempcpy(out, pieces[0].iov_base, pieces[0].iov_len), pieces[1].iov_base,
           pieces[1].iov_len);
    ring_consume(&reader, pieces[0].iov_len + pieces[1].iov_len);
    return pieces[0].iov_len + pieces[1].iov_len;
}

static size_t streamed_size(size_t number)
{
    return 1 + number * 7 % LONGEST_STREAMED;
}

static void *write_stream(void *unused UNUSED)
{
    for (size_t number = 0; number < STREAMED_RECORDS; number++) {
        while (!append(streamed_size(number), false, (uint8_t)number))
            ring_wait(&writer, NS_PER_S);
    }
    return NULL;
}

START_TEST(records_cross_threads_whole_and_in_order)
{
    static uint8_t batch[RING_SMALL_BYTES];
    size_t number = 0;
    size_t wrong = 0;
    pthread_t thread;

    open_ring();
    /* One mapping for both, or ThreadSanitizer would not see that they share the bytes. */
    reader.shared = writer.shared;
    pthread_create(&thread, NULL, write_stream, NULL);
    while (number < STREAMED_RECORDS) {
        size_t size = take(batch);

        if (size == 0)
            clock_sleep_ns(NS_PER_MS);
        for (size_t at = 0; at < size; at += record_span(streamed_size(number++))) {
            struct record_header header;

            memcpy(&header, batch + at, sizeof(header));
            wrong += header.size != streamed_size(number) ||
                     batch[at + sizeof(header) + header.size - 1] != (uint8_t)number;
        }
    }
    pthread_join(thread, NULL);
    ck_assert_uint_eq(wrong, 0);
}
END_TEST

START_TEST(a_full_ring_keeps_room_for_vital_records)
{
    size_t vital = 0;

    open_ring();
    while (append(56, false, 0))
        continue;
    while (append(56, true, 0))
        vital++;
    ck_assert_uint_eq(vital, RING_VITAL_ROOM / record_span(56));
}
END_TEST

START_TEST(losses_are_counted_by_source)
{
    struct record_header channel = {640, RECORD_CHANNEL, 0, 3, 50};

    open_ring();
    ring_count_loss(&writer, (struct record_header){.size = 40, .kind = RECORD_API});
    ring_count_loss(&writer, channel);
    ring_count_loss(&writer, channel);
    ck_assert_uint_eq(reader.shared->losses[0].count, 1);
    ck_assert_uint_eq(reader.shared->losses[1].count, 1280);
    ck_assert_uint_eq(ring_loss_header(reader.shared->losses[1].source).channel, 50);
}
END_TEST

START_TEST(the_reader_trusts_no_index)
{
    static const uint64_t heads[] = {3, RING_SMALL_BYTES, UINT64_MAX - 7};
    struct iovec pieces[2];

    open_ring();
    for (size_t i = 0; i < COUNT_OF(heads); i++) {
        writer.shared->head = heads[i];
        ck_assert(!ring_peek(&reader, pieces));
    }
}
END_TEST

START_TEST(a_ring_that_could_shrink_is_refused)
{
    int fd = memfd_create("ring", 0);

    ck_assert_int_eq(ftruncate(fd, RING_HEADER_BYTES + RING_SMALL_BYTES), 0);
    ck_assert(!ring_attach(&reader, fd, &error));
    ck_assert_ptr_nonnull(strstr(error.text, "sealed"));
}
END_TEST

UNIT_SUITE(ring, records_cross_threads_whole_and_in_order, a_full_ring_keeps_room_for_vital_records,
           losses_are_counted_by_source, the_reader_trusts_no_index,
           a_ring_that_could_shrink_is_refused)
