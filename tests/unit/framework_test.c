#include "client/parse/framework.h"
#include "common/bytes.h"
#include "common/framework_record.h"
#include "common/io.h"
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum name {
    CONV = 1,
    INNER,
    ADD,
    WRAPPER,
    NODE,
    LIKE_AN_OPERATOR
};

static uint64_t times_found(const struct capture *found_in, const char *name)
{
    array_each (finding, &found_in->findings.list)
        if (strcmp(finding->kind->name, name) == 0)
            return finding->count;
    return 0;
}

static const char dictionary[] =
    "1:aten::conv2d\n2:aten::convolution\n3:aten::add\n"
    "4:autograd::engine::evaluate_function: AddBackward0\n5:AddBackward0\n6:my::scope\n";

/* A float matrix of 2 by 300, an int64 without dimensions, and a nested tensor of a new dtype. */
static const uint8_t tensors[] = {
    6, 2, 2, 0xac, 0x02, 4, 0, 200, FRAMEWORK_RANK_UNKNOWN, FRAMEWORK_MORE_TENSORS};

enum {
    RECORD_BYTES = 64,
    INPUT_BYTES = 7
};

static uint8_t stream[16 * RECORD_BYTES];
static size_t stream_length;
static struct capture *capture;
static struct framework framework;

static void add_record(enum framework_kind kind, enum name name, uint32_t thread, uint64_t start,
                       uint64_t end)
{
    struct framework_record record = {FRAMEWORK_MAGIC,
                                      FRAMEWORK_FORMAT,
                                      kind,
                                      RECORD_BYTES,
                                      thread,
                                      INPUT_BYTES,
                                      sizeof(tensors) - INPUT_BYTES,
                                      name,
                                      start,
                                      end,
                                      FRAMEWORK_NO_SEQUENCE};
    uint8_t *bytes = stream + stream_length;

    memset(bytes, 0, RECORD_BYTES);
    memcpy(bytes, &record, sizeof(record));
    memcpy(bytes + sizeof(record), tensors, sizeof(tensors));
    stream_length += RECORD_BYTES;
}

static void add_operators(size_t count)
{
    stream_length = 0;
    for (size_t i = 0; i < count; i++)
        add_record(FRAMEWORK_FUNCTION, ADD, 1, 10 * i, 10 * i + 5);
}

/* Parses the first `length` bytes of the stream, as a capture that is gone again afterwards. */
static void parse(size_t length, bool used_npu)
{
    static const char start_info[] = "{\"clockMonotonicRaw\":\"0\",\"collectionTimeBegin\":\"1\"}";
    const struct {
        const char *path;
        const void *bytes;
        size_t size;
    } files[] = {
        {"host/info.json", "{}", 2},
        {"host/start_info", start_info, strlen(start_info)},
        {"host/data/unaging.additional.hash_dic.slice_0", dictionary, strlen(dictionary)},
        {"host/data/" FRAMEWORK_FILE_STEM ".slice_0", stream, length},
    };
    char path[] = "/tmp/framework_test.XXXXXX";
    int fd = open(mkdtemp(path), O_RDONLY | O_DIRECTORY);
    struct error error;

    framework_free(&framework);
    capture_close(capture);
    ck_assert(!mkdirat(fd, "host", IO_DIRECTORY_MODE) &&
              !mkdirat(fd, "host/data", IO_DIRECTORY_MODE));
    for (size_t i = 0; i < COUNT_OF(files); i++)
        ck_assert(io_replace_file(fd, files[i].path, files[i].bytes, files[i].size, &error));
    capture = capture_open(path, &error);
    ck_assert_msg(capture, "%s", error.text);
    if (used_npu)
        *array_push(&capture->devices) = (struct device){.launched = 1};
    dictionary_read(&capture->dictionary, &capture->host, &capture->strings);
    framework_parse(&framework, capture);

    for (size_t i = 0; i < COUNT_OF(files); i++)
        unlinkat(fd, files[i].path, 0);
    unlinkat(fd, "host/data", AT_REMOVEDIR);
    unlinkat(fd, "host", AT_REMOVEDIR);
    close(fd);
    rmdir(path);
}

static uint64_t damaged_bytes(void)
{
    return times_found(capture, "bad_framework_record");
}

