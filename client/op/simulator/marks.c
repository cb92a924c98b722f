#include "client/op/simulator/marks.h"

#include "common/text.h"

#define OPENING "0x8000000"
#define CLOSING "0xc000000"
#define UNCLOSED UINT64_MAX

bool marks_register_in(const char *detail)
{
    return strstr(detail, "LPCNT") || strstr(detail, "SPR:COND,");
}

int marks_number_in(const char *detail, bool *opens)
{
    for (const char *at = detail; (at = strstr(at, "0x")); at++) {
        *opens = text_starts_with(at, OPENING);
        if (!*opens && !text_starts_with(at, CLOSING))
            continue;

        const char *digits = at + strlen(OPENING);

        if (strspn(digits, "0123456789abcdef") == 1 && *digits <= '9')
            return *digits - '0';
    }
    return -1;
}

void marks_take(struct marks *marks, struct execution line, int number, bool opens,
                struct log_damage *damage)
{
    struct mark_state *state = &marks->states[number];

    marks->moving = MARK_SETTLED;
    if (opens && state->depth++ == 0) {
        *state = (struct mark_state){.depth = 1, .range = marks->ranges.count};
        line.start = line.end;
        line.end = UNCLOSED;
        *array_push(&marks->ranges) = line;
        marks->moving = MARK_START_MOVES;
    } else if (opens || !state->depth) {
        state->nested = opens;
        damage->dropped_marks++;
    } else if (--state->depth == 0 && !state->nested) {
        marks->ranges.items[state->range].end = line.end;
        marks->ranges.items[state->range].closing_site = line.site;
        marks->moving = MARK_END_MOVES;
    }
    marks->moving_range = state->range;
}

void marks_follow(struct marks *marks, uint64_t tick, bool is_pipe_nop)
{
    struct execution *range = &marks->ranges.items[marks->moving_range];

    if (is_pipe_nop && marks->moving == MARK_END_MOVES) {
        range->end = tick;
        return;
    }
    if (is_pipe_nop)
        range->start = tick;
    marks->moving = MARK_SETTLED;
}

void marks_finish(struct marks *marks, struct core_run *run)
{
    array_each (range, &marks->ranges) {
        if (range->end != UNCLOSED && range->start <= range->end)
            *array_push(&run->executions) = *range;
        else
            run->damage.dropped_marks++;
    }
    array_free(&marks->ranges);
}
