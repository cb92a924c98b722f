#include "common/marker_record.h"

#include "common/text.h"

#include <stdlib.h>

#define SPACES " \t\r\n"

const char *marker_next_domain(const char **list, size_t *length)
{
    const char *name = *list + strspn(*list, "," SPACES);

    *length = strcspn(name, ",");
    *list = name + *length;
    while (*length > 0 && strchr(SPACES, name[*length - 1]))
        --*length;
    return *length > 0 ? name : NULL;
}

char *marker_spell_domain(const char *name, size_t length)
{
    size_t size = (length + 1) * sizeof("\\xNN");
    char *whole = strndup(name, length);
    char *spelt = whole ? malloc(size) : NULL;

    if (spelt)
        text_printable(spelt, size, whole);
    free(whole);
    return spelt;
}

bool marker_terms_set(struct marker_terms *terms, bool on, const char *domains, bool exclude)
{
    terms->on = on;
    terms->exclude = exclude;
    return text_copy(terms->domains, sizeof(terms->domains), domains);
}

bool marker_terms_admit(const struct marker_terms *terms, const char *domain)
{
    const char *list = terms->domains;
    size_t length;

    for (const char *name; (name = marker_next_domain(&list, &length));) {
        if (strncmp(name, domain, length) == 0 && domain[length] == '\0')
            return !terms->exclude;
    }
    return terms->exclude || terms->domains[0] == '\0';
}
