#include "client/export/verdict.h"

#include "common/json_read.h"
#include "common/json_writer.h"
#include "common/log.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>

#define VERDICT_FORMAT 1
#define LARGEST_EXACT_INTEGER 0x1p53

static const cJSON *member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static void read_collection(struct verdict *verdict, const struct capture *capture)
{
    char *path = xasprintf("%s/" COLLECTION_FILE, capture->path);
    struct error error;

    verdict->collection = json_read_file(AT_FDCWD, path, &error);
    if (!verdict->collection && error.code != ERROR_NOT_FOUND)
        text_list_format(
            &verdict->problems,
            "What the collector lost, and whether the devices were real, is not known: %s",
            error.text);
    verdict->simulated = cJSON_IsTrue(member(verdict->collection, "simulated"));
    free(path);
}

static void copy_sentences(struct text_list *sentences, const cJSON *list)
{
    const cJSON *item;

    cJSON_ArrayForEach (item, list) {
        if (cJSON_IsString(item))
            text_list_format(sentences, "%s", item->valuestring);
    }
}

static void judge_source(struct verdict *verdict, const cJSON *source)
{
    int64_t lost = json_member_integer(source, "lost", 0);
    int64_t device = json_member_integer(source, "device", HOST_DEVICE);
    const char *why = json_member_text(source, "why");

    if (lost <= 0)
        return;

    char *place = device < 0 ? xstrdup("the host") : xasprintf("device %" PRId64, device);

    text_list_format(
        &verdict->problems, "Source %s of %s lost %" PRId64 " %s and delivered %" PRId64 "%s%s",
        json_member_text(source, "name"), place, lost, json_member_text(source, "unit"),
        json_member_integer(source, "received", 0), *why ? ": " : ".", why);
    free(place);
}

static void note_ending(struct verdict *verdict, const cJSON *application)
{
    int64_t signal = json_member_integer(application, "signal", 0);
    int64_t status = json_member_integer(application, "status", 0);

    if (signal > 0)
        text_list_format(&verdict->notes, "The application was ended by signal %" PRId64 " (%s).",
                         signal, strsignal((int)MIN_OF(signal, INT32_MAX)));
    else if (status)
        text_list_format(&verdict->notes, "The application exited with status %" PRId64 ".",
                         status);
}

static void judge_collection(struct verdict *verdict)
{
    const cJSON *collection = verdict->collection, *source;

    if (!cJSON_IsTrue(member(collection, "finished")))
        text_list_format(&verdict->problems,
                         "The collection did not finish: msprof was killed, or is still running.");
    copy_sentences(&verdict->problems, member(collection, "problems"));
    cJSON_ArrayForEach (source, member(collection, "sources")) {
        judge_source(verdict, source);
    }
    if (verdict->simulated)
        text_list_format(&verdict->notes,
                         "The devices are simulated: their times and counters come from a "
                         "model, not from hardware.");
    note_ending(verdict, member(collection, "application"));
    copy_sentences(&verdict->notes, member(collection, "notes"));
}

static void judge_findings(struct verdict *verdict, const struct findings *findings)
{
    char line[FINDING_LINE_SIZE];

    array_each (finding, &findings->list) {
        finding_describe(finding, line);
        line[0] = (char)toupper((unsigned char)line[0]);
        text_list_format(finding->kind->incomplete ? &verdict->problems : &verdict->notes, "%s.",
                         line);
    }
}

static void explain_silent_devices(struct verdict *verdict, const struct capture *capture)
{
    if (!text_equal(json_member_text(verdict->collection, "task_channels"), "daemon"))
        return;
    array_each (device, &capture->devices) {
        if (device->never_seen && !device->tasks.count)
            text_list_format(
                &verdict->problems,
                "Device %d gave no task records. Its driver may show a channel only the tasks of "
                "the process that started it: set task_channels to process in profd's "
                "configuration.",
                device->id);
    }
}

