/* Traffic on the network ports: NIC and RoCE. */
#include "client/export/samples.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>

#define COUNTER_NAME_SIZE 32
#define FAULT_RATIO_STEPS 1000
#define SIDE_COLUMNS(side)                                                                         \
    ", " side "PacketRate NUMERIC, " side "ByteRate NUMERIC, " side "Packets INTEGER, " side       \
    "Bytes INTEGER, " side "Errors INTEGER, " side "Dropped INTEGER"

static const struct {
    const char *name, *efficiency, *packets, *errors, *dropped;
} sides[PORT_SIDES] = {
    {"Rx", "Rx Bandwidth Efficiency", "Rx Packets", "Rx Error Rate", "Rx Dropped Rate"},
    {"Tx", "Tx Bandwidth Efficiency", "Tx Packets", "Tx Error Rate", "Tx Dropped Rate"},
};

/* The counters of one port, added up; the time is that of its last sample. */
struct port_total {
    struct port_sample sum;
    double samples;
};

static double share(double part, double whole)
{
    return whole ? part / whole : 0;
}

static double efficiency(double byte_rate, double bandwidth)
{
    return share(byte_rate * CHAR_BIT, bandwidth * BYTES_PER_MB);
}

/* In steps of a tenth of a percent, as the vendor's summary has it. */
static double fault_percent(const double *counters, enum port_counter fault)
{
    return rint(share(counters[fault], counters[PORT_PACKETS]) * FAULT_RATIO_STEPS) /
           FAULT_RATIO_STEPS * PERCENT;
}

static void write_port(struct summary *summary, const struct port_total *port)
{
    summary_device(summary, port->sum.device);
    summary_instant(summary, port->sum.time);
    summary_real(summary, port->sum.bandwidth);
    for (int side = 0; side < PORT_SIDES; side++) {
        const double *counters = port->sum.counters[side];

        summary_real(summary,
                     efficiency(counters[PORT_BYTE_RATE] / port->samples, port->sum.bandwidth) *
                         PERCENT);
        summary_real(summary, counters[PORT_PACKET_RATE] / port->samples);
        summary_real(summary, fault_percent(counters, PORT_ERRORS));
        summary_real(summary, fault_percent(counters, PORT_DROPPED));
    }
    summary_uint(summary, port->sum.function);
    summary_end_row(summary);
}

static void write_port_list(struct summaries *summaries, const char *name,
                            const struct port_list *samples)
{
    struct ARRAY_OF(struct port_total) ports = {0};
    struct map rows = {0};
    struct summary *summary = summary_open(
        summaries, name,
        "Device_id,Timestamp(us),Bandwidth(MB/s),Rx Bandwidth efficiency(%),rxPacket/s,"
        "rxError rate(%),rxDropped rate(%),"
        "Tx Bandwidth efficiency(%),txPacket/s,txError rate(%),txDropped rate(%),funcId");

    array_each (sample, samples) {
        struct port_total *port = map_item(
            &rows, map_key((uint32_t)sample->device, sample->function), &ports, .samples = 0);
        struct port_sample sum = *sample;

        for (int side = 0; side < PORT_SIDES; side++)
            for (int counter = 0; counter < PORT_COUNTERS; counter++)
                sum.counters[side][counter] += port->sum.counters[side][counter];
        *port = (struct port_total){sum, port->samples + 1};
    }
    array_each (port, &ports)
        write_port(summary, port);
    summary_close(summary);
    map_free(&rows);
    array_free(&ports);
}

void write_ports(const struct export *export, struct summaries *summaries)
{
    write_port_list(summaries, "nic", &export->system->nic);
    write_port_list(summaries, "roce", &export->system->roce);
}

static void draw_ports(struct timeline *timeline, enum timeline_layer layer, const char *title,
                       const struct port_list *samples)
{
    char name[COUNTER_NAME_SIZE];

    array_each (sample, samples) {
        for (int side = 0; side < PORT_SIDES; side++) {
            const double *counters = sample->counters[side];

            snprintf(name, sizeof(name), "Port %u/%s", sample->function, sides[side].name);
            timeline_counter(timeline, timeline_process(timeline, layer, sample->device, title),
                             name, sample->time);
            timeline_arg_real(timeline, sides[side].efficiency,
                              efficiency(counters[PORT_BYTE_RATE], sample->bandwidth));
            timeline_arg_real(timeline, sides[side].packets, counters[PORT_PACKET_RATE]);
            timeline_arg_real(timeline, sides[side].errors,
                              share(counters[PORT_ERRORS], counters[PORT_PACKETS]));
            timeline_arg_real(timeline, sides[side].dropped,
                              share(counters[PORT_DROPPED], counters[PORT_PACKETS]));
            timeline_end(timeline);
        }
    }
}

void draw_nic(const struct export *export, struct timeline *timeline)
{
    draw_ports(timeline, LAYER_NIC, "NIC", &export->system->nic);
}

void draw_roce(const struct export *export, struct timeline *timeline)
{
    draw_ports(timeline, LAYER_ROCE, "RoCE", &export->system->roce);
}

static void store_port_list(struct database *db, const char *name, const struct port_list *samples)
{
    /* clang-format off */
    struct db_table *table = db_table_open(db, name,
        "deviceId INTEGER, timestampNs INTEGER, bandwidth INTEGER"
        SIDE_COLUMNS("rx") SIDE_COLUMNS("tx") ", funcId INTEGER");
    /* clang-format on */

    array_each (sample, samples) {
        db_int(table, sample->device);
        db_int(table, sample->time);
        db_real(table, trunc(sample->bandwidth * BYTES_PER_MB));
        for (int side = 0; side < PORT_SIDES; side++)
            for (int counter = 0; counter < PORT_COUNTERS; counter++)
                db_real(table, sample->counters[side][counter]);
        db_int(table, sample->function);
        db_end_row(table);
    }
    db_table_close(table);
}

void store_ports(const struct export *export, struct database *db)
{
    store_port_list(db, "NIC", &export->system->nic);
    store_port_list(db, "ROCE", &export->system->roce);
}
