#include "client/parse/parsed.h"

bool parsed_read(struct parsed *parsed, const char *path, struct error *error)
{
    *parsed = (struct parsed){.capture = capture_open(path, error)};
    if (!parsed->capture)
        return false;
    capture_parse(parsed->capture);
    system_parse(&parsed->system, parsed->capture);
    framework_parse(&parsed->framework, parsed->capture);
    usage_parse(&parsed->usage, parsed->capture);
    capture_finish(parsed->capture);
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
