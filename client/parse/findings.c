#include "client/parse/findings.h"

#include "client/base/sort.h"
#include "common/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#define SEPARATOR "; "
#define MORE "..."

DEFINE_SORT(sort_findings, struct finding, strcmp(a->kind->name, b->kind->name) < 0)

static bool has_place(const struct finding *finding, const char *place)
{
    for (const char *at = finding->places;; at += strlen(SEPARATOR)) {
        if (text_starts_with(at, place) &&
            (!at[strlen(place)] || text_starts_with(at + strlen(place), SEPARATOR)))
            return true;
        if (!(at = strstr(at, SEPARATOR)))
            return false;
    }
}

static void add_place(struct finding *finding, const char *place)
{
    size_t used = strlen(finding->places);
    size_t room = sizeof finding->places - used;

    if (has_place(finding, place) || text_ends_with(finding->places, MORE))
        return;
    if (strlen(place) + sizeof(SEPARATOR SEPARATOR MORE) > room)
        place = MORE;
    snprintf(finding->places + used, room, "%s%s", used ? SEPARATOR : "", place);
}

static struct finding *finding_of(struct findings *findings, const struct finding_kind *kind)
{
    array_each (finding, &findings->list)
        if (finding->kind == kind)
            return finding;
    struct finding *finding = array_push(&findings->list);
    *finding = (struct finding){.kind = kind};
    return finding;
}

void findings_add(struct findings *findings, const struct finding_kind *kind, uint64_t count,
                  const char *format, ...)
{
    char place[FINDING_PLACES_SIZE - sizeof(SEPARATOR SEPARATOR MORE)];
    va_list arguments;

    if (count == 0)
        return;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);

    pthread_mutex_lock(&findings->lock);
    struct finding *finding = finding_of(findings, kind);
    finding->count += count;
    add_place(finding, place);
    pthread_mutex_unlock(&findings->lock);
}

void findings_sort(struct findings *findings)
{
    sort_findings(findings->list.items, findings->list.count);
}

const char *finding_describe(const struct finding *finding, char line[FINDING_LINE_SIZE])
{
    snprintf(line, FINDING_LINE_SIZE, "%s %s: %" PRIu64 " (%s)", finding->kind->unit,
             finding->kind->text, finding->count, finding->places);
    return line;
}

void findings_free(struct findings *findings)
{
    array_free(&findings->list);
}
