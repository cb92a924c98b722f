/*
 * The files of one export while they are being written. They have no name on disk (or, where the
 * file system cannot do that, a hidden one) until all are whole, so a kill or a full disk leaves no
 * part of one behind. The stage keeps the first failure; sinks carry on, and publishing refuses.
 * Thread-safe, as long as each file has one writer.
 */
#pragma once

#include "common/clock.h"
#include "common/error.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum output_kind {
    OUTPUT_SUMMARY,
    OUTPUT_TIMELINE,
    OUTPUT_DATABASE,
    OUTPUT_PERFETTO,
    OUTPUT_REPORT,
    OUTPUT_KINDS,
    OUTPUT_ANALYSIS, /* has no stamp in its name */
    /* These are published one by one under their plain names, or never. */
    OUTPUT_UNDATED,
};

struct staged_file {
    struct stage *stage;
    struct staged_file *next;
    enum output_kind kind;
    char *name;
    const char *suffix;
    char *hidden_path; /* NULL while the file has no name on disk */
    int fd;
};

struct stage {
    char *directory;
    int claim_fd;
    char stamp[CLOCK_STAMP_SIZE];
    pthread_mutex_t lock;
    struct staged_file *files;
    atomic_uint_fast64_t written;
    atomic_int error; /* the errno value of the first failure */
    char *failed_name;
    const char *way_to_less; /* options that make less output, for a full disk; may be NULL */
};

/* Files are made in `directory`, which must be on the file system of their final place. */
void stage_init(struct stage *stage, const char *directory);
/* Discards every file that was not published. */
void stage_free(struct stage *stage);
/*
 * Waits until no other process writes results into the directory, keeps them out until the stage is
 * freed, and removes the hidden files of killed exports. Fails if the directory cannot be written.
 */
bool stage_claim(struct stage *stage, struct error *error);
/* False if any file has failed. */
bool stage_check(const struct stage *stage, struct error *error);

/* A file to be named <stem>_<stamp><suffix>. Never NULL; the stage owns it. `suffix` is not copied.
 */
struct staged_file *stage_create(struct stage *stage, enum output_kind kind, const char *stem,
                                 const char *suffix);
void staged_file_set_stem(struct staged_file *file, const char *stem);
/* The file will not be published. */
void staged_file_discard(struct staged_file *file);
void staged_file_fail(struct staged_file *file, int error);

/* These return 0 or the stage's first failure. The first is an out_drain_fn. */
int staged_file_append(void *file, const void *data, size_t size);
int staged_file_write_at(struct staged_file *file, uint64_t offset, const void *data, size_t size);
/* Gives the file a hidden_path, for a library that opens files by name. */
int staged_file_link(struct staged_file *file);
/* Moves the file into `directory` under its name, replacing what is there. */
int staged_file_publish(struct staged_file *file, const char *directory);
