#include "client/export/writers.h"

#include "client/export/session.h"

/* clang-format off */
summary_writer *const summary_writers[] = {
    NULL,
};

const struct layer_writer layer_writers[] = {
    {NULL, NULL, NULL},
};

database_writer *const database_writers[] = {
    store_session,
    store_enums,
    NULL,
};
/* clang-format on */
