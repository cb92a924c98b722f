#include "client/parse/host.h"

#include "client/parse/stages.h"

#include <inttypes.h>

string_id host_enum_name(struct host_parser *parser, enum ascend_enum which, uint32_t value)
{
    const char *name = ascend_enum_name(which, value);
    struct pool *strings = &parser->capture->strings;

    return name ? pool_add_cstr(strings, name) : pool_format(strings, "%" PRIu32, value);
}

void parse_host(struct capture *capture)
{
    struct host_parser parser = {.capture = capture};

    dictionary_read(&capture->dictionary, &capture->host, &capture->strings);
    host_read_apis(&parser);
    host_read_notes(&parser);
    host_read_graphs(&parser);
    host_make_launches(&parser);
    host_finish_apis(&parser);

    pool_free(&parser.facts);
    pool_free(&parser.recipes);
    array_free(&parser.recipe_words);
    array_free(&parser.notes);
    array_free(&parser.copy_requests);
    array_free(&parser.stream_captures);
    map_free(&parser.captured_operators);
}
