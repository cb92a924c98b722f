/* Makes launches of the runtime's task records, by the calls that each lies in. */
#include "client/parse/host.h"

#include "client/parse/api_walk.h"
#include "client/parse/host_tracks.h"
#include "common/text.h"

struct launcher {
    struct host_parser *parser;
    struct capture *capture;
    size_t note_hint;
    size_t next_copy_request;
    size_t next_stream_capture;
    struct map stream_models;
    struct map collectives; /* by the row of their node */

    /* The record at hand. */
    const struct track *track;
    const struct task_class *class;
    struct api_place place;
    struct launch launch;
};

static const struct api *call_at(const struct launcher *launcher, uint32_t row)
{
    return &launcher->capture->apis.items[row];
}

static uint32_t connection_of(uint32_t row)
{
    return row == NO_ROW ? NO_CONNECTION : row + 1;
}

static struct note_range notes_of(struct launcher *launcher, uint32_t row)
{
    return host_notes_of(launcher->parser, row, &launcher->note_hint);
}

static bool has_contexts(const struct launcher *launcher)
{
    return launcher->capture->chip->family != CHIP_FAMILY_V6;
}

static uint32_t model_of(struct launcher *launcher)
{
    const struct host_parser *parser = launcher->parser;
    const struct track *track = launcher->track;

    for (; launcher->next_stream_capture < parser->stream_captures.count;
         launcher->next_stream_capture++) {
        const struct stream_capture *change =
            &parser->stream_captures.items[launcher->next_stream_capture];

        if (change->time > track->time)
            break;
        if (change->model == NO_MODEL)
            map_take(&launcher->stream_models, change->stream);
        else
            map_put(&launcher->stream_models, change->stream, change->model);
    }
    return launcher->place.model != NO_MODEL
               ? launcher->place.model
               : map_get(&launcher->stream_models, map_key(track->device, track->stream));
}

/* A large copy becomes several tasks with one time, which share its bytes out in order. */
static struct copy share_of_copy(struct launcher *launcher)
{
    const struct track *track = launcher->track;
    struct copy_request *requests = launcher->parser->copy_requests.items;
    size_t count = launcher->parser->copy_requests.count;

    while (launcher->next_copy_request < count &&
           requests[launcher->next_copy_request].time < track->time)
        launcher->next_copy_request++;
    for (size_t i = launcher->next_copy_request; i < count && requests[i].time == track->time;
         i++) {
        uint64_t bytes = MIN_OF(requests[i].bytes_left, requests[i].bytes_per_task);

        if (requests[i].thread == track->thread && bytes > 0) {
            requests[i].bytes_left -= bytes;
            return (struct copy){bytes, requests[i].direction};
        }
    }
    return (struct copy){0, COPY_DIRECTION_OTHER};
}

static void note_copy(struct launcher *launcher, uint32_t call)
{
    struct capture *capture = launcher->capture;

    if (call != NO_ROW)
        capture->apis.items[call].starts_flow = true;
    if (launcher->parser->copy_requests.count > 0) {
        launcher->launch.copy = (uint32_t)capture->copies.count;
        *array_push(&capture->copies) = share_of_copy(launcher);
    }
}

static void emit(struct launcher *launcher, uint32_t context, uint32_t op)
{
    struct launch *launch = array_push(&launcher->capture->launches);

    *launch = launcher->launch;
    launch->key.context = context;
    launch->op = op;
}

static struct recipe begin_recipe(const struct launcher *launcher, string_id name)
{
    return (struct recipe){name, NO_ROW, launcher->track->shape, STRING_EMPTY, STRING_NA, NO_ROW};
}

/* A kernel inside a communication call is part of the collective, whatever its node says. */
static uint32_t overriding_task_type(const struct launcher *launcher, uint32_t declared)
{
    uint32_t own = launcher->class->op_task_type;

    if (launcher->place.communication == NO_ROW)
        return own == OP_TASK_AI_CPU && declared == OP_TASK_COMMUNICATION ? own : NO_ROW;
    if (own == OP_TASK_AI_CPU)
        return OP_TASK_HCCL_AI_CPU;
    return own == OP_TASK_AI_CORE ? OP_TASK_COMMUNICATION : NO_ROW;
}

/* Emits the launches of the one operator that `notes` describe. True if they have contexts. */
static bool emit_operator(struct launcher *launcher, string_id name, struct note_range notes)
{
    struct host_parser *parser = launcher->parser;
    struct recipe recipe = begin_recipe(launcher, name);
    uint32_t declared = NO_ROW;
    bool divided = false;

    for (const struct note *note = notes.first; note != notes.end; note++) {
        if (note->kind == NOTE_BASICS) {
            recipe.basics = note->value;
            declared = host_fact(parser, note->value, struct operator_basics).task_type;
        } else if (note->kind == NOTE_ATTRIBUTES) {
            recipe.attributes = note->value;
        }
    }
    if (declared == OP_TASK_FFTS_PLUS)
        return false;
    recipe.task_type = overriding_task_type(launcher, declared);
    uint32_t op = host_operator(parser, &recipe, notes);

    for (const struct note *note = notes.first; note != notes.end; note++) {
        if (note->kind != NOTE_CONTEXTS || !(launcher->class->traits & TRAIT_CONTEXTS) ||
            !has_contexts(launcher))
            continue;
        struct string ids = pool_get(&parser->facts, note->value);
        for (size_t at = 0; at < ids.length; at += sizeof(uint32_t), divided = true)
            emit(launcher, load_u32(ids.text, at), op);
    }
    if (!divided)
        emit(launcher, NO_CONTEXT, op);
    return divided;
}

