#include "client/probe/replay/ticket.h"

#include "client/probe/replay/kernel_name.h"
#include "common/ascend/op_dump.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    NUMBER_SIZE = 32
};

static void put_object(struct device *device, uint32_t ticket, const struct launch *launch,
                       const struct kernel *kernel)
{
    char pc[NUMBER_SIZE];

    snprintf(pc, sizeof(pc), "0x%" PRIx64, kernels_start_pc(kernel, launch->key));
    device_put_file(device, ticket, OP_DUMP_START_PC, pc, strlen(pc), false);
    device_put_file(device, ticket, OP_DUMP_KERNEL_OBJECT, kernel->object.data, kernel->object.size,
                    false);
}

struct ticket ticket_ask(struct device *device, const struct launch *launch,
                         const struct kernel *kernel, enum ticket_fusion fusion, bool in_range)
{
    struct replay_request request = {REPLAY_LAUNCH,
                                     .launch = {launch->blocks, in_range, fusion != TICKET_ALONE}};
    struct replay_answer answer = device_ask(device, request, kernel->name);
    struct ticket ticket = {.id = answer.ticket, .blocks = launch->blocks, .fusion = fusion};

    if (!ticket.id)
        return ticket;
    ticket.name = strdup(kernel->name);
    ticket.dump = strdup(answer.dump);
    if (ticket.name && ticket.dump)
        put_object(device, ticket.id, launch, kernel);
    else
        ticket_finish(device, &ticket, 0);
    return ticket;
}

static const char *number_or_na(char text[NUMBER_SIZE], uint32_t value)
{
    snprintf(text, NUMBER_SIZE, "%u", value);
    return value ? text : "NA";
}

void ticket_put_basic_info(struct device *device, const struct ticket *ticket, uint32_t megahertz)
{
    bool has_one_pid = device->terms.method != REPLAY_APPLICATION;
    char numbers[3][NUMBER_SIZE];
    size_t length;
    const char *name = kernel_name_plain(ticket->name, &length);
    char *line = strndup(name, length);
    char *text = NULL;

    /* A name must not end its line, or split it. */
    for (char *at = line; at && (at = strpbrk(at, "=\r\n"));)
        *at = '_';
    int size = !line ? -1
                     : asprintf(&text,
                                "Op Name=%s\nBlock Dim=%u\nRun Soc Version=%s\nDevice Id=%u\n"
                                "Pid=%s\nCurrent Freq=%s\nRated Freq=%s\nIs MC2=%d\nIs Lccl=%d\n",
                                line, ticket->blocks, device->facts.soc, device->index,
                                number_or_na(numbers[0], has_one_pid ? (uint32_t)getpid() : 0),
                                number_or_na(numbers[1], megahertz),
                                number_or_na(numbers[2], device->facts.core_mhz),
                                ticket->fusion == TICKET_MC2, ticket->fusion == TICKET_LCCL);
    if (size > 0) {
        device_put_file(device, ticket->id, OP_DUMP_BASIC_INFO, text, (size_t)size, false);
        free(text);
    }
    free(line);
}

void ticket_finish(struct device *device, struct ticket *ticket, uint32_t step_count)
{
    struct replay_request request = {REPLAY_DONE, ticket->id, .step_count = step_count};

    /* No exit handlers: other threads still run, and CANN's would wait for them. */
    if (ticket->id && device_ask(device, request, NULL).quit) {
        fflush(stdout);
        fflush(stderr);
        _exit(0);
    }
    free(ticket->name);
    free(ticket->dump);
    *ticket = (struct ticket){0};
}
