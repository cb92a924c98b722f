/*
 * A marker on its way from the probe to msprof. The two ends of a range travel apart and msprof
 * pairs them, so the probe keeps no message and a range that never ends is still known.
 */
#pragma once

#include "common/record.h"

#include <stdbool.h>

#define MARKER_DEFAULT_DOMAIN "default"

enum {
    MARKER_DOMAIN_LIST_SIZE = 4096
};

/* What a job records. */
struct marker_terms {
    bool on;
    bool exclude;                          /* the list names what is left out, not what is kept */
    char domains[MARKER_DOMAIN_LIST_SIZE]; /* joined by commas; empty for no filter */
};

enum marker_edge {
    MARKER_INSTANT,
    MARKER_START,
    MARKER_END, /* only the id, the time and what became of the stream count */
};

/* The message follows, without a NUL. */
struct marker_record {
    uint64_t id; /* from 1, once in a process */
    int64_t time;
    uint64_t domain; /* the id of its name */
    uint32_t thread;
    uint32_t category; /* this and the next are a stamp's */
    int32_t payload_type;
    int32_t stream_error; /* why the marker is not on its stream, or 0 */
    uint8_t edge;
    uint8_t event; /* enum mark_event */
    uint8_t is_stamp;
    uint8_t is_cut;
    uint8_t on_stream;
    uint8_t reserved[3];
};

_Static_assert(sizeof(struct marker_record) + RECORD_MAX_TEXT <= RECORD_MAX_PAYLOAD, "one record");

/* Takes the next name, less the spaces around it, off a list. NULL at the end. */
const char *marker_next_domain(const char **list, size_t *length);

/*
 * A domain's name as it stands in hash_dic, where a line break or a byte that is not UTF-8 would
 * harm other entries. The caller frees it. NULL if memory is short.
 */
char *marker_spell_domain(const char *name, size_t length);

/* False if the list was too long, and is cut. */
bool marker_terms_set(struct marker_terms *terms, bool on, const char *domains, bool exclude);
bool marker_terms_admit(const struct marker_terms *terms, const char *domain);
