#include "client/op/board/roofline.h"

#include "client/op/board/views.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#define MEGA 1e6
#define TEBI 0x1p40
#define GIGA_PER_TERA 1024

enum roof {
    ROOF_WIDTH, /* `limit` is bytes a cycle */
    ROOF_LINK,  /* that of the first term */
    ROOF_PIPE,  /* `limit` is the pipe */
    ROOF_GM,
    ROOF_L2,
};

struct term {
    enum board_count count;
    int bytes; /* 0 for those of its link; -1 to subtract those */
};

struct line {
    const char *name;
    enum roof roof;
    unsigned limit;
    struct term terms[4];
};

struct chart {
    const char *title;
    enum core_kind kind; /* CORE_KIND_COUNT for both */
    const struct line *lines;
};

/* clang-format off */
#define CHART(title, kind, ...) {title, kind, (const struct line[]){__VA_ARGS__, {0}}}
#define UNIT(name, width, ...) {name, ROOF_WIDTH, width, {__VA_ARGS__}}
#define PIPE(name, pipe, ...) {name, ROOF_PIPE, BOARD_PIPE_##pipe, {__VA_ARGS__}}
#define LINK(name, count) {name, ROOF_LINK, 0, {ON(count)}}
#define ON(count) {COUNT_##count, 0}
#define LESS(count) {COUNT_##count, -1}
#define SIZED(count, bytes) {COUNT_##count, bytes}

/* Lines are in order of name. */
static const struct chart *const charts[OP_FAMILY_COUNT] = {
    [OP_FAMILY_A2] = (const struct chart[]){
        CHART("Memory Unit(Cube)", CORE_CUBE,
              UNIT("L1 Read + Write", 512, ON(GM_TO_L1), ON(L0C_TO_L1), ON(L1_READ)),
              UNIT("Read from L0C", 128, ON(L0C_OUT)),
              UNIT("Read from L1", 256, ON(L1_READ)),
              UNIT("Write to L0A", 256, ON(TO_L0A)),
              UNIT("Write to L0B", 128, ON(TO_L0B)),
              UNIT("Write to L1", 256, ON(GM_TO_L1), ON(L0C_TO_L1))),
        CHART("Pipeline(Cube)", CORE_CUBE,
              PIPE("FIXP", FIXPIPE, ON(L0C_OUT)),
              PIPE("MTE1", MTE1, ON(L1_READ), LESS(L1_TO_GM)),
              PIPE("MTE2", MTE2, ON(GM_TO_L1), ON(GM_TO_L0A), ON(GM_TO_L0B)),
              PIPE("MTE3", MTE3, ON(GM_WRITE), LESS(L0C_TO_GM))),
        CHART("Memory Transfer(Cube)", CORE_CUBE,
              LINK("GM/L1 to L0A", TO_L0A), LINK("GM/L1 to L0B", TO_L0B),
              LINK("L0C to GM", L0C_TO_GM), LINK("L0C to L1", L0C_TO_L1),
              LINK("L1 to GM", L1_TO_GM)),
        CHART("Memory Unit(Vector)", CORE_VECTOR,
              UNIT("Read from UB", 128, ON(UB_TO_GM)),
              UNIT("UB Read + Write", 512, ON(UB_TO_GM), ON(GM_TO_UB), ON(UB_TO_VECTOR),
                   ON(VECTOR_TO_UB)),
              UNIT("Vector Read UB", 512, ON(UB_TO_VECTOR)),
              UNIT("Vector Write UB", 512, ON(VECTOR_TO_UB)),
              UNIT("Write to UB", 128, ON(GM_TO_UB))),
        CHART("Pipeline(Vector)", CORE_VECTOR, LINK("MTE2", GM_TO_UB), LINK("MTE3", UB_TO_GM)),
        CHART("Memory Transfer(Vector)", CORE_VECTOR,
              LINK("GM to UB", GM_TO_UB), LINK("UB to GM", UB_TO_GM)),
        CHART("GM/L2", CORE_KIND_COUNT,
              {"GM Read + Write", ROOF_GM, 0, {ON(L2_READ_FILLS), ON(L2_WRITE_FILLS)}},
              {"L2 Read + Write", ROOF_L2, 0,
               {ON(L2_READ_FILLS), ON(L2_WRITE_FILLS), ON(L2_READ_HITS), ON(L2_WRITE_HITS)}}),
        {0}},
    [OP_FAMILY_310P] = (const struct chart[]){
        CHART("Memory Unit", CORE_KIND_COUNT,
              UNIT("L1 Read + Write", 768, ON(L1_WRITE), ON(L1_READ)),
              UNIT("Read from L0C", 512, ON(L0C_OUT)),
              UNIT("Read from L1", 128, ON(L1_READ)),
              UNIT("Read from UB", 128, ON(UB_TO_GM)),
              UNIT("UB Read + Write", 256, ON(UB_TO_GM), ON(GM_TO_UB), SIZED(UB_TO_VECTOR, 16),
                   SIZED(VECTOR_TO_UB, 16)),
              UNIT("Vector Read UB", 512, SIZED(UB_TO_VECTOR, 16)),
              UNIT("Vector Write UB", 512, SIZED(VECTOR_TO_UB, 16)),
              UNIT("Write to L0A", 256, SIZED(TO_L0A, 256)),
              UNIT("Write to L0B", 128, ON(TO_L0B)),
              UNIT("Write to L1", 256, ON(L1_WRITE)),
              UNIT("Write to UB", 128, ON(GM_TO_UB))),
        {0}},
};
/* clang-format on */

