#include "client/op/board/summary.h"

#include "client/op/board/advice.h"
#include "client/op/board/bottleneck.h"
#include "client/op/board/views.h"
#include "common/log.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void add_field(struct text_list *fields, const char *name, const char *value)
{
    text_list_format(fields, "%s", name);
    text_list_format(fields, "%s", value);
}

void board_basic_fields(const struct board_kernel *kernel, struct text_list *fields)
{
    double vector_rows = (double)board_count_cores(kernel, CORE_VECTOR);
    char number[BOARD_NUMBER_SIZE];

    add_field(fields, "Op Name", kernel->name);
    add_field(fields, "Op Type", board_type_name(kernel->type));
    board_format_number(number, kernel->duration, false);
    add_field(fields, "Task Duration(us)", number);
    add_field(fields, "Block Dim", kernel->block_dim);
    board_format_number(number, kernel->type == BOARD_TYPE_MIX ? vector_rows : NAN, true);
    if (kernel->soc.family != OP_FAMILY_310P)
        add_field(fields, "Mix Block Dim", number);
    add_field(fields, "Device Id", kernel->device);
    add_field(fields, "Pid", kernel->pid);
    add_field(fields, "Current Freq", kernel->current_frequency);
    add_field(fields, "Rated Freq", kernel->rated_frequency);
    if (kernel->collection.simulated)
        add_field(fields, BOARD_SOURCE_COLUMN, BOARD_SOURCE_SIMULATED);
}

/* Frees the lines. A report without any is left out. */
static void print_report(const char *title, struct text_list *lines)
{
    if (!lines->count)
        return;
    log_info("%s:", title);
    putchar('\n');
    array_each (line, lines) {
        size_t size = sizeof("\\xNN") * (strlen(*line) + 1);
        char *shown = xmalloc(size);

        text_printable(shown, size, *line);
        printf("\t%s\n", shown);
        free(shown);
    }
    putchar('\n');
    fflush(stdout);
    text_list_free(lines);
}

static void print_findings(const char *title, const struct text_list *findings)
{
    struct text_list lines = {0};

    for (size_t i = 0; i < findings->count; i++)
        text_list_format(&lines, "%zu) %s.", i + 1, findings->items[i]);
    print_report(title, &lines);
}

static void print_occupancy(const struct board_kernel *kernel)
{
    struct text_list findings = {0}, lines = {0};

    board_advise_occupancy(kernel, &findings);
    print_findings("Occupancy Summary Report", &findings);
    if (!findings.count)
        text_list_format(&lines, "The load is even: the cores are within %d%% of each other%s.",
                         BOARD_SPREAD_PERCENT,
                         kernel->collection.simulated ? " in time and traffic" : "");
    print_report("Occupancy Summary Report", &lines);
    text_list_free(&findings);
}

void board_print_summary(const struct board_kernel *kernel, const struct text_list *hottest)
{
    struct text_list texts = {0}, lines = {0};

    if (op_metrics_have(kernel->metrics, OP_METRIC_OCCUPANCY) && board_has_occupancy(kernel))
        print_occupancy(kernel);
    if (op_metrics_have(kernel->metrics, OP_METRIC_ROOFLINE))
        board_explain_bottleneck(kernel, &lines);
    print_report("RoofLine Summary Report", &lines);
    print_findings("Source Summary Report", hottest);
    board_advise_kernel(kernel, &texts);
    print_findings("Performance Summary Report", &texts);
    text_list_free(&texts);
    board_basic_fields(kernel, &texts);
    for (size_t i = 0; i < texts.count; i += 2)
        text_list_format(&lines, "%s: %s", texts.items[i], texts.items[i + 1]);
    print_report("Operator Basic Information", &lines);
    text_list_free(&texts);
}
