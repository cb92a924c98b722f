#include "client/export/publish.h"

#include "client/base/sort.h"
#include "common/io.h"
#include "common/json_read.h"
#include "common/json_writer.h"
#include "common/log.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define MANIFEST_STEM "exports"
#define MANIFEST_FORMAT 1
#define TEXT_DIRECTORY "mindstudio_profiler_output"
#define ANALYSIS_DIRECTORY "analyze"
#define ARCHIVE_DIRECTORY "archive"
/* Viewers look for results by name in every directory below the one they are given. */
#define ARCHIVE_SUFFIX ".old"
#define DIGITS "+([0-9])"

/* How the vendor's tool and ours name results. The first match counts. */
static const struct {
    const char *pattern;
    enum output_kind kind;
} result_names[] = {
    {"msprof_" DIGITS ".db", OUTPUT_DATABASE},
    {"@(msprof|msprof_tx|step_trace)?(_slice)+(_" DIGITS ").json", OUTPUT_TIMELINE},
    {"communication?(_matrix|_analyzer)?(_device_" DIGITS ").@(json|db)", OUTPUT_ANALYSIS},
    {"perfetto_" DIGITS ".json.gz", OUTPUT_PERFETTO},
    {"report_" DIGITS ".html", OUTPUT_REPORT},
    {"+([a-z0-9_])_20[0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9].@(csv|json)",
     OUTPUT_SUMMARY},
};

/* A result that was there before. */
struct result {
    char *name;
    char *path;
    enum output_kind kind;
    bool ours;
    bool goes;
};

struct site {
    char *directory;
    char *text_directory;
    cJSON *manifest;
    const char *part; /* of our results there */
    struct ARRAY_OF(struct result) results;
};

DEFINE_SORT(sort_names, const char *, strcmp(*a, *b) < 0)

static bool is_listed(const cJSON *manifest, const char *name)
{
    const cJSON *file;

    cJSON_ArrayForEach (file, cJSON_GetObjectItemCaseSensitive(manifest, "files")) {
        if (cJSON_IsString(file) && text_equal(file->valuestring, name))
            return true;
    }
    return false;
}

static enum output_kind kind_of(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(result_names); i++) {
        if (fnmatch(result_names[i].pattern, name, FNM_EXTMATCH) == 0)
            return result_names[i].kind;
    }
    return OUTPUT_UNDATED;
}

static const char *directory_for(const struct site *site, enum output_kind kind)
{
    return kind == OUTPUT_DATABASE || kind == OUTPUT_ANALYSIS ? site->directory
                                                              : site->text_directory;
}

static void find_results(struct site *site, const char *directory)
{
    DIR *listing = opendir(directory);

    if (!listing)
        return;
    for (struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        enum output_kind kind = kind_of(name);

        if (kind == OUTPUT_UNDATED || directory_for(site, kind) != directory)
            continue;
        *array_push(&site->results) =
            (struct result){xstrdup(name), xasprintf("%s/%s", directory, name), kind,
                            is_listed(site->manifest, name), false};
    }
    closedir(listing);
}

/* Takes `directory`. Without a readable manifest every result counts as another tool's, and is
 * kept. */
static void site_open(struct site *site, char *directory)
{
    char *path = xasprintf("%s/" MANIFEST_STEM ".json", directory);
    struct error ignored;

    *site = (struct site){.directory = directory,
                          .text_directory = xasprintf("%s/" TEXT_DIRECTORY, directory),
                          .manifest = json_read_file(AT_FDCWD, path, &ignored)};
    site->part = json_member_text(site->manifest, "part");
    find_results(site, site->directory);
    find_results(site, site->text_directory);
    free(path);
}

static void site_close(struct site *site)
{
    array_each (old, &site->results) {
        free(old->name);
        free(old->path);
    }
    array_free(&site->results);
    cJSON_Delete(site->manifest);
    free(site->text_directory);
    free(site->directory);
}

static bool holds_whole_export(const struct site *site)
{
    array_each (old, &site->results) {
        if (!old->ours || !*site->part)
            return true;
    }
    return false;
}

static bool is_result(const struct staged_file *file)
{
    return file->kind != OUTPUT_UNDATED;
}

static bool is_staged(const struct stage *stage, const char *name)
{
    for (const struct staged_file *file = stage->files; file; file = file->next) {
        if (is_result(file) && text_equal(file->name, name))
            return true;
    }
    return false;
}

/* Lists the staged files and our earlier ones; with `final`, only those that stay. */
static struct staged_file *stage_manifest(struct stage *stage, const struct site *site,
                                          const char *part, bool final)
{
    struct staged_file *manifest = stage_create(stage, OUTPUT_UNDATED, MANIFEST_STEM, ".json");
    struct out_buffer out;
    struct json_writer json = {.out = &out, .indented = true};
    struct ARRAY_OF(const char *) names = {0};

    for (const struct staged_file *file = stage->files; file; file = file->next) {
        if (is_result(file))
            *array_push(&names) = file->name;
    }
    array_each (old, &site->results) {
        if (old->ours && !(final && old->goes))
            *array_push(&names) = old->name;
    }
    sort_names(names.items, names.count);
    out_init(&out, staged_file_append, manifest);
    json_open(&json, NULL, '{');
    json_put_int(&json, "format", MANIFEST_FORMAT);
    json_put_string(&json, "part", part);
    json_open(&json, "files", '[');
    array_each (name, &names)
        json_put_string(&json, NULL, *name);
    json_close(&json, ']');
    json_close(&json, '}');
    out_finish(&out);
    array_free(&names);
    staged_file_link(manifest);
    return manifest;
}