static void emit_node_operators(struct launcher *launcher)
{
    struct note_range all = notes_of(launcher, launcher->place.node);
    struct note_range own = {all.first, all.first};
    size_t before = launcher->capture->launches.count;
    bool divided = false;

    for (; own.first != all.end && own.first->subject != NO_ROW; own.first = own.end) {
        while (own.end != all.end && own.end->subject == own.first->subject)
            own.end++;
        divided |= emit_operator(launcher, own.first->subject, own);
    }
    if (divided) {
        emit(launcher, NO_CONTEXT, NO_ROW); /* the task that encloses the contexts */
    } else if (launcher->capture->launches.count == before) {
        uint32_t call = launcher->place.communication != NO_ROW ? launcher->place.communication
                                                                : launcher->place.node;
        emit_operator(launcher, call_at(launcher, call)->item, own);
    }
}

static void emit_plain(struct launcher *launcher)
{
    const struct track *track = launcher->track;
    uint16_t traits = launcher->class->traits;
    uint32_t op = NO_ROW;

    if (traits & TRAIT_STANDS_ALONE) {
        op = map_get(&launcher->parser->captured_operators,
                     host_task_key(track->device, track->stream, track->task));
        if (op == NO_ROW && track->kernel != STRING_NA) {
            struct recipe recipe = begin_recipe(launcher, track->kernel);

            recipe.fallback_type = track->kernel;
            recipe.task_type = launcher->class->op_task_type;
            op = host_operator(launcher->parser, &recipe, (struct note_range){0});
        }
    }
    emit(launcher, traits & TRAIT_MIXED && has_contexts(launcher) ? 0 : NO_CONTEXT, op);
}

static void emit_transfers(struct launcher *launcher, size_t first_own)
{
    uint32_t node = launcher->place.node, call = launcher->place.communication;
    uint32_t collective = map_get(&launcher->collectives, node);

    if (collective == NO_ROW) {
        collective = host_add_collective(launcher->parser, &launcher->launch,
                                         notes_of(launcher, node), call_at(launcher, node));
        map_put(&launcher->collectives, node, collective);
    }
    host_add_transfers(launcher->parser, &launcher->launch, first_own, notes_of(launcher, call),
                       call_at(launcher, call), collective);
}

static bool is_node_operator(const struct launcher *launcher)
{
    uint16_t traits = launcher->class->traits;

    if (launcher->place.node == NO_ROW || !(traits & TRAIT_COMPUTES) ||
        (traits & TRAIT_FFTS_PLUS && launcher->place.communication != NO_ROW))
        return false;
    const struct api *node = call_at(launcher, launcher->place.node);
    return !api_kind(launcher->capture, node)->step_mark &&
           !text_starts_with(capture_cstr(launcher->capture, node->item), "Lccl");
}

/* Flags that depend on what a launch turned out to be. */
static void settle_flags(const struct launcher *launcher, struct launch *launch, uint32_t call)
{
    const struct api_kind *kind =
        call == NO_ROW ? NULL : api_kind(launcher->capture, call_at(launcher, call));
    bool copies = launch->flags & LAUNCH_COPY;

    if (kind && (copies || kind->event || (launch->op != NO_ROW && kind->level == HOST_LEVEL_NODE)))
        launch->flags |= LAUNCH_ENDS_FLOW;
    /* A graph's tasks may never run, and those launched early may be over before the log begins. */
    if (launch->time >= launcher->capture->host.begin && launch->model == NO_MODEL &&
        (copies || launch->op != NO_ROW || launch->transfer != NO_ROW))
        launch->flags |= LAUNCH_EXPECTED;
}

static void launch_track(struct launcher *launcher)
{
    struct capture *capture = launcher->capture;
    const struct track *track = launcher->track;
    bool computes = is_node_operator(launcher);
    bool communicates = launcher->place.communication != NO_ROW && launcher->place.node != NO_ROW;
    uint32_t call = computes || communicates ? launcher->place.node : launcher->place.innermost;
    size_t first = capture->launches.count;

    launcher->launch = (struct launch){
        .time = timebase_from_ticks(&capture->host.clock, (uint64_t)track->time),
        .key = {track->stream, track->task, NO_CONTEXT, track->batch},
        .connection = connection_of(call),
        .model = model_of(launcher),
        .type = launcher->class->name,
        .kernel = track->kernel,
        .op = NO_ROW,
        .copy = NO_ROW,
        .transfer = NO_ROW,
        .device = track->device,
        .flags = launcher->class->launch_flags,
    };
    if (launcher->launch.flags & LAUNCH_COPY)
        note_copy(launcher, call);
    if (computes)
        emit_node_operators(launcher);
    if (communicates)
        emit_transfers(launcher, first);
    if (!computes && !communicates)
        emit_plain(launcher);

    for (size_t i = first; i < capture->launches.count; i++)
        settle_flags(launcher, &capture->launches.items[i], call);
}

void host_make_launches(struct host_parser *parser)
{
    struct capture *capture = parser->capture;
    struct launcher launcher = {.parser = parser, .capture = capture};
    struct api_walk walk = {.capture = capture};
    struct tracks tracks;

    tracks_read(&tracks, parser);
    array_reserve(&capture->launches, tracks.list.count);
    array_each (track, &tracks.list) {
        launcher.track = track;
        launcher.class = &tracks.classes.items[track->class_row];
        launcher.place = *api_walk_to(&walk, track->thread, track->time);
        launch_track(&launcher);
    }
    api_walk_end(&walk);
    tracks_free(&tracks);
    map_free(&launcher.stream_models);
    map_free(&launcher.collectives);
}
