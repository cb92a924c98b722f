#include "client/probe/markers/domain.h"

#include "client/probe/link.h"
#include "client/probe/markers/registry.h"
#include "client/probe/recorder.h"
#include "common/text.h"

#include <stdlib.h>

struct domain {
    const char *name;
    _Atomic uint64_t id;     /* 0 until it is first needed */
    _Atomic uint64_t ruling; /* twice the generation that was asked, plus its answer */
    char text[];
};

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct domain *)a)->name, ((const struct domain *)b)->name);
}

static struct registry domains = {.compare = compare_names};
static struct domain default_domain = {.name = MARKER_DEFAULT_DOMAIN};

struct domain *domain_create(const char *name)
{
    if (!name || !*name || text_equal(name, MARKER_DEFAULT_DOMAIN))
        return NULL;

    size_t size = strlen(name) + 1;
    struct domain *fresh = calloc(1, sizeof(*fresh) + size);
    if (!fresh)
        return NULL;
    fresh->name = memcpy(fresh->text, name, size);
    struct domain *kept = registry_add(&domains, fresh);
    if (kept != fresh)
        free(fresh);
    return kept;
}

const char *domain_name(const struct domain *domain)
{
    return (domain ? domain : &default_domain)->name;
}

uint64_t domain_id(struct domain *domain)
{
    domain = domain ? domain : &default_domain;
    if (UNLIKELY(!domain->id)) {
        char *name = marker_spell_domain(domain->name, strlen(domain->name));

        domain->id = name ? recorder_intern(name, strlen(name)) : 0;
        free(name);
    }
    return domain->id;
}

bool domain_is_wanted(struct domain *domain, uint32_t generation)
{
    domain = domain ? domain : &default_domain;
    uint64_t ruling = domain->ruling;

    if (UNLIKELY(ruling / 2 != generation)) {
        ruling = (uint64_t)generation * 2 + marker_terms_admit(&link_terms.markers, domain->name);
        domain->ruling = ruling;
    }
    return ruling % 2;
}
