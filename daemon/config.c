#include "daemon/config.h"

#include "common/ascend/driver_abi.h"
#include "common/io.h"
#include "common/json_read.h"
#include "common/text.h"
#include "daemon/identity.h"
#include "daemon/json_line.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define LIMIT(name) #name, offsetof(struct limits, name)

enum {
    CONFIG_FORMAT = 1,
    DEFAULT_LONGEST_JOB_SECONDS = 24 * 60 * 60,
    MAX_MIB = 1 << 24,
};

static const struct limit_row {
    const char *key;
    size_t field;
    uint64_t fallback;
    uint64_t minimum;
    uint64_t maximum;
} limit_rows[] = {
    {LIMIT(handshake_seconds), 5, 1, 3600},       {LIMIT(driver_timeout_seconds), 75, 1, 3600},
    {LIMIT(frame_kib), 4096, 16, 4096},           {LIMIT(connections_per_user), 1024, 2, 1000000},
    {LIMIT(jobs_per_user), 32, 1, 1000},          {LIMIT(ring_mib_per_job), 256, 1, MAX_MIB},
    {LIMIT(ring_mib_per_user), 2048, 1, MAX_MIB}, {LIMIT(ring_mib_total), 8192, 1, MAX_MIB},
    {LIMIT(queue_mib_per_job), 64, 1, MAX_MIB},   {LIMIT(queue_mib_per_user), 512, 1, MAX_MIB},
    {LIMIT(queue_mib_total), 4096, 1, MAX_MIB},   {LIMIT(journal_jobs), 10000, 1, 10000000},
};

static const char *const right_keys[RIGHT_COUNT] = {"profile", "sample_device", "sample_host",
                                                    "administer"};
static const char *const task_channel_names[] = {"auto", "daemon", "process"};

struct config config;

struct reading {
    const char *text;
    size_t size;
    const char *name;
    const cJSON *root;
    struct config *out;
    struct error *error;
};

PRINTF_LIKE(3) static bool refuse(struct reading *reading, const cJSON *at, const char *format, ...)
{
    char cause[ERROR_TEXT_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause, sizeof(cause), format, arguments);
    va_end(arguments);
    return error_set(reading->error, ERROR_INVALID, "%s, line %zu: %s", reading->name,
                     json_line(reading->text, reading->size, reading->root, at), cause);
}

static bool read_number(struct reading *reading, const cJSON *node, uint64_t minimum,
                        uint64_t maximum, uint64_t *value)
{
    return json_whole_number(node, minimum, maximum, value) ||
           refuse(reading, node, "\"%s\" must be a whole number from %" PRIu64 " to %" PRIu64,
                  node->string, minimum, maximum);
}

static bool read_name(struct reading *reading, const cJSON *node, char *name)
{
    return (cJSON_IsString(node) && *node->valuestring &&
            text_copy(name, CONFIG_NAME_SIZE, node->valuestring)) ||
           refuse(reading, node, "\"%s\" must be a name of under %d bytes", node->string,
                  CONFIG_NAME_SIZE);
}

/* A repeated key would silently hide one of its values. */
static bool check_object(struct reading *reading, const cJSON *node, const char *what)
{
    if (!cJSON_IsObject(node))
        return refuse(reading, node, "%s must be an object, in braces", what);
    for (const cJSON *member = node->child; member; member = member->next) {
        if (cJSON_GetObjectItemCaseSensitive(node, member->string) != member)
            return refuse(reading, member, "\"%s\" is given twice", member->string);
    }
    return true;
}

static bool read_limits(struct reading *reading, const cJSON *node)
{
    if (!check_object(reading, node, "\"limits\""))
        return false;
    for (const cJSON *member = node->child; member; member = member->next) {
        const struct limit_row *row = limit_rows;

        while (row < limit_rows + COUNT_OF(limit_rows) && !text_equal(row->key, member->string))
            row++;
        if (row == limit_rows + COUNT_OF(limit_rows))
            return refuse(reading, member, "there is no limit \"%s\"", member->string);
        if (!read_number(reading, member, row->minimum, row->maximum,
                         (uint64_t *)((char *)&reading->out->limits + row->field)))
            return false;
    }
    return true;
}

static bool add_grant(struct config *out, struct grant grant, struct error *error)
{
    struct grant *grown = reallocarray(out->grants, out->grant_count + 1, sizeof(grant));

    if (!grown)
        return error_errno(error, "Cannot keep the settings");
    out->grants = grown;
    out->grants[out->grant_count++] = grant;
    return true;
}

static bool read_devices(struct reading *reading, const cJSON *node, uint64_t *devices)
{
    const char *expected = "\"devices\" must be \"all\" or a list of physical ids from 0 to 63";

    if (cJSON_IsString(node) && text_equal(node->valuestring, "all"))
        return true;
    if (!cJSON_IsArray(node))
        return refuse(reading, node, "%s", expected);
    *devices = 0;
    for (const cJSON *item = node->child; item; item = item->next) {
        uint64_t id;

        if (!json_whole_number(item, 0, DRIVER_MAX_DEVICES - 1, &id))
            return refuse(reading, item, "%s", expected);
        *devices |= UINT64_C(1) << id;
    }
    return true;
}

