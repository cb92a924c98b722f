/*
 * The writers of an export. Each turns tables of a parsed capture into one or a few summaries,
 * timeline layers or database tables. They run on several threads and change nothing.
 */
#pragma once

#include "client/export/database.h"
#include "client/export/request.h"
#include "client/export/summary.h"
#include "client/export/timeline.h"
#include "client/parse/parsed.h"

struct export
{
    const struct export_request *request;
    const struct capture *capture; /* its string ids are those of STRING_IDS */
    const struct system_data *system;
    const struct framework *framework;
    const struct usage *usage;
    const struct parsed *parsed; /* holds the four above, cut to the part that is asked for */
    struct interval window;      /* the time of that part */
    bool simulated;
    const struct verdict *verdict;
};

typedef void summary_writer(const struct export *export, struct summaries *summaries);
typedef void timeline_writer(const struct export *export, struct timeline *timeline);
typedef void database_writer(const struct export *export, struct database *db);

struct layer_writer {
    timeline_writer *draw;
    const char *key;      /* in a --reports file; NULL if it cannot be left out */
    const char *own_file; /* the stem of a further file that repeats the layer, or NULL */
};

/* Each list ends in NULL. Summaries start in this order, so the longest come first. */
extern summary_writer *const summary_writers[];
extern const struct layer_writer layer_writers[];
extern database_writer *const database_writers[];

/* Draws the layers that the request shows; with `own_file`, only those that it repeats. */
void draw_layers(const struct export *export, struct timeline *timeline, const char *own_file);

/* An iteration's calls are made before it begins, and stay. */
static inline struct interval timeline_window(const struct export *export)
{
    return export->request->by_time ? export->window : ALL_TIME;
}

static inline void summary_string(struct summary *summary, const struct capture *capture,
                                  string_id id)
{
    struct string string = capture_string(capture, id);

    summary_text(summary, string.text, string.length);
}

TIMELINE_INLINE void timeline_arg_string(struct timeline *timeline, const char *key,
                                         const struct capture *capture, string_id id)
{
    struct string string = capture_string(capture, id);

    timeline_arg_text(timeline, key, string.text, string.length);
}

static inline void timeline_string_span(struct timeline *timeline, struct timeline_track track,
                                        int64_t start, int64_t end, const char *prefix,
                                        const struct capture *capture, string_id name)
{
    struct string string = capture_string(capture, name);

    timeline_span(timeline, track, start, end, prefix, string.text, string.length, NULL);
}

/* The value of a globalTid column. */
static inline int64_t global_tid(const struct capture *capture, uint32_t thread)
{
    return (int64_t)map_key(capture->pid, thread);
}