struct compute {
    double operations;
    double roof; /* tera-operations a second */
    char name[256];
};

struct point {
    const struct chart *chart;
    const struct line *line;
    float bandwidth; /* TB/s */
    float x, y;
    float ratio; /* NAN above the roofs, which then do not fit the kernel */
    bool under_compute_roof;
};

struct roofline {
    const struct board_kernel *kernel;
    struct compute computes[CORE_KIND_COUNT + 1];
    struct ARRAY_OF(struct point) points;
    bool complete; /* every figure that it needs was measured */
};

static double total(const struct board_kernel *kernel, enum core_kind kind, enum board_count count)
{
    if (kind == CORE_KIND_COUNT)
        return board_total(kernel, CORE_CUBE, count) + board_total(kernel, CORE_VECTOR, count);
    return board_total(kernel, kernel->soc.family == OP_FAMILY_310P ? CORE_CUBE : kind, count);
}

PRINTF_LIKE(2) static void add_name(struct compute *compute, const char *format, ...)
{
    size_t length = strlen(compute->name);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(compute->name + length, sizeof(compute->name) - length, format, arguments);
    va_end(arguments);
}

static void measure_cube(const struct board_kernel *kernel, struct compute *compute)
{
    double integer = total(kernel, CORE_CUBE, COUNT_CUBE_INTEGER);
    double factor = integer > 0 ? BOARD_CUBE_INTEGER_OPERATIONS : BOARD_CUBE_FLOAT_OPERATIONS;

    compute->operations =
        isnan(integer) ? NAN : total(kernel, CORE_CUBE, COUNT_L0B_TO_CUBE) * factor;
    if (compute->operations > 0) {
        compute->roof = factor * kernel->soc.megahertz * board_chip_cores(kernel, CORE_CUBE) / MEGA;
        add_name(compute, "Cube_%s(100%%)", integer > 0 ? "INT" : "FP");
    }
}

static void measure_vector(const struct board_kernel *kernel, struct compute *compute)
{
    double counts[BOARD_VECTOR_TYPES], all = 0;

    for (size_t i = 0; i < BOARD_VECTOR_TYPES; i++) {
        counts[i] = total(kernel, CORE_VECTOR, board_vector_types[i].count);
        compute->operations += counts[i] * board_vector_types[i].operations[kernel->soc.family];
        all += counts[i];
    }
    if (!(all > 0))
        return;
    compute->roof = compute->operations * kernel->soc.megahertz *
                    board_chip_cores(kernel, CORE_VECTOR) / all / MEGA;
    for (size_t i = 0; i < BOARD_VECTOR_TYPES; i++) {
        if (counts[i] > 0)
            add_name(compute, "%s%s(%f%%)", compute->name[0] ? "," : "", board_vector_types[i].name,
                     (float)(counts[i] * PERCENT / all));
    }
}

static double term_bytes(const struct board_kernel *kernel, enum core_kind kind, struct term term)
{
    double requests = total(kernel, kind, term.count);
    double evictions = board_l2_event(kernel, BOARD_EVICTION_EVENT);
    double size = term.bytes > 0 ? (unsigned)term.bytes : board_request_bytes(kernel, term.count);

    if (term.count == COUNT_L2_WRITE_FILLS && evictions < requests)
        requests = evictions;
    /* Without MemoryDetail, loads into L0 are taken to come through L1, as nearly all do. */
    if (isnan(requests) && (term.count == COUNT_GM_TO_L0A || term.count == COUNT_GM_TO_L0B))
        requests = 0;
    return term.bytes < 0 ? -requests * size : requests * size;
}