static bool read_grantees(struct reading *reading, const cJSON *node, struct grant grant)
{
    bool users = grant.grantee == GRANTEE_USER;

    if (!cJSON_IsArray(node))
        return refuse(reading, node, "\"%s\" must be a list, in brackets", node->string);
    for (const cJSON *item = node->child; item; item = item->next) {
        struct grant one = grant;
        uint64_t id;

        if (json_whole_number(item, 0, UINT32_MAX - 1, &id))
            one.id = (id_t)id;
        else if (!cJSON_IsString(item))
            return refuse(reading, item, "\"%s\" takes names and numeric ids", node->string);
        else if (users && text_equal(item->valuestring, "*"))
            one.grantee = GRANTEE_EVERYONE;
        else if (users ? !identity_find_user(item->valuestring, &one.id, NULL)
                       : !identity_find_group(item->valuestring, &one.id))
            return refuse(reading, item, "there is no %s \"%s\"", users ? "user" : "group",
                          item->valuestring);
        if (!add_grant(reading->out, one, reading->error))
            return false;
    }
    return true;
}

static bool read_rule(struct reading *reading, const cJSON *rule, enum right right)
{
    struct grant grant = {.right = right, .devices = UINT64_MAX};
    bool per_device = right == RIGHT_PROFILE || right == RIGHT_SAMPLE_DEVICE;

    if (!check_object(reading, rule, "a rule"))
        return false;
    const cJSON *devices = per_device ? cJSON_GetObjectItemCaseSensitive(rule, "devices") : NULL;
    if (devices && !read_devices(reading, devices, &grant.devices))
        return false;
    if (cJSON_GetArraySize(rule) == (devices != NULL))
        return refuse(reading, rule, "a rule needs \"users\" or \"groups\"");
    for (const cJSON *member = rule->child; member; member = member->next) {
        if (member == devices)
            continue;
        if (!text_equal(member->string, "users") && !text_equal(member->string, "groups"))
            return refuse(reading, member, "a rule of \"%s\" has no key \"%s\"", right_keys[right],
                          member->string);
        grant.grantee = text_equal(member->string, "users") ? GRANTEE_USER : GRANTEE_GROUP;
        if (!read_grantees(reading, member, grant))
            return false;
    }
    return true;
}

static bool read_rules(struct reading *reading, const cJSON *node, enum right right)
{
    if (!cJSON_IsArray(node))
        return refuse(reading, node, "\"%s\" must be a list of rules, in brackets", node->string);
    for (const cJSON *rule = node->child; rule; rule = rule->next) {
        if (!read_rule(reading, rule, right))
            return false;
    }
    return true;
}

static bool read_task_channels(struct reading *reading, const cJSON *node)
{
    for (size_t i = 0; cJSON_IsString(node) && i < COUNT_OF(task_channel_names); i++) {
        if (text_equal(node->valuestring, task_channel_names[i])) {
            reading->out->task_channels = (enum task_channels)i;
            return true;
        }
    }
    return refuse(reading, node, "\"task_channels\" must be \"auto\", \"daemon\" or \"process\"");
}

static bool read_member(struct reading *reading, const cJSON *member)
{
    const char *key = member->string;
    uint64_t format;

    for (enum right right = 0; right < RIGHT_COUNT; right++) {
        if (text_equal(key, right_keys[right]))
            return read_rules(reading, member, right);
    }
    if (text_equal(key, "format"))
        return json_whole_number(member, CONFIG_FORMAT, CONFIG_FORMAT, &format) ||
               refuse(reading, member, "this profd reads \"format\" %d only", CONFIG_FORMAT);
    if (text_equal(key, "user"))
        return read_name(reading, member, reading->out->user);
    if (text_equal(key, "driver_group"))
        return read_name(reading, member, reading->out->driver_group);
    if (text_equal(key, "task_channels"))
        return read_task_channels(reading, member);
    if (text_equal(key, "longest_job_seconds"))
        return read_number(reading, member, 0, UINT32_MAX, &reading->out->longest_job_seconds);
    if (text_equal(key, "limits"))
        return read_limits(reading, member);
    return refuse(reading, member, "there is no setting \"%s\"", key);
}

static bool parse(const char *text, size_t size, const char *name, struct config *out,
                  struct error *error)
{
    *out = (struct config){.longest_job_seconds = DEFAULT_LONGEST_JOB_SECONDS};
    for (size_t i = 0; i < COUNT_OF(limit_rows); i++)
        *(uint64_t *)((char *)&out->limits + limit_rows[i].field) = limit_rows[i].fallback;

    cJSON *root = json_read_text(text, size, name, error);
    struct reading reading = {text, size, name, root, out, error};
    bool good = root && check_object(&reading, root, "the file");

    for (const cJSON *member = good ? root->child : NULL; good && member; member = member->next)
        good = read_member(&reading, member);
    if (good && !cJSON_GetObjectItemCaseSensitive(root, right_keys[RIGHT_PROFILE]))
        good =
            add_grant(out, (struct grant){RIGHT_PROFILE, GRANTEE_EVERYONE, 0, UINT64_MAX}, error);
    cJSON_Delete(root);
    return good;
}

bool config_defaults(struct config *out, struct error *error)
{
    return parse("{}", strlen("{}"), "the defaults", out, error);
}

bool config_read(const struct config_source *source, struct config *out, struct error *error)
{
    size_t size;

    if (!source->path) {
        bool made = config_defaults(out, error);

        out->longest_job_seconds = 0; /* a private profd keeps nobody waiting */
        return made;
    }
    *out = (struct config){0};
    char *text = io_read_file(AT_FDCWD, source->path, JSON_MAX_BYTES, &size, error);
    bool good =
        text ? parse(text, size, source->path, out, error)
             : source->optional && error->code == ERROR_NOT_FOUND && config_defaults(out, error);
    free(text);
    return good;
}

void config_release(struct config *settings)
{
    free(settings->grants);
    *settings = (struct config){0};
}
