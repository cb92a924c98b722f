/* The short summaries: totals by kind, iterations and fusions. */
#include "client/export/tasks.h"

#include "client/parse/tallies.h"

#define TOTALS_HEADER "Count,Total Time(us),Min Time(us),Avg Time(us),Max Time(us),Ratio(%)"
#define KILOBYTE_DECIMALS 3

static void write_totals(struct summary *out, const struct tally *tally)
{
    summary_uint(out, tally->count);
    summary_micros_short(out, tally->total);
    summary_micros_short(out, tally->shortest);
    summary_micros_short(out, tally->mean);
    summary_micros_short(out, tally->longest);
    summary_real(out, tally->share);
    summary_end_row(out);
}

static void write_operator_totals(struct summary *out, const struct capture *capture,
                                  const struct device *device)
{
    struct tally_list tallies = tally_operators(capture, device);

    array_each (tally, &tallies) {
        if (tally->name == STRING_NA)
            continue;
        summary_device(out, device ? device->id : HOST_DEVICE);
        if (capture_is_one_graph(capture))
            summary_string(out, capture, capture_model_name(capture, capture->iteration.model));
        summary_string(out, capture, tally->name);
        summary_string(out, capture, tally->detail);
        write_totals(out, tally);
    }
    array_free(&tallies);
}

static void write_op_statistic(const struct capture *capture, struct summaries *summaries)
{
    struct summary *out = summary_open(summaries, "op_statistic",
                                       capture_is_one_graph(capture)
                                           ? "Device_id,Model Name,OP Type,Core Type," TOTALS_HEADER
                                           : "Device_id,OP Type,Core Type," TOTALS_HEADER);

    array_each (device, &capture->devices)
        write_operator_totals(out, capture, device);
    write_operator_totals(out, capture, NULL);
    summary_close(out);
}

static void write_communication_statistic(const struct capture *capture,
                                          struct summaries *summaries)
{
    struct summary *out =
        summary_open(summaries, "communication_statistic", "Device_id,OP Type," TOTALS_HEADER);

    array_each (device, &capture->devices) {
        struct tally_list tallies = tally_collectives(capture, device);

        array_each (tally, &tallies) {
            if (tally->name == STRING_NA)
                continue;
            summary_device(out, device->id);
            summary_string(out, capture, tally->name);
            write_totals(out, tally);
        }
        array_free(&tallies);
    }
    summary_close(out);
}

static void write_api_statistic(const struct capture *capture, struct summaries *summaries)
{
    struct summary *out =
        summary_open(summaries, "api_statistic",
                     "Device_id,Level,API Name,Time(us),Count,Avg(us),Min(us),Max(us),Variance");
    struct tally_list tallies = tally_apis(capture);

    array_each (tally, &tallies) {
        summary_device(out, HOST_DEVICE);
        summary_string(out, capture, tally->detail);
        summary_string(out, capture, tally->name);
        summary_micros_short(out, tally->total);
        summary_uint(out, tally->count);
        summary_micros_short(out, tally->mean);
        summary_micros_short(out, tally->shortest);
        summary_micros_short(out, tally->longest);
        summary_real(out, tally->variance / NS_PER_US / NS_PER_US);
        summary_end_row(out);
    }
    array_free(&tallies);
    summary_close(out);
}

static uint32_t count_reductions(const struct device *device, const struct iteration *iteration)
{
    uint32_t count = 0;

    for (uint32_t i = 0; i < iteration->part_count; i++)
        count += !device->iteration_parts.items[iteration->first_part + i].get_next;
    return count;
}

/* A point that was not recorded is 0. */
static void write_point(struct summary *out, int64_t time)
{
    if (time)
        summary_instant(out, time);
    else
        summary_missing(out);
}

static void write_span_between(struct summary *out, int64_t start, int64_t end)
{
    if (start && end)
        summary_micros(out, end - start);
    else
        summary_missing(out);
}

static void write_iteration(struct summary *out, const struct device *device,
                            const struct iteration *iteration, uint32_t reductions)
{
    summary_device(out, device->id);
    summary_uint(out, iteration->number);
    write_point(out, iteration->forward_start);
    write_point(out, iteration->backward_end);
    write_point(out, iteration->end);
    write_span_between(out, iteration->start, iteration->end);
    write_span_between(out, iteration->forward_start, iteration->backward_end);
    write_span_between(out, iteration->backward_end, iteration->end);
    write_span_between(out, iteration->forward_start - iteration->data_wait,
                       iteration->forward_start);
    summary_uint(out, iteration->model);
    for (uint32_t i = 0; i < iteration->part_count; i++) {
        const struct iteration_part *part =
            &device->iteration_parts.items[iteration->first_part + i];

        if (!part->get_next) {
            summary_instant(out, part->start);
            summary_micros(out, part->end - part->start);
        }
    }
    for (uint32_t i = count_reductions(device, iteration); i < reductions; i++) {
        summary_missing(out);
        summary_missing(out);
    }
    summary_end_row(out);
}

static void write_step_trace(const struct capture *capture, struct summaries *summaries)
{
    struct byte_list header = {0};
    uint32_t reductions = 0;

    bytes_append(&header, "Device_id,Iteration ID,FP Start(us),BP End(us),Iteration End(us),"
                          "Iteration Time(us),FP to BP Time(us),Iteration Refresh(us),"
                          "Data Aug Bound(us),Model ID");
    array_each (device, &capture->devices) {
        array_each (iteration, &device->iterations)
            for (uint32_t own = count_reductions(device, iteration); reductions < own; reductions++)
                bytes_append(&header, ",Reduce Start(us),Reduce Duration(us)");
    }
    *array_push(&header) = '\0';

    struct summary *out = summary_open(summaries, "step_trace", header.items);
    array_each (device, &capture->devices) {
        array_each (iteration, &device->iterations)
            write_iteration(out, device, iteration, reductions);
    }
    summary_close(out);
    array_free(&header);
}

static void write_fusions(const struct capture *capture, struct summaries *summaries)
{
    struct summary *out =
        summary_open(summaries, "fusion_op",
                     "Device_id,Model Name,Model ID,Fusion Op,Original Ops,Memory Input(KB),"
                     "Memory Output(KB),Memory Weight(KB),Memory Workspace(KB),Memory Total(KB)");

    array_each (fusion, &capture->fusions) {
        if (capture_is_one_graph(capture) && fusion->model != capture->iteration.model)
            continue;
        summary_device(out, HOST_DEVICE);
        summary_string(out, capture, capture_model_name(capture, fusion->model));
        summary_uint(out, fusion->model);
        summary_string(out, capture, fusion->name);
        summary_string(out, capture, fusion->originals);
        for (size_t i = 0; i < FUSION_MEMORY_KINDS; i++)
            summary_fixed(out, (double)fusion->bytes[i] / KIB, KILOBYTE_DECIMALS);
        summary_end_row(out);
    }
    summary_close(out);
}

void write_statistics(const struct export *export, struct summaries *summaries)
{
    const struct capture *capture = export->capture;

    write_op_statistic(capture, summaries);
    write_api_statistic(capture, summaries);
    write_communication_statistic(capture, summaries);
    write_step_trace(capture, summaries);
    write_fusions(capture, summaries);
}