static bool make_directory(const char *path, struct error *error)
{
    struct stat status;

    if (mkdir(path, IO_DIRECTORY_MODE) == 0)
        return true;
    if (errno == EEXIST && stat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
        access(path, W_OK | X_OK) == 0)
        return true;
    return error_errno(error, "Cannot write results into %s", path);
}

/* A new directory each time, so that no archived file is ever replaced. */
static char *make_archive(const struct site *site, const char *stamp, struct error *error)
{
    char *parent = xasprintf("%s/" ARCHIVE_DIRECTORY, site->directory);
    char *path = NULL;
    bool usable = make_directory(parent, error);

    for (unsigned attempt = 0; usable; attempt++) {
        path = attempt ? xasprintf("%s/%s_%u", parent, stamp, attempt)
                       : xasprintf("%s/%s", parent, stamp);
        if (mkdir(path, IO_DIRECTORY_MODE) == 0)
            break;
        usable = errno == EEXIST || error_errno(error, "Cannot make %s", path);
        free(path);
        path = NULL;
    }
    free(parent);
    return path;
}

static bool archive_foreign(const struct site *site, const char *stamp, char **archive,
                            struct error *error)
{
    array_each (old, &site->results) {
        if (old->ours || !old->goes)
            continue;
        if (!*archive && !(*archive = make_archive(site, stamp, error)))
            return false;

        char *path = xasprintf("%s/%s" ARCHIVE_SUFFIX, *archive, old->name);
        bool moved = rename(old->path, path) == 0 ||
                     error_errno(error, "Cannot move %s to %s", old->path, *archive);

        free(path);
        if (!moved)
            return false;
    }
    return true;
}

static bool delete_ours(const struct site *site, const struct stage *stage, struct error *error)
{
    array_each (old, &site->results) {
        if (old->ours && old->goes && !is_staged(stage, old->name) && unlink(old->path) != 0 &&
            errno != ENOENT)
            return error_errno(error, "Cannot remove the earlier result %s", old->path);
    }
    return true;
}

static bool publish_at(struct site *site, struct stage *stage, unsigned kinds, const char *part,
                       char **archive, struct error *error)
{
    bool other_part = !text_equal(site->part, part);

    array_each (old, &site->results)
        old->goes =
            kinds & 1U << old->kind || (old->ours && other_part) || is_staged(stage, old->name);

    /* Everything that takes space comes first. The interim list covers a kill between the renames.
     */
    struct staged_file *interim = stage_manifest(stage, site, part, false);
    struct staged_file *final = stage_manifest(stage, site, part, true);

    for (struct staged_file *file = stage->files; file; file = file->next) {
        if (is_result(file))
            staged_file_link(file);
    }
    if (!stage_check(stage, error) || !make_directory(site->directory, error))
        return false;
    if (kinds & ~(1U << OUTPUT_DATABASE) && !make_directory(site->text_directory, error))
        return false;
    if (!archive_foreign(site, stage->stamp, archive, error))
        return false;
    staged_file_publish(interim, site->directory);
    for (struct staged_file *file = stage->files; file; file = file->next) {
        if (is_result(file))
            staged_file_publish(file, directory_for(site, file->kind));
    }
    if (!stage_check(stage, error) || !delete_ours(site, stage, error))
        return false;
    staged_file_publish(final, site->directory);
    return stage_check(stage, error);
}

/* Closes the site. */
static bool publish_and_tell(struct site *site, struct stage *stage, unsigned kinds,
                             const char *part, struct error *error)
{
    char *archive = NULL;
    bool done = publish_at(site, stage, kinds, part, &archive, error);

    if (archive)
        log_info("Earlier results of another tool were moved to %s.", archive);
    if (done && *part && !text_equal(site->directory, stage->directory))
        log_info("The full export stays as it is. This part is in %s.", site->directory);
    for (const struct staged_file *file = stage->files; done && file; file = file->next) {
        if (file->kind == OUTPUT_REPORT)
            log_info("The report is in %s/%s", site->text_directory, file->name);
    }
    free(archive);
    site_close(site);
    return done;
}

bool publish(struct stage *stage, unsigned kinds, const char *part, struct error *error)
{
    struct site site;

    site_open(&site, xstrdup(stage->directory));
    if (*part && holds_whole_export(&site)) {
        site_close(&site);
        site_open(&site, xasprintf("%s/%s", stage->directory, part));
    }
    return publish_and_tell(&site, stage, kinds, part, error);
}

bool publish_analysis(struct stage *stage, struct error *error)
{
    struct site site;

    site_open(&site, xasprintf("%s/" ANALYSIS_DIRECTORY, stage->directory));
    return publish_and_tell(&site, stage, 0, "", error);
}
