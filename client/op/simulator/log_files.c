#include "client/op/simulator/log_files.h"

#include "client/base/sort.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    MAX_NUMBER_DIGITS = 6
};

static const struct {
    const char *name;
    enum log_kind kind;
} log_names[] = {
    {"instr_popped_log", LOG_STARTS}, {"instr_log", LOG_ENDS},    {"ifu.icache_log", LOG_ICACHE},
    {"icache_log", LOG_ICACHE},       {"mte_log", LOG_TRANSFERS},
};

static const char *const unit_names[] = {[UNIT_CUBE] = ".cubecore", [UNIT_VECTOR] = ".veccore"};

DEFINE_SORT(sort_cores, struct core_files, core_id_compare(a->id, b->id) < 0)
DEFINE_SORT(sort_parts, struct log_part, a->age > b->age)

static bool take_text(const char **at, const char *text)
{
    bool there = text_starts_with(*at, text);

    *at += there ? strlen(text) : 0;
    return there;
}

static bool take_numbered(const char **at, const char *text, uint32_t *number)
{
    const char *digits = *at;
    size_t count = take_text(&digits, text) ? strspn(digits, "0123456789") : 0;

    if (!count || count > MAX_NUMBER_DIGITS)
        return false;
    *number = (uint32_t)strtoul(digits, NULL, 10);
    *at = digits + count;
    return true;
}

const char *core_id_parse(const char *text, struct core_id *id)
{
    *id = (struct core_id){0};
    if (!take_numbered(&text, "core", &id->number))
        return NULL;
    for (enum core_unit unit = UNIT_CUBE; unit <= UNIT_VECTOR && !id->unit; unit++)
        if (take_numbered(&text, unit_names[unit], &id->sub))
            id->unit = unit;
    return text;
}

void core_id_format(struct core_id id, char name[CORE_NAME_SIZE])
{
    if (id.unit == UNIT_WHOLE)
        snprintf(name, CORE_NAME_SIZE, "core%u", id.number);
    else
        snprintf(name, CORE_NAME_SIZE, "core%u%s%u", id.number, unit_names[id.unit], id.sub);
}

int core_id_compare(struct core_id a, struct core_id b)
{
    if (a.number != b.number)
        return a.number < b.number ? -1 : 1;
    if (a.unit != b.unit)
        return a.unit < b.unit ? -1 : 1;
    return (a.sub > b.sub) - (a.sub < b.sub);
}

const char *log_kind_name(enum log_kind kind)
{
    size_t row = 0;

    while (log_names[row].kind != kind)
        row++;
    return log_names[row].name;
}

/* A part's number stands before the suffix or after it. */
static bool parse_name(const char *name, struct core_id *id, enum log_kind *kind, uint32_t *age)
{
    const char *at = core_id_parse(name, id);

    if (!at || !(take_text(&at, ".") || take_text(&at, "_")))
        return false;
    for (size_t row = 0; row < COUNT_OF(log_names); row++) {
        if (!take_text(&at, log_names[row].name))
            continue;
        *kind = log_names[row].kind;
        *age = 0;
        take_numbered(&at, ".", age);
        if (!take_text(&at, ".dump") && !take_text(&at, ".log"))
            return false;
        take_numbered(&at, ".", age);
        return !*at;
    }
    return false;
}

bool log_files_is_parsed(const char *name)
{
    struct core_id id;
    enum log_kind kind;
    uint32_t age;

    return parse_name(name, &id, &kind, &age);
}

static struct core_files *core_with_id(struct core_files_list *cores, struct core_id id)
{
    array_each (core, cores)
        if (core_id_compare(core->id, id) == 0)
            return core;

    struct core_files *added = array_push(cores);

    *added = (struct core_files){.id = id};
    return added;
}

bool log_files_list(const char *directory, struct core_files_list *cores, struct error *error)
{
    DIR *listing = opendir(directory);

    *cores = (struct core_files_list){0};
    if (!listing)
        return error_errno(error, "Cannot read the directory %s", directory);
    for (struct dirent *entry; (entry = readdir(listing));) {
        struct core_id id;
        enum log_kind kind;
        uint32_t age;
        struct stat status = {0};

        if (!parse_name(entry->d_name, &id, &kind, &age))
            continue;
        /* One that cannot be examined is listed, so that reading it names the cause. */
        if (fstatat(dirfd(listing), entry->d_name, &status, 0) == 0 &&
            (!S_ISREG(status.st_mode) || !status.st_size))
            continue;

        struct core_files *core = core_with_id(cores, id);
        struct log *log = &core->logs[kind];

        core->bytes += (uint64_t)status.st_size;
        *array_push(log) = (struct log_part){xasprintf("%s/%s", directory, entry->d_name), age};
        sort_parts(log->items, log->count);
    }
    closedir(listing);
    sort_cores(cores->items, cores->count);
    return true;
}

void log_files_free(struct core_files_list *cores)
{
    array_each (core, cores) {
        for (enum log_kind kind = 0; kind < LOG_KINDS; kind++) {
            array_each (part, &core->logs[kind])
                free(part->path);
            array_free(&core->logs[kind]);
        }
    }
    array_free(cores);
}
