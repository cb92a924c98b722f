#include "client/base/folders.h"
#include "client/op/run/dumps.h"
#include "client/op/run/host.h"
#include "client/op/run/selection.h"
#include "common/log.h"
#include "common/text.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool is_chosen(const char *names, const char *name)
{
    struct selection selection = {.names = names, .count = 1};
    bool chosen = selection_choose(&selection, &(struct selection_counts){0}, name, true);

    selection_free(&selection);
    return chosen;
}

START_TEST(a_mangled_kernel_answers_to_both_its_names)
{
    ck_assert(is_chosen("add_c", "_Z10add_customPhS_"));
    ck_assert(is_chosen("*custom", "_Z10add_customPhS_"));
    ck_assert(is_chosen("_Z10add", "_Z10add_customPhS_"));
    ck_assert(!is_chosen("add_customP", "_Z10add_customPhS_"));
    ck_assert(!is_chosen("add", "_Z99add"));
}
END_TEST

START_TEST(any_name_gets_a_directory_of_its_own_inside_the_root)
{
    char root[] = "/tmp/msprof-dumps-XXXXXX";
    char long_name[1000] = "";
    const char *names[] = {"../up", "__/up", "", "device0", ".lifting", "dump", long_name};
    struct dumps dumps = {.root = mkdtemp(root)};
    struct error error;

    memset(long_name, 'x', sizeof(long_name) - 1);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        dumps_add(&dumps, 0, names[i], 1, &error)->is_measured = true;
    ck_assert(!dump_write(dumps.list.items, "../file", false, "", 0, &error));
    ck_assert_ptr_nonnull(dumps_add(&dumps, 1, "unmeasured", 1, &error));
    ck_assert(dumps_flatten(&dumps, &error));

    ck_assert_uint_eq(dumps.list.count, COUNT_OF(names));
    array_each (dump, &dumps.list) {
        ck_assert_int_eq(access(dump->path, W_OK), 0);
        ck_assert(text_starts_with(dump->path, root));
        ck_assert_str_eq(strchr(dump->path + sizeof(root), '/'), "/0/dump");
        for (const struct dump *other = dumps.list.items; other < dump; other++)
            ck_assert_str_ne(other->path, dump->path);
    }
    dumps_free(&dumps);
    folder_remove(root);
    ck_assert_int_ne(access(root, F_OK), 0);
}
END_TEST

START_TEST(each_distinct_failure_is_printed_once_however_many)
{
    enum {
        FAILURES = 300
    };
    struct op_host host = {.listener = -1};
    FILE *console = tmpfile();
    struct error error;
    int lines = 0;

    ck_assert_ptr_nonnull(console);
    log_redirect(fileno(console), "");
    for (int i = 0; i < 2 * FAILURES; i++) {
        error_format(&error, ERROR_DEVICE, "Kernel %d failed.", i % FAILURES);
        op_host_fail(&host, &error);
    }
    log_redirect(STDOUT_FILENO, "");
    ck_assert_int_eq(fseek(console, 0, SEEK_SET), 0);
    for (int letter; (letter = fgetc(console)) != EOF;)
        lines += letter == '\n';
    ck_assert_int_eq(lines, FAILURES);
    fclose(console);
    op_host_free(&host);
}
END_TEST

UNIT_SUITE(op_launches, a_mangled_kernel_answers_to_both_its_names,
           any_name_gets_a_directory_of_its_own_inside_the_root,
           each_distinct_failure_is_printed_once_however_many)
