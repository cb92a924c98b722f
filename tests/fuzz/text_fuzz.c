/* The readers of JSON and of --time-range, and the JSON writer, whose text must read back. */
#include "tests/fuzz/fuzz.h"

#include "client/base/array.h"
#include "client/export/request.h"
#include "common/json_read.h"
#include "common/json_writer.h"
#include "common/xalloc.h"

#include <stdlib.h>

static void check_round_trip(const char *text, size_t size)
{
    struct byte_list written = {0};
    struct out_buffer out;
    struct error error;

    out_init(&out, bytes_drain, &written);
    json_write_string(&out, text, size);
    out_finish(&out);

    cJSON *read = json_read_text(written.items, written.count, "written", &error);

    if (!cJSON_IsString(read))
        abort();
    cJSON_Delete(read);
    array_free(&written);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = xstrndup((const char *)data, size);
    struct export_request request = {0};
    struct error error;

    check_round_trip(text, strlen(text));
    cJSON_Delete(json_read_text((const char *)data, size, "input", &error));
    if (request_set_time_range(&request, text, &error))
        free(request_part_name(&request));
    free(text);
    return 0;
}
