#include "client/base/folders.h"
#include "client/collect/records.h"
#include "common/ascend/host_records.h"
#include "common/io.h"
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

static char root[] = "/tmp/msprof-records-XXXXXX";
static struct results results;
static Profd__Settings settings = PROFD__SETTINGS__INIT;
static struct job_facts job = {.results = &results, .settings = &settings};
static struct recording *recording;

static void begin(void)
{
    Profd__ProcessJoined joined = PROFD__PROCESS_JOINED__INIT;

    ck_assert(mkdtemp(root) && results_open(&results, root, &(struct error){0}));
    recording = recording_create(&job, &joined);
}

static void end(void)
{
    recording_free(recording);
    results_close(&results);
    ck_assert(folder_remove(root));
}

static void give(enum record_kind kind, const void *payload, size_t size)
{
    uint8_t batch[1024] = {0};
    struct record_header header = {.size = (uint32_t)size, .kind = (uint8_t)kind};

    memcpy(mempcpy(batch, &header, sizeof(header)), payload, size);
    records_take(recording, batch, record_span(size));
}

static void give_named(enum record_kind kind, uint64_t key, const char *text)
{
    char payload[256];

    memcpy(mempcpy(payload, &key, sizeof(key)), text, strlen(text) + 1);
    give(kind, payload, sizeof(key) + strlen(text));
}

/* Returns its size. */
static size_t read_stream(const char *name, char *text, size_t room)
{
    char path[PATH_MAX];
    struct error error;
    size_t size;

    snprintf(path, sizeof(path), "%s/host/data/unaging.%s.slice_0", recording->path, name);
    char *content = io_read_file(AT_FDCWD, path, MIB, &size, &error);
    ck_assert_msg(content, "%s", error.text);
    snprintf(text, room, "%s", content);
    free(content);
    return size;
}

START_TEST(names_alone_make_no_directory_and_are_kept_for_later)
{
    struct host_api call = {0};
    char text[64];

    begin();
    give_named(RECORD_STRING, 7, "a\n8:forged\nb");
    ck_assert_ptr_null(recording->path);
    give(RECORD_API, &call, sizeof(call));
    read_stream("additional.hash_dic", text, sizeof(text));
    ck_assert_str_eq(text, "7:a 8:forged\nb\n");
    end();
}
END_TEST

START_TEST(a_record_waits_for_its_types_name)
{
    struct host_info early = {{HOST_MAGIC, HOST_LEVEL_HCCL, 9, 1}, 0, 0};
    struct host_info nameless = {{HOST_MAGIC, HOST_LEVEL_HCCL, 10, 1}, 0, 0};

    begin();
    give(RECORD_ADDITIONAL, &early, sizeof(early));
    give(RECORD_COMPACT, &nameless, sizeof(nameless));
    give_named(RECORD_TYPE_NAME, record_type_key(HOST_LEVEL_HCCL, 9), "../x");
    recording_end(recording);
    ck_assert_uint_eq(read_stream("additional.___x", NULL, 0), HOST_ADDITIONAL_SIZE);
    ck_assert_uint_eq(read_stream("compact.type_5500_10", NULL, 0), HOST_COMPACT_SIZE);
    end();
}
END_TEST

START_TEST(records_that_make_no_sense_are_counted)
{
    uint8_t bytes[HOST_COMPACT_SIZE + 8] = {0};

    begin();
    give(RECORD_COMPACT, bytes, sizeof(bytes));
    give(RECORD_CHANNEL, bytes, sizeof(bytes));
    give(RECORD_KIND_END, bytes, sizeof(bytes));
    ck_assert_uint_eq(recording->tallies[RECORD_UNKNOWN].lost, 3);
    end();
}
END_TEST

UNIT_SUITE(records, names_alone_make_no_directory_and_are_kept_for_later,
           a_record_waits_for_its_types_name, records_that_make_no_sense_are_counted)
