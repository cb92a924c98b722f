/* The HCCL calls that pass through this library, and the bytes that each counts as moving. */
#include "client/mspti/calls.h"
#include "client/mspti/points.h"
#include "client/mspti/texts.h"

enum {
    COMMUNICATOR_NAME_SIZE = 256 /* twice what HCCL asks for */
};

struct exchange {
    int32_t direction;
    void *buffer;
    uint64_t count;
    int32_t type;
    uint32_t peer;
};

static uint64_t bytes_of(uint64_t count, int32_t type)
{
    /* By msptiCommunicationDataType, whose numbers are HCCL's. */
    static const uint8_t sizes[] = {1, 2, 4, 2, 4, 8, 8, 1, 2, 4, 8, 2, 16, 0, 1, 1, 1, 1};

    return (uint32_t)type < COUNT_OF(sizes) ? count * sizes[type] : 0;
}

static uint32_t ranks_of(void *communicator)
{
    CALLS_FIND(HcclGetRankSize, void *, uint32_t *);
    uint32_t ranks;

    return HcclGetRankSize && HcclGetRankSize(communicator, &ranks) == 0 ? ranks : 0;
}

static uint64_t larger_direction(const uint64_t *sent, int32_t sent_type, const uint64_t *received,
                                 int32_t received_type, void *communicator)
{
    uint64_t out = 0;
    uint64_t in = 0;

    for (uint32_t rank = sent && received ? ranks_of(communicator) : 0; rank-- > 0;) {
        out += bytes_of(sent[rank], sent_type);
        in += bytes_of(received[rank], received_type);
    }
    return MAX_OF(out, in);
}

static uint64_t sum_of(const struct exchange *exchanges, uint32_t count)
{
    uint64_t bytes = 0;

    for (uint32_t i = 0; exchanges && i < count; i++)
        bytes += bytes_of(exchanges[i].count, exchanges[i].type);
    return bytes;
}

static const char *name_of(void *communicator)
{
    CALLS_FIND(HcclGetCommName, void *, char *);
    char name[COMMUNICATOR_NAME_SIZE] = "";

    return HcclGetCommName && HcclGetCommName(communicator, name) == 0 ? texts_keep(name) : "";
}

/* clang-format off */
#define COLLECTIVE(function, ID, bytes, ...) \
    CALLS_INTERPOSE(function, HCCL, ID, NULL, \
                    uint64_t span = activity_wants(KIND_BIT(HCCL)) \
                        ? points_begin_hccl(#function, name_of(communicator), bytes, stream) : 0, \
                    points_end_hccl(span, call.result == 0, stream), __VA_ARGS__)
#define PLACE (void *, communicator), (void *, stream)
#define VALUES (uint64_t, count), (int32_t, type)
#define BUFFERS (void *, send), (void *, receive)
#define ONCE bytes_of(count, type)
#define FOR_EACH_RANK (bytes_of(count, type) * ranks_of(communicator))

COLLECTIVE(HcclAllReduce, ALLREDUCE, ONCE, BUFFERS, VALUES, (int32_t, operation), PLACE)
COLLECTIVE(HcclBroadcast, BROADCAST, ONCE, (void *, buffer), VALUES, (uint32_t, root), PLACE)
COLLECTIVE(HcclAllGather, ALLGATHER, FOR_EACH_RANK, BUFFERS, VALUES, PLACE)
COLLECTIVE(HcclReduceScatter, REDUCE_SCATTER, FOR_EACH_RANK, BUFFERS, VALUES, (int32_t, operation),
           PLACE)
COLLECTIVE(HcclReduce, REDUCE, ONCE, BUFFERS, VALUES, (int32_t, operation), (uint32_t, root), PLACE)
COLLECTIVE(HcclAlltoAll, ALL_TO_ALL, FOR_EACH_RANK, (const void *, send), VALUES,
           (const void *, receive), (uint64_t, receive_count), (int32_t, receive_type), PLACE)
COLLECTIVE(HcclAlltoAllV, ALL_TO_ALLV,
           larger_direction(send_counts, send_type, receive_counts, receive_type, communicator),
           (const void *, send), (const uint64_t *, send_counts), (const void *, send_offsets),
           (int32_t, send_type), (const void *, receive), (const uint64_t *, receive_counts),
           (const void *, receive_offsets), (int32_t, receive_type), PLACE)
COLLECTIVE(HcclScatter, SCATTER, FOR_EACH_RANK, BUFFERS, VALUES, (uint32_t, root), PLACE)
COLLECTIVE(HcclSend, SEND, ONCE, (void *, buffer), VALUES, (uint32_t, peer), PLACE)
COLLECTIVE(HcclRecv, RECV, ONCE, (void *, buffer), VALUES, (uint32_t, peer), PLACE)
COLLECTIVE(HcclBatchSendRecv, SENDRECV, sum_of(exchanges, count), (struct exchange *, exchanges),
           (uint32_t, count), PLACE)

/* It moves nothing, so it has callbacks and no record. */
CALLS_INTERPOSE(HcclBarrier, HCCL, BARRIER, NULL, , , PLACE)
/* clang-format on */
