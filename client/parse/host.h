/*
 * The steps that turn host records into calls and launches. Private to the host_*.c files.
 *
 * Records are tied together by thread and time alone, often one tick apart, so times stay in host
 * ticks until the last step.
 */
#pragma once

#include "client/parse/capture.h"
#include "client/parse/stream.h"
#include "common/ascend/enums.h"
#include "common/ascend/graph_records.h"

enum note_kind {
    NOTE_BASICS,        /* a fact: struct operator_basics */
    NOTE_ATTRIBUTES,    /* a string */
    NOTE_TENSORS,       /* a fact: struct host_tensor[] */
    NOTE_CONTEXTS,      /* a fact: uint32_t[] */
    NOTE_COLLECTIVE,    /* a fact: struct collective_info */
    NOTE_CONTEXT_RANGE, /* a fact: the first and the last */
    NOTE_TRANSFER,      /* a row of capture.transfer_infos */
    NOTE_FUSION,        /* a row of capture.fusions */
};

/* An info record, which describes the call that it lies in. */
struct note {
    int64_t time;
    uint32_t owner;   /* the call's row; until that is known, the thread */
    uint32_t subject; /* an operator's name, a transfer's context, or NO_ROW */
    uint32_t value;
    enum note_kind kind;
};

struct note_range {
    const struct note *first;
    const struct note *end;
};

struct operator_basics {
    string_id type;
    uint32_t task_type;
    uint32_t block_dim;
    string_id hf32;
    string_id state;
};

/* What a task_track record may add about its kernel. */
struct kernel_shape {
    uint32_t blocks;
    uint32_t mix_blocks;
    string_id grid; /* N/A unless the kernel is SIMT, in which case the counts above are unset */
    string_id block;
};

/* Everything that an operator_info is made from. Equal recipes share one. */
struct recipe {
    string_id name;
    uint32_t basics; /* a fact, or NO_ROW */
    uint32_t shape;  /* a fact: struct kernel_shape, or NO_ROW */
    string_id attributes;
    string_id fallback_type;
    uint32_t task_type; /* overrides that of the basics unless it is NO_ROW */
    /* followed by the facts of its tensors */
};

struct copy_request {
    int64_t time;
    uint32_t thread;
    uint32_t direction;
    uint64_t bytes_left;
    uint64_t bytes_per_task;
};

/* A stream that records into a graph, or with NO_MODEL stops doing so. */
struct stream_capture {
    int64_t time;
    uint64_t stream; /* map_key(device, stream) */
    uint32_t model;
};

struct host_parser {
    struct capture *capture;
    struct pool facts;   /* payloads that repeat, by content */
    struct pool recipes; /* a recipe's id is its row in capture.operators */
    struct row_list recipe_words;
    struct ARRAY_OF(struct note) notes;                     /* by owner, subject and time */
    struct ARRAY_OF(struct copy_request) copy_requests;     /* by time */
    struct ARRAY_OF(struct stream_capture) stream_captures; /* by time */
    struct map captured_operators; /* host_task_key() to a row of capture.operators */
};

static inline uint64_t host_task_key(uint32_t device, uint32_t stream, uint32_t task)
{
    return map_key(device << 16 | (stream & UINT16_MAX), task);
}

static inline string_id host_name(struct host_parser *parser, uint64_t hash)
{
    return dictionary_name(&parser->capture->dictionary, hash);
}

#define host_add_fact(parser, object) pool_add(&(parser)->facts, &(object), sizeof(object))

/* Facts are unaligned, so they are copied out. */
#define host_fact(parser, id, type)                                                                \
    ({                                                                                             \
        type fact_copy;                                                                            \
        memcpy(&fact_copy, pool_get(&(parser)->facts, id).text, sizeof fact_copy);                 \
        fact_copy;                                                                                 \
    })

/* In the order in which they are called. */
void host_read_apis(struct host_parser *parser);
void host_read_notes(struct host_parser *parser);
void host_read_graphs(struct host_parser *parser);
void host_make_launches(struct host_parser *parser);
void host_finish_apis(struct host_parser *parser);

/* The notes of a call. `hint` keeps the place, which makes calls near the last one cheap. */
struct note_range host_notes_of(const struct host_parser *parser, uint32_t api, size_t *hint);

/* The value's name, or its decimal number. */
string_id host_enum_name(struct host_parser *parser, enum ascend_enum which, uint32_t value);

/* The row in capture.operators for a recipe and the tensors among `notes`. */
uint32_t host_operator(struct host_parser *parser, const struct recipe *recipe,
                       struct note_range notes);

/* A launch in the making, and the notes of the communication call that it lies in. */
void host_add_transfers(struct host_parser *parser, const struct launch *model, size_t first_own,
                        struct note_range notes, const struct api *call, uint32_t collective);

/* Appends a row to capture.collective_infos for the node-level call that has these notes. */
uint32_t host_add_collective(struct host_parser *parser, const struct launch *launch,
                             struct note_range notes, const struct api *node);
