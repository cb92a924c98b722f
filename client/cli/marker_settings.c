#include "client/cli/marker_settings.h"

#include "common/marker_record.h"

#include <string.h>

static bool check_list(const char *option, const char *list, struct error *error)
{
    size_t length;

    if (strlen(list) >= MARKER_DOMAIN_LIST_SIZE)
        return error_set(error, ERROR_INVALID,
                         "Argument --%s: the list is over %d bytes. Name fewer domains.", option,
                         MARKER_DOMAIN_LIST_SIZE - 1);
    return marker_next_domain(&list, &length) ||
           error_set(error, ERROR_INVALID,
                     "Argument --%s names no domain. Give names joined by commas.", option);
}

bool marker_settings_from(const struct options *options, Profd__Settings *settings,
                          struct error *error)
{
    bool exclude = options->mstx_domain_exclude != NULL;
    const char *option = exclude ? "mstx-domain-exclude" : "mstx-domain-include";
    const char *list = exclude ? options->mstx_domain_exclude : options->mstx_domain_include;

    settings->markers = options->msproftx;
    if (!list)
        return true;
    if (!options->msproftx)
        return error_set(error, ERROR_INVALID, "Argument --%s must be used with --msproftx=on.",
                         option);
    if (exclude && options->mstx_domain_include)
        return error_set(error, ERROR_INVALID,
                         "Arguments --mstx-domain-include and --mstx-domain-exclude cannot be used "
                         "at the same time. Keep one.");
    settings->marker_domains = (char *)list;
    settings->exclude_domains = exclude;
    return check_list(option, list, error);
}