static void copy_value(struct json_writer *json, const char *key, const cJSON *value)
{
    double number = cJSON_GetNumberValue(value);

    if (cJSON_IsObject(value) || cJSON_IsArray(value)) {
        json_open(json, key, cJSON_IsObject(value) ? '{' : '[');
        for (const cJSON *child = value->child; child; child = child->next)
            copy_value(json, child->string, child);
        json_close(json, cJSON_IsObject(value) ? '}' : ']');
    } else if (cJSON_IsString(value)) {
        json_put_string(json, key, value->valuestring);
    } else if (cJSON_IsBool(value)) {
        json_put_bool(json, key, cJSON_IsTrue(value));
    } else if (number >= -LARGEST_EXACT_INTEGER && number <= LARGEST_EXACT_INTEGER &&
               number == (double)(int64_t)number) {
        json_put_int(json, key, (int64_t)number);
    } else if (value) {
        json_put_real(json, key, number);
    }
}

static void write_devices(struct json_writer *json, const struct capture *capture)
{
    json_open(json, "devices", '[');
    array_each (device, &capture->devices) {
        json_open(json, NULL, '{');
        json_put_int(json, "id", device->id);
        json_put_string(json, "chip", capture->chip->name);
        json_put_int(json, "launched", (int64_t)device->launched);
        json_put_int(json, "launched_without_record", (int64_t)device->never_seen);
        json_put_int(json, "tasks", (int64_t)device->tasks.count);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_findings(struct json_writer *json, const struct findings *findings)
{
    json_open(json, "findings", '[');
    array_each (finding, &findings->list) {
        json_open(json, NULL, '{');
        json_put_string(json, "kind", finding->kind->name);
        json_put_int(json, "count", (int64_t)finding->count);
        json_put_string(json, "unit", finding->kind->unit);
        json_put_string(json, "where", finding->places);
        json_put_bool(json, "incomplete", finding->kind->incomplete);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_verdict(const struct verdict *verdict, const struct capture *capture)
{
    static const char *const from_collection[] = {"job",     "task_channels", "window",
                                                  "process", "application",   "sources"};
    struct out_buffer out;
    struct json_writer json = {.out = &out, .indented = true};

    out_init(&out, staged_file_append, verdict->file);
    json_open(&json, NULL, '{');
    json_put_int(&json, "format", VERDICT_FORMAT);
    json_put_bool(&json, "complete", verdict_complete(verdict));
    json_put_bool(&json, "simulated", verdict->simulated);
    text_list_put_json(&json, "problems", &verdict->problems);
    text_list_put_json(&json, "notes", &verdict->notes);
    for (size_t i = 0; i < COUNT_OF(from_collection); i++)
        copy_value(&json, from_collection[i], member(verdict->collection, from_collection[i]));
    write_devices(&json, capture);
    write_findings(&json, &capture->findings);
    json_close(&json, '}');
    out_finish(&out);
}

void verdict_make(struct verdict *verdict, const struct capture *capture, struct stage *stage)
{
    *verdict = (struct verdict){0};
    read_collection(verdict, capture);
    if (verdict->collection)
        judge_collection(verdict);
    judge_findings(verdict, &capture->findings);
    explain_silent_devices(verdict, capture);
    if (stage) {
        verdict->file = stage_create(stage, OUTPUT_UNDATED, "verdict", ".json");
        write_verdict(verdict, capture);
    }
}

void verdict_log(const struct verdict *verdict)
{
    array_each (note, &verdict->notes)
        log_info("%s", *note);
    array_each (problem, &verdict->problems)
        log_warning("%s", *problem);
    if (!verdict_complete(verdict))
        log_warning("The capture is incomplete. The results hold what is sound%s.",
                    verdict->file ? "; verdict.json has the counts" : "");
}

void verdict_free(struct verdict *verdict)
{
    text_list_free(&verdict->problems);
    text_list_free(&verdict->notes);
    cJSON_Delete(verdict->collection);
}
