/*
 * Puts the input in the place of one file of a sound capture, so that it reaches one decoder or the
 * metadata reader, and runs the joins, every writer and the analyses on the result.
 */
#include "tests/fuzz/fuzz.h"

#include "client/analyze/advice.h"
#include "client/analyze/communication_files.h"
#include "client/analyze/comparison.h"
#include "client/export/export.h"
#include "client/export/outputs.h"
#include "client/export/verdict.h"
#include "client/parse/parsed.h"
#include "client/report/report.h"
#include "common/io.h"

#include <fcntl.h>
#include <stdlib.h>

static void write_results(struct parsed *parsed, unsigned kinds)
{
    const struct export_request request = {.kinds = kinds, .write_report = report_of_export};
    struct export export;
    struct stage stage;
    struct verdict verdict;

    stage_init(&stage, parsed->capture->path);
    verdict_make(&verdict, parsed->capture, &stage);
    if (!export_choose(&export, parsed, &request, &verdict, &(struct error){0}))
        abort();
    outputs_write(&export, &stage, &(struct progress){.running = false});
    if (kinds & 1U << OUTPUT_DATABASE)
        communication_write_files(parsed->capture,
                                  &(struct analysis_request){true, true, true, false}, &stage);
    /* No input may make a writer fail, or SQLite refuse the pages that we wrote. */
    if (stage.error)
        abort();
    verdict_free(&verdict);
    stage_free(&stage);
}

static void analyse(const struct parsed *parsed, enum group_key key)
{
    struct advice advice = advice_of(parsed);
    struct group_list groups = groups_of(parsed, key);
    struct comparison comparison = comparison_make(&groups, &groups);

    /* No capture differs from itself. */
    if (comparison.changed)
        abort();
    comparison_free(&comparison);
    groups_free(&groups);
    advice_free(&advice);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    struct parsed parsed;
    unsigned sum = 0;

    if (!io_replace_file(AT_FDCWD, fuzz_setting("FUZZ_FILE"), data, size, &error))
        abort();
    if (!parsed_read(&parsed, fuzz_setting("FUZZ_CAPTURE"), &error))
        return 0;
    /* One kind of output for each input keeps the runs short. */
    for (size_t i = 0; i < size; i++)
        sum += data[i];
    write_results(&parsed, 1U << sum % OUTPUT_KINDS);
    analyse(&parsed, sum % (GROUP_MODEL + 1));
    parsed_free(&parsed);
    return 0;
}