static double line_bandwidth(const struct board_kernel *kernel, enum core_kind kind,
                             const struct line *line)
{
    double cores = board_chip_cores(kernel, kind);

    switch (line->roof) {
    case ROOF_WIDTH:
        return (double)line->limit * kernel->soc.megahertz * cores * MEGA / TEBI;
    case ROOF_LINK:
        return board_link_peak(kernel, line->terms[0].count) * cores / GIGA_PER_TERA;
    case ROOF_PIPE:
        return board_pipe_peak(kernel, NULL, line->limit) * cores / GIGA_PER_TERA;
    default:
        return line->roof == ROOF_GM ? kernel->soc.peaks->gm : kernel->soc.peaks->l2;
    }
}

static void add_point(struct roofline *roofline, const struct chart *chart, const struct line *line)
{
    const struct board_kernel *kernel = roofline->kernel;
    const struct compute *compute = &roofline->computes[chart->kind];
    struct point point = {.chart = chart, .line = line};
    double bytes = 0;

    for (size_t i = 0; i < COUNT_OF(line->terms) && line->terms[i].count; i++)
        bytes += term_bytes(kernel, chart->kind, line->terms[i]);
    roofline->complete &= !isnan(bytes + compute->operations);
    if (!(bytes > 0))
        return;
    point.bandwidth = (float)line_bandwidth(kernel, chart->kind, line);
    point.x = (float)(compute->operations / bytes);
    point.y = (float)(compute->operations / kernel->duration / MEGA);

    /* The share of the bandwidth, which also places a kernel that only copies. */
    double of_link = bytes / kernel->duration / MEGA / point.bandwidth;
    double of_roof = compute->roof > 0 ? point.y / compute->roof : 0;

    point.under_compute_roof = of_roof > of_link;
    point.ratio = fmax(of_link, of_roof) <= 1 ? (float)fmax(of_link, of_roof) : NAN;
    *array_push(&roofline->points) = point;
}

static struct roofline measure(const struct board_kernel *kernel)
{
    struct roofline roofline = {.kernel = kernel};
    struct compute *cube = &roofline.computes[CORE_CUBE], *vector = &roofline.computes[CORE_VECTOR];
    struct compute *both = &roofline.computes[CORE_KIND_COUNT];

    roofline.complete = kernel->cores.count && kernel->duration > 0;
    if (!roofline.complete)
        return roofline;
    measure_cube(kernel, cube);
    measure_vector(kernel, vector);
    both->operations = cube->operations + vector->operations;
    both->roof = cube->roof + vector->roof;
    add_name(both, "%s%s%s", cube->name, cube->name[0] && vector->name[0] ? " + " : "",
             vector->name);
    for (const struct chart *chart = charts[kernel->soc.family]; chart->title; chart++) {
        for (const struct line *line = chart->lines; line->name; line++)
            add_point(&roofline, chart, line);
    }
    return roofline;
}

struct board_roof board_nearest_roof(const struct board_kernel *kernel)
{
    struct roofline roofline = measure(kernel);
    struct board_roof nearest = {.known = roofline.complete};

    array_each (point, &roofline.points) {
        if (point->ratio > nearest.ratio)
            nearest = (struct board_roof){roofline.complete, point->chart->title, point->line->name,
                                          point->ratio, point->under_compute_roof};
    }
    array_free(&roofline.points);
    return nearest;
}

static void put_point(struct json_writer *json, const struct point *point,
                      const struct compute *compute)
{
    json_open(json, NULL, '{');
    visualize_put_float(json, "bw", point->bandwidth);
    json_put_string(json, "bw_name", point->line->name);
    visualize_put_float(json, "computility", (float)compute->roof);
    json_put_string(json, "computility_name", compute->name);
    json_open(json, "point", '[');
    visualize_put_float(json, NULL, point->x);
    visualize_put_float(json, NULL, point->y);
    json_close(json, ']');
    board_put_real(json, "ratio", point->ratio);
    json_close(json, '}');
}

void board_put_roofline(const struct board_kernel *kernel, const char *verdict,
                        struct json_writer *json)
{
    struct roofline roofline = measure(kernel);

    json_open(json, NULL, '{');
    json_put_string(json, "advice", verdict);
    json_open(json, "multiple_rooflines", '[');
    for (size_t i = 0; i < roofline.points.count;) {
        const struct chart *chart = roofline.points.items[i].chart;

        json_open(json, NULL, '{');
        json_open(json, "rooflines", '[');
        for (; i < roofline.points.count && roofline.points.items[i].chart == chart; i++)
            put_point(json, &roofline.points.items[i], &roofline.computes[chart->kind]);
        json_close(json, ']');
        json_put_string(json, "title", chart->title);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
    array_free(&roofline.points);
}
