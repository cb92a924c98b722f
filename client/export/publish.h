/*
 * Puts the finished files of an export in their places. MindStudio Insight takes two timelines or
 * databases for a cluster, so earlier results of the same kinds must go: ours, which exports.json
 * lists, are deleted, and all others are moved to archive/.
 */
#pragma once

#include "client/export/stage.h"
#include "common/error.h"

#define PUBLISH_TEXT_DIRECTORY "mindstudio_profiler_output"

/* The caller frees both texts. */
struct publication {
    char
        *directory; /* the capture's, or one inside it for a part that must not replace the whole */
    char *archive;  /* NULL if nothing was moved */
};

/*
 * `kinds` has a bit for each enum output_kind that was asked for; `part` is "" for a whole capture.
 * The stage's directory is the capture's. If the stage has failed, nothing on disk changes.
 */
bool publish(struct stage *stage, unsigned kinds, const char *part, struct publication *result,
             struct error *error);

/* Makes the directory unless it exists. */
bool publish_make_directory(const char *path, struct error *error);
