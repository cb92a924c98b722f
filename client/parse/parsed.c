#include "client/parse/parsed.h"

#include "common/clock.h"

#include <stdlib.h>

static bool read_with(struct parsed *parsed, const char *path, const char *scratch,
                      struct error *error)
{
    *parsed = (struct parsed){.capture = capture_open(path, error), .kept = ALL_TIME};
    if (!parsed->capture)
        return false;
    parsed->capture->scratch = scratch;
    capture_parse(parsed->capture);
    system_parse(&parsed->system, parsed->capture);
    framework_parse(&parsed->framework, parsed->capture);
    usage_parse(&parsed->usage, parsed->capture);
    capture_finish(parsed->capture);
    return true;
}

bool parsed_read(struct parsed *parsed, const char *path, struct error *error)
{
    return read_with(parsed, path, NULL, error);
}

bool parsed_inspect(struct parsed *parsed, const char *path, struct error *error)
{
    const char *scratch = getenv("TMPDIR");

    /* /tmp is often memory itself. */
    return read_with(parsed, path, scratch && *scratch ? scratch : "/var/tmp", error);
}

bool parsed_restrict(struct parsed *parsed, int64_t from, int64_t to, struct error *error)
{
    const struct directory *main = capture_main_directory(parsed->capture);

    if (main->begin + from > main->end)
        return error_set(
            error, ERROR_INVALID,
            "Argument --time-range: %s lasts only %.6f s. Give a start that lies before that.",
            parsed->capture->path, (double)(main->end - main->begin) / NS_PER_S);
    parsed->kept = (struct interval){main->begin + from, main->begin + to};
    capture_restrict(parsed->capture, parsed->kept);
    system_restrict(&parsed->system, parsed->kept);
    usage_restrict(&parsed->usage, parsed->kept);
    return true;
}

bool parsed_select_iteration(struct parsed *parsed, uint32_t model, uint32_t number,
                             struct error *error)
{
    const struct iteration_choice *choice = &parsed->capture->iteration;

    if (!capture_select_iteration(parsed->capture, model, number, error))
        return false;
    parsed->kept = (struct interval){choice->prepared_from, choice->span.end};
    system_restrict(&parsed->system, choice->span);
    usage_restrict(&parsed->usage, choice->span);
    return true;
}

void parsed_free(struct parsed *parsed)
{
    usage_free(&parsed->usage);
    framework_free(&parsed->framework);
    system_free(&parsed->system);
    capture_close(parsed->capture);
    parsed->capture = NULL;
}