START_TEST(only_operators_on_the_same_thread_hide_operators)
{
    static const uint32_t parents[] = {NO_ROW, 0, 1, NO_ROW, NO_ROW, 0, 5, 6, NO_ROW, 8};
    static const int64_t listed_starts[] = {10, 13, 52, 101};

    stream_length = 0;
    add_record(FRAMEWORK_PARALLEL, ADD, 3, 12, 14);
    add_record(FRAMEWORK_FUNCTION, ADD, 2, 13, 15);
    add_record(FRAMEWORK_FUNCTION, INNER, 1, 10, 19);
    add_record(FRAMEWORK_FUNCTION, CONV, 1, 10, 20);
    add_record(FRAMEWORK_FUNCTION, ADD, 1, 52, 53);
    add_record(FRAMEWORK_BACKWARD, NODE, 1, 51, 54);
    add_record(FRAMEWORK_FUNCTION, WRAPPER, 1, 50, 55);
    add_record(FRAMEWORK_SCOPE, LIKE_AN_OPERATOR, 1, 0, 100);
    add_record(FRAMEWORK_FUNCTION, ADD, 1, 101, 102);
    add_record(FRAMEWORK_SCOPE, LIKE_AN_OPERATOR, 1, 90, 110); /* overlaps the other scope */
    parse(stream_length, false);

    ck_assert_uint_eq(framework.calls.count, COUNT_OF(parents));
    for (size_t i = 0; i < COUNT_OF(parents); i++)
        ck_assert_uint_eq(framework.calls.items[i].parent, parents[i]);
    ck_assert_uint_eq(framework.calls.items[7].depth, 3);
    ck_assert_uint_eq(capture->host_operators.count, COUNT_OF(listed_starts));
    for (size_t i = 0; i < COUNT_OF(listed_starts); i++)
        ck_assert_int_eq(capture->host_operators.items[i].start - capture->host.begin,
                         listed_starts[i]);
    ck_assert_str_eq(capture_cstr(capture, capture->operators.items[0].name), "aten::conv2d");
    ck_assert_uint_eq(capture->operators.count, 2);
}
END_TEST

START_TEST(a_process_that_used_an_npu_lists_no_host_operators)
{
    add_operators(2);
    parse(stream_length, true);
    ck_assert_uint_eq(framework.calls.count, 2);
    ck_assert_uint_eq(capture->host_operators.count, 0);
}
END_TEST

START_TEST(tensors_become_text)
{
    add_operators(1);
    parse(stream_length, false);

    const struct framework_signature *signature = &framework.signatures.items[0];

    ck_assert_str_eq(capture_cstr(capture, signature->inputs.shapes), "2,300;");
    ck_assert_str_eq(capture_cstr(capture, signature->inputs.types), "FLOAT;INT64");
    ck_assert_str_eq(capture_cstr(capture, signature->outputs.shapes), "?;...");
    ck_assert_str_eq(capture_cstr(capture, signature->outputs.types), "TORCH_DTYPE_200;...");
}
END_TEST

START_TEST(any_prefix_keeps_its_whole_records)
{
    add_operators(2);
    for (size_t length = 0; length <= stream_length; length++) {
        parse(length, false);
        ck_assert_uint_eq(framework.calls.count, length / RECORD_BYTES);
        ck_assert_uint_eq(damaged_bytes(), length % RECORD_BYTES);
    }
}
END_TEST

START_TEST(a_damaged_byte_costs_one_record_at_most_and_is_counted)
{
    static const uint8_t flips[] = {0x01, 0x08, 0x80, 0xff};

    for (size_t at = RECORD_BYTES; at < 2 * RECORD_BYTES; at++) {
        for (size_t flip = 0; flip < COUNT_OF(flips); flip++) {
            add_operators(5);
            stream[at] ^= flips[flip];
            parse(stream_length, false);

            uint64_t newer = times_found(capture, "newer_framework_record");

            ck_assert_uint_ge(framework.calls.count, 4);
            ck_assert_uint_eq((framework.calls.count + newer) * RECORD_BYTES + damaged_bytes(),
                              stream_length);
        }
    }
}
END_TEST

START_TEST(a_later_format_is_skipped_by_its_size)
{
    add_operators(3);
    store_u8(stream, offsetof(struct framework_record, format), FRAMEWORK_FORMAT + 1);
    store_u32(stream, offsetof(struct framework_record, size), 2 * RECORD_BYTES);
    parse(stream_length, false);
    ck_assert_uint_eq(framework.calls.count, 1);
    ck_assert_uint_eq(times_found(capture, "newer_framework_record"), 1);
    ck_assert_uint_eq(damaged_bytes(), 0);
}
END_TEST

UNIT_SUITE(framework, only_operators_on_the_same_thread_hide_operators,
           a_process_that_used_an_npu_lists_no_host_operators, tensors_become_text,
           any_prefix_keeps_its_whole_records,
           a_damaged_byte_costs_one_record_at_most_and_is_counted,
           a_later_format_is_skipped_by_its_size)
