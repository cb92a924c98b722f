#include "client/op/addresses.h"

#include <inttypes.h>
#include <stdio.h>

void address_put(struct json_writer *json, const char *key, uint64_t pc)
{
    char text[sizeof("0xffffffffffffffff")];

    snprintf(text, sizeof(text), "0x%08" PRIx64, pc);
    json_put_string(json, key, text);
}

struct address_ranges address_ranges_begin(struct json_writer *json, const char *key)
{
    json_open(json, key, '[');
    return (struct address_ranges){.json = json};
}

static void end_run(const struct address_ranges *ranges)
{
    if (ranges->in_run) {
        address_put(ranges->json, NULL, ranges->last);
        json_close(ranges->json, ']');
    }
}

void address_ranges_add(struct address_ranges *ranges, uint64_t pc)
{
    if (!ranges->in_run || pc - ranges->last > INSTRUCTION_BYTES) {
        end_run(ranges);
        json_open(ranges->json, NULL, '[');
        address_put(ranges->json, NULL, pc);
    }
    ranges->in_run = true;
    ranges->last = pc;
}

void address_ranges_end(struct address_ranges *ranges)
{
    end_run(ranges);
    json_close(ranges->json, ']');
}
