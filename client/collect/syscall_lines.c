#include "client/collect/syscall_lines.h"

#include "common/clock.h"
#include "common/number_text.h"
#include "common/out_buffer.h"

#include <sys/syscall.h>

enum {
    LINE_ROOM = 256
};

static const char *const names[] = {
#define SYSCALL(name) [__NR_##name] = #name,
#include "syscall_list.h"
#undef SYSCALL
};

static char *put_milliseconds(char *at, uint64_t ns)
{
    char *point = put_uint(at, ns / NS_PER_MS);
    char *end = put_uint(point, NS_PER_MS + ns % NS_PER_MS); /* its leading 1 keeps the zeros */

    *point = '.';
    return end;
}

static void add_line(struct byte_list *text, const struct syscall_event *entry, int64_t end)
{
    const char *name = (size_t)entry->number < COUNT_OF(names) ? names[entry->number] : NULL;
    char *at = array_extend(text, LINE_ROOM);

    at = put_literal(put_milliseconds(at, entry->time), " (");
    at = put_literal(put_milliseconds(at, (uint64_t)end - entry->time), " ms): -/");
    at = put_literal(put_uint(at, entry->thread), " ");
    at = name ? put_literal(at, name)
              : put_uint(put_literal(at, "syscall_"), (uint16_t)entry->number);
    text->count = (size_t)(put_literal(at, "()\n") - text->items);
}

uint64_t syscall_lines_add(struct syscall_lines *lines, struct cursor events)
{
    uint64_t added = 0;

    for (struct syscall_event event; cursor_read(&events, &event, sizeof(event));) {
        if (event.kind == SYSCALL_GAP) {
            array_each (latest, &lines->latest)
                latest->kind = SYSCALL_GAP;
            continue;
        }

        struct syscall_event *latest =
            map_item(&lines->rows, event.thread, &lines->latest, .kind = SYSCALL_GAP);

        /* rt_sigreturn returns under no number. */
        if (event.kind == SYSCALL_RETURN && latest->kind == SYSCALL_ENTRY &&
            (event.number == latest->number || event.number < 0)) {
            add_line(&lines->text, latest, event.time);
            added++;
        }
        *latest = event;
    }
    return added;
}

void syscall_lines_free(struct syscall_lines *lines)
{
    array_free(&lines->text);
    map_free(&lines->rows);
    array_free(&lines->latest);
}
