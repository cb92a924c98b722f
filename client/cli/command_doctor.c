#include "client/cli/commands.h"
#include "client/cli/doctor.h"
#include "client/cli/inquiry.h"
#include "client/cli/table.h"

#include <stdlib.h>

static const char *const health_names[] = {"ok", "warning", "failed"};

static void print_text(const struct diagnoses *found)
{
    static const char *const headings[] = {"Check", "Result", "Detail", NULL};
    struct table table;

    table_begin(&table, headings);
    array_each (diagnosis, found) {
        table_add(&table, "%s", diagnosis->check);
        table_add(&table, "%s", health_names[diagnosis->health]);
        table_add(&table, "%s", diagnosis->detail);
        if (!diagnosis->cure)
            continue;
        table_add(&table, " ");
        table_add(&table, " ");
        table_add(&table, "Cure: %s", diagnosis->cure);
    }
    table_end(&table);
}

static void print_json(const struct diagnoses *found)
{
    struct document document;
    struct json_writer *json = document_begin(&document, true);

    json_open(json, "checks", '[');
    array_each (diagnosis, found) {
        json_open(json, NULL, '{');
        json_put_string(json, "name", diagnosis->check);
        json_put_string(json, "result", health_names[diagnosis->health]);
        json_put_string(json, "detail", diagnosis->detail);
        if (diagnosis->cure)
            json_put_string(json, "cure", diagnosis->cure);
        json_close(json, '}');
    }
    json_close(json, ']');
    command_print(&document);
}

int command_doctor(const struct options *options)
{
    struct diagnoses found = {0};
    struct error error;
    int status = 0;

    if (!inquiry_check_no_words(options, &error))
        return command_fail(options, &error);
    doctor_examine(options->socket, &found);
    (options->json ? print_json : print_text)(&found);
    array_each (diagnosis, &found) {
        if (diagnosis->health == HEALTH_FAILED)
            status = EXIT_OTHER;
        free(diagnosis->detail);
    }
    array_free(&found);
    return status;
}
