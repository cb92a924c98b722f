#include "client/op/simulator/settings.h"

#include "common/io.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>

#define MAX_SETTINGS_BYTES (16 * MIB)
#define TRANSFER_LOG "mte_log"

struct change {
    const char *key;
    const char *from;
    const char *to;
};

static const struct change parallel[] = {
    {"parsim", "0", "1"}, {"parsim_thd_limit", "0", "24"}, {0}};
static const struct change cache[] = {{"cache_enable", "0", "1"}, {0}};
static const struct change flushing[] = {{"flush_level", "3", "2"}, {0}};

/* Releases differ in which of these they have. */
static const struct settings_file {
    enum simulated_family family;
    const char *name;
    const struct change *changes;
    const char *included; /* a file that has to lie beside it */
} settings_files[] = {
    {SIMULATED_A2, "Ascend910_93_model.toml", parallel, NULL},
    {SIMULATED_A2, "config_stars.json", parallel, NULL},
    {SIMULATED_A2, "pem_config_cloud.toml", cache, NULL},
    {SIMULATED_A2, "config.json", cache, NULL},
    {SIMULATED_310P, "davinci_vec_core.spec", flushing, "common.spec"},
    {SIMULATED_310P, "davinci_mini.spec", flushing, "common.spec"},
    {SIMULATED_310P, "config.json", flushing, NULL},
    {SIMULATED_950, "config.json", flushing, NULL},
};

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

/* Frees `text`. */
static char *splice_text(char *text, size_t at, size_t length, const char *inserted)
{
    char *spliced = xasprintf("%.*s%s%s", (int)at, text, inserted, text + at + length);

    free(text);
    return spliced;
}

/* TOML, JSON and the specs all have the key, then = or :, then the value, with or without quotes.
 */
static char *apply(char *text, const struct change *change)
{
    size_t at = 0;

    for (const char *key; (key = strstr(text + at, change->key));) {
        const char *after = key + strlen(change->key);
        const char *value = after + strspn(after, "\" \t=:");

        at = (size_t)(value - text);
        if (value > after && (key == text || !is_word_character(key[-1])) &&
            text_starts_with(value, change->from) &&
            !is_word_character(value[strlen(change->from)]))
            text = splice_text(text, at, strlen(change->from), change->to);
    }
    return text;
}

static char *enable_transfer_log(char *text)
{
    const char *section = strstr(text, "[LOG]");
    const char *key = section ? strstr(section, "enable_list") : NULL;
    const char *list = key ? strchr(key, '[') : NULL;

    if (!list || memmem(list, strcspn(list, "]"), TRANSFER_LOG, strlen(TRANSFER_LOG)))
        return text;
    return splice_text(text, (size_t)(list + 1 - text), 0, " \"" TRANSFER_LOG "\",");
}

/* NULL with ERROR_NOT_FOUND if this release has no such file. */
static char *read_original(const struct installation *installation, const char *name,
                           struct error *error)
{
    char *path = xasprintf("%s/%s", installation->directory, name);
    char *text = io_read_file(AT_FDCWD, path, MAX_SETTINGS_BYTES, NULL, error);

    free(path);
    return text;
}

static bool write_copy(const char *directory, const char *name, const char *text,
                       struct error *error)
{
    char *path = xasprintf("%s/%s", directory, name);
    bool written = io_replace_file(AT_FDCWD, path, text, strlen(text), error);

    free(path);
    return written;
}

static bool copy_included(const struct installation *installation, const char *name,
                          const char *directory, struct error *error)
{
    char *text = read_original(installation, name, error);
    bool copied = text ? write_copy(directory, name, text, error) : error->code == ERROR_NOT_FOUND;

    free(text);
    return copied;
}

static char *edit(const char *original, const struct settings_file *file, bool log_transfers)
{
    char *text = xstrdup(original);

    for (const struct change *change = file->changes; change->key; change++)
        text = apply(text, change);
    return log_transfers ? enable_transfer_log(text) : text;
}

bool simulator_settings_write(const struct installation *installation, bool log_transfers,
                              const char *directory, bool *written, struct error *error)
{
    bool fine = true;

    *written = false;
    for (size_t row = 0; fine && row < COUNT_OF(settings_files); row++) {
        const struct settings_file *file = &settings_files[row];

        if (file->family != installation->soc.family)
            continue;

        char *original = read_original(installation, file->name, error);
        char *text = original ? edit(original, file, log_transfers) : NULL;

        if (!original) {
            fine = error->code == ERROR_NOT_FOUND;
        } else if (!text_equal(text, original)) {
            fine =
                write_copy(directory, file->name, text, error) &&
                (!file->included || copy_included(installation, file->included, directory, error));
            *written = true;
        }
        free(text);
        free(original);
    }
    return fine;
}
