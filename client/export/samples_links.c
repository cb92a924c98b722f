/* Traffic on PCIe and HCCS. */
#include "client/export/samples.h"
#include "common/clock.h"

#define PCIE_COLUMNS(measure)                                                                      \
    ", " measure "Min NUMERIC, " measure "Max NUMERIC, " measure "Avg NUMERIC"

static const char *const pcie_modes[PCIE_MEASURES] = {
    "Tx_p_avg(MB/s)", "Tx_np_avg(MB/s)", "Tx_cpl_avg(MB/s)", "Tx_latency_avg(us)",
    "Rx_p_avg(MB/s)", "Rx_np_avg(MB/s)", "Rx_cpl_avg(MB/s)",
};

/* In MB/s, or for the latency in microseconds. */
static double pcie_value(const struct pcie_sample *sample, enum pcie_measure measure,
                         enum pcie_statistic statistic)
{
    double value = sample->values[measure][statistic];

    return measure == PCIE_TX_LATENCY ? value / NS_PER_US : value * US_PER_S / BYTES_PER_MB;
}

static struct spread spread_pcie(const struct export *export, int device, enum pcie_measure measure,
                                 enum pcie_statistic statistic)
{
    /* The vendor sums up a 910B by its last sample, and other chips by the mean. */
    bool last_only = export->capture->chip->id == CHIP_ID_910B;
    struct spread spread = {0};

    array_each (sample, &export->system->pcie) {
        if (sample->device != device || (sample->idle && !last_only))
            continue;
        if (last_only)
            spread = (struct spread){0};
        spread_add(&spread, pcie_value(sample, measure, statistic));
    }
    return spread;
}

static void write_pcie(const struct export *export, struct summary *summary, int device)
{
    if (!spread_pcie(export, device, PCIE_TX_POSTED, PCIE_MEAN).count)
        return;
    for (enum pcie_measure measure = 0; measure < PCIE_MEASURES; measure++) {
        summary_device(summary, device);
        summary_cstr(summary, pcie_modes[measure]);
        for (enum pcie_statistic statistic = 0; statistic < PCIE_STATISTICS; statistic++) {
            struct spread spread = spread_pcie(export, device, measure, statistic);

            summary_real(summary, spread_mean(&spread));
        }
        summary_end_row(summary);
    }
}

static void write_hccs(const struct export *export, struct summary *summary, int device)
{
    static const char *const modes[] = {"Tx (MB/s)", "Rx (MB/s)"};
    struct spread rates[COUNT_OF(modes)] = {0};

    spread_traffic(&export->system->hccs, device, rates);
    for (size_t i = 0; i < COUNT_OF(modes) && rates[i].count; i++) {
        summary_device(summary, device);
        summary_cstr(summary, modes[i]);
        summary_real(summary, rates[i].most);
        summary_real(summary, rates[i].least);
        summary_real(summary, spread_mean(&rates[i]));
        summary_end_row(summary);
    }
}

void write_links(const struct export *export, struct summaries *summaries)
{
    struct summary *pcie = summary_open(summaries, "pcie", "Device_id,Mode,Min,Max,Avg");
    struct summary *hccs = summary_open(summaries, "hccs", "Device_id,Mode,Max,Min,Average");

    array_each (device, &export->capture->devices) {
        write_pcie(export, pcie, device->id);
        write_hccs(export, hccs, device->id);
    }
    summary_close(hccs);
    summary_close(pcie);
}

void draw_pcie(const struct export *export, struct timeline *timeline)
{
    static const struct {
        const char *name;
        enum pcie_measure sent;
        enum pcie_measure received; /* PCIE_MEASURES if there is none */
    } counters[] = {
        {"PCIe_cpl", PCIE_TX_COMPLETION, PCIE_RX_COMPLETION},
        {"PCIe_nonpost", PCIE_TX_NON_POSTED, PCIE_RX_NON_POSTED},
        {"PCIe_nonpost_latency", PCIE_TX_LATENCY, PCIE_MEASURES},
        {"PCIe_post", PCIE_TX_POSTED, PCIE_RX_POSTED},
    };

    array_each (sample, &export->system->pcie) {
        for (size_t i = 0; i < COUNT_OF(counters) && !sample->idle; i++) {
            enum pcie_measure received = counters[i].received;

            timeline_counter(timeline,
                             timeline_process(timeline, LAYER_PCIE, sample->device, "PCIe"),
                             counters[i].name, sample->time);
            timeline_arg_real(timeline, "Tx", pcie_value(sample, counters[i].sent, PCIE_MEAN));
            timeline_arg_real(timeline, "Rx",
                              received == PCIE_MEASURES ? 0
                                                        : pcie_value(sample, received, PCIE_MEAN));
            timeline_end(timeline);
        }
    }
}

void draw_hccs(const struct export *export, struct timeline *timeline)
{
    array_each (sample, &export->system->hccs) {
        uint32_t pid = timeline_process(timeline, LAYER_HCCS, sample->device, "HCCS");

        timeline_value(timeline, pid, "Tx", sample->time, "Tx(MB/s)",
                       sample->rates[0] / BYTES_PER_MB);
        timeline_value(timeline, pid, "Rx", sample->time, "Rx(MB/s)",
                       sample->rates[1] / BYTES_PER_MB);
    }
}

void store_links(const struct export *export, struct database *db)
{
    /* clang-format off */
    struct db_table *table = db_table_open(db, "PCIE", "deviceId INTEGER, timestampNs INTEGER"
        PCIE_COLUMNS("txPost") PCIE_COLUMNS("txNonpost") PCIE_COLUMNS("txCpl")
        PCIE_COLUMNS("txNonpostLatency")
        PCIE_COLUMNS("rxPost") PCIE_COLUMNS("rxNonpost") PCIE_COLUMNS("rxCpl"));
    /* clang-format on */

    array_each (sample, &export->system->pcie) {
        if (sample->idle)
            continue;
        db_int(table, sample->device);
        db_int(table, sample->time);
        for (int measure = 0; measure < PCIE_MEASURES; measure++)
            for (int statistic = 0; statistic < PCIE_STATISTICS; statistic++)
                db_int(table, (int64_t)sample->values[measure][statistic] *
                                  (measure == PCIE_TX_LATENCY ? 1 : US_PER_S));
        db_end_row(table);
    }
    db_table_close(table);
    store_traffic(
        db, "HCCS",
        "deviceId INTEGER, timestampNs INTEGER, txThroughput NUMERIC, rxThroughput NUMERIC",
        &export->system->hccs);
}
