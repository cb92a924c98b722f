#include "client/op/simulator/origin.h"

#include "client/op/result_file.h"
#include "common/io.h"
#include "common/json_read.h"
#include "common/json_writer.h"
#include "common/log.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>

#define VENDOR_NOTE_NAME "object_dump.txt"

void origin_from_json(struct origin *origin, const cJSON *object)
{
    text_copy(origin->soc, sizeof(origin->soc), json_member_text(object, "soc"));
    text_copy(origin->kernel, sizeof(origin->kernel), json_member_text(object, "kernel"));
    origin->software_device = cJSON_IsTrue(cJSON_GetObjectItem(object, "software_device"));
    origin->unfinished = cJSON_IsTrue(cJSON_GetObjectItem(object, "unfinished"));
    origin->start_pc = strtoull(json_member_text(object, "start_pc"), NULL, 16);
}

void origin_put_json(struct json_writer *json, const struct origin *origin)
{
    json_put_string(json, "kernel", origin->kernel);
    json_put_string(json, "soc", origin->soc);
    json_put_bool(json, "software_device", origin->software_device);
    json_put_bool(json, "unfinished", origin->unfinished);
}

/* Its lines are a directory and the name. */
static void read_vendor_note(struct origin *origin, const char *dump_directory)
{
    struct error error;
    char *path = xasprintf("%s/" VENDOR_NOTE_NAME, dump_directory);
    char *text = io_read_file(AT_FDCWD, path, MIB, NULL, &error);
    char *name = text ? strchr(text, '\n') : NULL;

    if (name) {
        name++;
        name[strcspn(name, "\r\n")] = '\0';
        text_copy(origin->kernel, sizeof(origin->kernel), name);
    }
    free(text);
    free(path);
}

void origin_read(struct origin *origin, const char *dump_directory)
{
    struct error error;
    char *path = xasprintf("%s/" ORIGIN_FILE_NAME, dump_directory);
    cJSON *note = json_read_file(AT_FDCWD, path, &error);

    origin_from_json(origin, note);
    if (!note && error.code != ERROR_NOT_FOUND)
        log_warning("%s", error.text);
    if (!note)
        read_vendor_note(origin, dump_directory);
    cJSON_Delete(note);
    free(path);
}

bool origin_write(const struct origin *origin, const char *dump_directory, struct error *error)
{
    struct result_file file;
    struct json_writer json = {.out = result_file_create(&file, dump_directory, ORIGIN_FILE_NAME),
                               .indented = true};

    json_open(&json, NULL, '{');
    origin_put_json(&json, origin);
    if (origin->start_pc) {
        char *text = xasprintf("0x%" PRIx64, origin->start_pc);

        json_put_string(&json, "start_pc", text);
        free(text);
    }
    json_close(&json, '}');
    return result_file_finish(&file, error);
}
