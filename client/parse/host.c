#include "client/parse/host.h"

#include "client/parse/stages.h"

static const struct finding_kind unknown_names = {
    "missing_name", "names", "shown as numbers, since no dictionary has them", true};

void parse_host(struct capture *capture)
{
    struct host_parser parser = {.capture = capture};

    dictionary_read(&capture->dictionary, &capture->host, &capture->strings);
    host_read_apis(&parser);
    host_read_notes(&parser);
    host_read_graphs(&parser);
    host_make_launches(&parser);
    host_finish_apis(&parser);
    stream_report(&capture->host, "additional.hash_dic and type_info_dic", &unknown_names,
                  capture->dictionary.unknown);

    pool_free(&parser.facts);
    pool_free(&parser.recipes);
    array_free(&parser.recipe_words);
    array_free(&parser.notes);
    array_free(&parser.copy_requests);
    array_free(&parser.stream_captures);
    map_free(&parser.captured_operators);
}
