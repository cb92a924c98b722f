#include "client/report/kernel.h"

#include "common/log.h"
#include "common/xalloc.h"

#include <math.h>
#include <stdlib.h>

static void put_sentences(struct json_writer *json, const char *key, const struct pool *sentences)
{
    json_open(json, key, '[');
    for (string_id id = 0; id < pool_count(sentences); id++)
        json_put_string(json, NULL, pool_get(sentences, id).text);
    json_close(json, ']');
}

static void write_summary(const struct kernel_part *part)
{
    struct json_writer *json =
        page_begin_block(part->contents->page, "%u-summary", contents_next(part->contents));

    json_open(json, NULL, '{');
    if (part->has_trace)
        contents_put_window(json, part->request);
    put_sentences(json, "problems", &part->problems);
    put_sentences(json, "notes", &part->notes);
    json_put_bool(json, "has_throughput", part->has_throughput);
    json_close(json, '}');
    page_end_block(part->contents->page);
}

/* A parser's warnings hold its losses too. */
static void drop_problems_from_notes(struct kernel_part *part)
{
    struct pool notes = {0};

    for (string_id id = 0; id < pool_count(&part->notes); id++) {
        struct string note = pool_get(&part->notes, id);

        if (pool_find(&part->problems, note.text, note.length) == NO_ROW)
            pool_add_cstr(&notes, note.text);
    }
    pool_free(&part->notes);
    part->notes = notes;
}

/* With TimelineDetail, a board's kernel has a simulator's results too. */
static bool write_kernel(struct kernel_part *part, struct error *error)
{
    const struct kernel_place *place = part->place;
    bool simulator =
        place->has_simulator_logs || place->has_simulator_results || place->file_is_simulators;
    bool on_board = !place->file_is_simulators && kernel_write_board(part, error);

    if (place->has_board_dump && !on_board)
        pool_add_cstr(&part->problems, error->text);

    bool simulated = simulator && kernel_write_simulation(part, error);

    if (!on_board && !simulated)
        return false;
    if (simulator && !simulated)
        pool_add_cstr(&part->problems, error->text);
    part->entry.kind = on_board ? "board" : "simulator";
    part->entry.simulated |= !on_board;
    part->entry.incomplete = pool_count(&part->problems) > 0;
    drop_problems_from_notes(part);
    write_summary(part);
    contents_add(part->contents, place->directory, part->entry);
    return true;
}

static void log_sentences(const struct kernel_part *part, const struct pool *sentences)
{
    bool many = part->contents->expected > 1;

    for (string_id id = 0; id < pool_count(sentences); id++)
        log_warning("%s%s%s", many ? part->place->directory : "", many ? ": " : "",
                    pool_get(sentences, id).text);
}

/* Every kernel's first launch comes before any kernel's second. */
static bool *choose_launches(const struct kernel_places *places, size_t wanted)
{
    bool *chosen = xcalloc(places->count + 1, sizeof(bool));

    for (size_t launch = 0; wanted; launch++) {
        for (size_t i = 0; i < places->count && wanted; i++) {
            if (places->items[i].earlier_launches == launch) {
                chosen[i] = true;
                wanted--;
            }
        }
    }
    return chosen;
}

bool kernels_write(struct contents *contents, const struct report_input *input)
{
    const struct kernel_places *places = input->kernels;
    bool has_trace = false;

    contents->sharers = MIN_OF(places->count, (size_t)BUDGET_KERNELS);

    bool *chosen = choose_launches(places, contents->sharers);

    for (size_t i = 0; i < places->count && !contents->stage->error; i++) {
        struct kernel_part part = {
            .contents = contents,
            .place = &places->items[i],
            .request = input->request,
            .entry.duration_ns = NAN,
            .entry.only_listed = !chosen[i] || (i && contents->stage->written > BUDGET_PAGE_BYTES)};
        struct progress progress;
        struct error error;

        contents_start_progress(contents, &progress);

        bool written = write_kernel(&part, &error);

        progress_stop(&progress);
        if (written) {
            log_sentences(&part, &part.notes);
            log_sentences(&part, &part.problems);
        } else {
            contents_add_failure(contents, &error);
        }
        has_trace |= part.has_trace;
        pool_free(&part.problems);
        pool_free(&part.notes);
    }
    free(chosen);
    return has_trace;
}
