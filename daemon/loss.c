#include "daemon/loss.h"

#include "daemon/counters.h"

#include <stdlib.h>

void loss_count(struct process *process, struct record_header source, uint64_t count)
{
    Profd__Loss *loss = NULL;

    for (size_t i = 0; i < process->loss_count && !loss; i++) {
        Profd__Loss *known = &process->losses[i];

        /* A full list, which only forged slots can make, lumps the rest into its last entry. */
        if (i == RING_LOSS_SLOTS - 1 ||
            (known->kind == source.kind && known->device == source.device &&
             known->channel == source.channel))
            loss = known;
    }
    if (!loss) {
        Profd__Loss *grown = reallocarray(process->losses, process->loss_count + 1, sizeof(*loss));

        if (!grown) {
            job_notify(
                process->job, process->serial, PROFD__SEVERITY__SEVERITY_LOSS,
                &(struct error){ERROR_SYSTEM, "profd lost records and could not count them."});
            return;
        }
        process->losses = grown;
        loss = &grown[process->loss_count++];
        profd__loss__init(loss);
        loss->kind = source.kind;
        loss->device = source.device;
        loss->channel = source.channel;
    }
    loss->count += count;
}

static void add(struct loss_totals *totals, uint32_t kind, uint64_t count)
{
    *(kind == RECORD_CHANNEL ? &totals->bytes : &totals->records) += count;
}

/* Moves the rings' counts into the process's list, or with `totals` only sums them. */
static void read_rings(struct process *process, struct loss_totals *totals)
{
    for (const struct process_ring *ring = process->rings; ring; ring = ring->next) {
        for (size_t i = 0; i < RING_LOSS_SLOTS; i++) {
            struct ring_loss *slot = &ring->reader.shared->losses[i];
            uint64_t count = atomic_load_explicit(&slot->count, memory_order_acquire);

            if (count == 0)
                break;
            struct record_header source =
                ring_loss_header(atomic_load_explicit(&slot->source, memory_order_relaxed));
            if (totals)
                add(totals, source.kind, count);
            else
                loss_count(process, source, count);
        }
    }
}

void loss_report(struct process *process)
{
    struct job *job = process->job;
    Profd__ProcessLeft left = PROFD__PROCESS_LEFT__INIT;
    Profd__Loss *pointers[RING_LOSS_SLOTS];
    struct loss_totals totals = {0};

    read_rings(process, NULL);
    for (size_t i = 0; i < process->loss_count; i++) {
        pointers[i] = &process->losses[i];
        add(&totals, pointers[i]->kind, pointers[i]->count);
    }
    job->record.dropped_records += totals.records;
    job->record.dropped_bytes += totals.bytes;
    counters.dropped_records += totals.records;
    counters.dropped_bytes += totals.bytes;

    left.process = process->serial;
    left.n_losses = process->loss_count;
    left.losses = pointers;
    if (job->client)
        peer_send(job->client, PROTOCOL_REPLY(PROCESS_LEFT, process_left, &left));
}

struct loss_totals loss_unreported(const struct job *job)
{
    struct loss_totals totals = {0};
    struct process *process;

    LIST_FOREACH (process, &job->processes, link) {
        if (process->reported)
            continue;
        read_rings(process, &totals);
        for (size_t i = 0; i < process->loss_count; i++)
            add(&totals, process->losses[i].kind, process->losses[i].count);
    }
    return totals;
}
